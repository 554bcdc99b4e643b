// Pins whole reports to the files in fixtures/golden/<script>/. UPDATE_GOLDEN=1 rewrites them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, run, runScript, writeFiles } from "./harness.ts";

const REPORT_FILES = { markdown: "report.md", json: "report.json", csv: "report.csv", junit: "report.xml" };
export const ALL_FORMATS = Object.keys(REPORT_FILES);

/** A line of stderr that begins with one word and a colon, such as `warning:`. The others tell of progress. */
const WARNING = /^\S+: .*\n/gm;
/** What only a machine with a GPU has to say. */
const OF_THE_GPU = /^warning: .*\bGPU\b/;

/** Takes out what differs between two runs, folders or machines. */
function scrub(text, folder) {
  return text
    .replaceAll(folder, "<folder>")
    // What was judged: the machine, and the way in which the script was started.
    .replace(/(Judged by wavekit )\S+/g, "$1<version>.")
    .replace(/(Judged by wavekit .*?) (?:Machine|GPU): .*?\.(?= Command: |$|<)/gm, "$1")
    .replace(/(Judged by wavekit .*? Command: )\S+(?: run -A \S+)?/g, "$1<script>")
    .replace(/("judged": \{\s+"wavekit": )"[^"]*"/, '$1"<version>"')
    .replace(/("judged": \{[^]*?"commands": \[\s+")\S+(?: run -A \S+)?/, "$1<script>")
    .replace(/"machines": \[[^]*?\],(\s+)"gpus": \[[^]*?\],/, '"machines": "<machines>",$1"gpus": "<gpus>",')
    .replace(/\d{8}T\d{9}-[0-9a-f]{6}/g, "<run>")
    .replace(/\d{8}-\d{6}-(\w+)-[0-9a-f]{8}/g, "<date>-$1-<id>")
    // The name of a convolution's log has a hash of the driver's path.
    .replace(/(results\.logs\/<run>\/\S+)-[0-9a-f]+(-round\d)/g, "$1-<hash>$2")
    // The last digits depend on the machine's mathematics library.
    .replace(/\d+\.\d{11,}/g, (number) => String(Number(Number(number).toPrecision(10))));
}

/** Gives the difference from a golden file, or "" if there is none. */
async function differenceFrom(name, text) {
  if (Deno.env.get("UPDATE_GOLDEN") === "1") writeFiles(fixture("golden"), { [name]: text });
  const path = fixture("golden", name);
  if (!existsSync(path)) return `fixtures/golden/${name} is missing.\n`;
  if (read(path) === text) return "";
  const labels = ["--label", `fixtures/golden/${name}`, "--label", "now"];
  const { stdout, stderr } = await run(["diff", "-u", ...labels, path, "-"], { stdin: text });
  return `${name} differs:\n${stdout}${stderr}`;
}

/** Compares texts, given as `{ "script/file": text }`, with their golden files. */
async function assertGolden(texts) {
  const differences = await Promise.all(Object.entries(texts).map(([name, text]) => differenceFrom(name, text)));
  if (differences.some(Boolean)) {
    throw new Error(`${differences.join("")}If the change is meant, run the test again with UPDATE_GOLDEN=1.`);
  }
}

/**
 * Runs a script in `cwd`, and pins its exit status, stdout and warnings as `<script>/<name>.txt`. It asks for each of
 * `formats` and pins it too, as it does the `files` that the arguments make it write.
 */
export async function pin(script, name, args, { cwd, env, formats = [], files = [] }) {
  const flags = formats.flatMap((format) => [`--${format}`, REPORT_FILES[format]]);
  const { code, stdout, stderr } = await runScript(script, [...args, ...flags], { cwd, env });
  const warnings = (stderr.match(WARNING) ?? []).filter((line) => !OF_THE_GPU.test(line)).join("");
  const texts = { txt: `exit status ${code}\n--- stdout\n${stdout}--- warnings\n${warnings}` };
  for (const file of [...formats.map((format) => REPORT_FILES[format]), ...files]) {
    if (!existsSync(join(cwd, file))) throw new Error(`${script} exited with ${code} and no ${file}:\n${stderr}`);
    texts[file.replaceAll("/", ".")] = read(cwd, file);
  }
  const golden = Object.entries(texts).map(([ending, text]) => [`${script}/${name}.${ending}`, scrub(text, cwd)]);
  await assertGolden(Object.fromEntries(golden));
}
