// A program that follows the manual must keep working, so whatever the manual shows must exist.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { COMMON_FLAGS } from "../../lib/cli/command.ts";
import { parseCommandLine } from "../../lib/cli/parse.ts";
import { splitWords } from "../../lib/core/words.ts";
import { everyCommand } from "../cli/definitions.ts";
import { read, ROOT } from "../support/harness.ts";
import { succeed } from "../support/project.ts";

// These two pages are about working on wavekit, not with it.
const FOR_MAINTAINERS = ["docs/architecture.md", "docs/benchmarks.md"];
const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md") && !FOR_MAINTAINERS.includes(page));

/** The flags and names of other programs, by the page that shows them. */
const FOREIGN = {
  "docs/clusters.md": "--partition --time --gres MaxJobCount",
  "docs/compare.md": "--runs --export-json",
  "docs/duel.md": "ModelNew",
  "docs/fft_bench.md": "--ioffset --ooffset --isize --osize --scalefactor --auto_allocation",
  "docs/inputs.md": "--export-json --benchmark-json --kernel-trace --stats --output-format --jsonbin " +
    "--log_function_name --log_datatype AverageNs",
  "docs/install.md":
    "--allow-git --install-links --offline --no-config --allow-read --allow-write --allow-run --allow-ffi",
  "docs/kernel_swap.md": "--test-only --enable-new-dtags",
  "docs/miopen_to_ck.md": "--batchsize",
  "docs/profile.md": "cudaProfilerStart cudaProfilerStop",
  "docs/reports.md": "--adapter --file customBiggerIsBetter",
  "docs/rocfft_perf.md": "--gpus-per-task",
};

const COMMANDS = await everyCommand();
const MODULES = JSON.parse(read(ROOT, "deno.json")).exports;

const plain = (flag) => flag.replaceAll("_", "-");
const FLAGS = new Set(["--help", "--version", ...COMMON_FLAGS.map(([flag]) => flag)]);
for (const { flags, type } of COMMANDS.flatMap(({ definition }) => Object.values(definition.arguments))) {
  for (const flag of flags) FLAGS.add(plain(flag));
  if (type === "toggle") FLAGS.add(plain(flags[0]).replace("--", "--no-"));
}

/** Each value and type that a module exports. */
async function exportsOf(path) {
  const { stdout } = await succeed([Deno.execPath(), "doc", path], { cwd: ROOT });
  const definitions = stdout.matchAll(
    /^Defined in .*\n\n(?:async )?(?:function\*?|class|interface|type|const) (\w+)/gm,
  );
  return [...definitions].map((match) => match[1]);
}

const EXPORTS = await exportsOf("mod.ts");
const SOURCE = readdirSync(join(ROOT, "lib"), { recursive: true }).filter((name) => name.endsWith(".ts"))
  .map((name) => read(ROOT, "lib", name)).join("\n");

function unknownFlags(text) {
  return (text.match(/(?<![\w-])--[a-zA-Z][\w-]*/g) ?? []).filter((flag) => !FLAGS.has(plain(flag)));
}

/** A name in camel case is an export, or else a field of what wavekit writes or reads. */
function unknownNames(text) {
  const names = [...text.matchAll(/`([A-Za-z][a-z]+[A-Z][a-z]\w*)`/g)].map((match) => match[1]);
  return names.filter((name) => !EXPORTS.includes(name) && !new RegExp(`[{,\\s]${name}\\??:`).test(SOURCE));
}

/** Imports from the checkout or the package, and the modules that are named or listed as `NAME` has ... */
async function unknownImports(text) {
  const unknown = [];
  for (const [, names, specifier] of text.matchAll(/import \{ (.*?) \} from ["'](.*?)["']/g)) {
    const path = MODULES[specifier.replace("@wavekit/wavekit", ".")] ?? specifier.replace("$WAVEKIT", ".");
    if (!Object.values(MODULES).includes(path)) unknown.push(specifier);
    else unknown.push(...new Set(names.split(", ")).difference(new Set(await exportsOf(path))));
  }
  const listed = /^## Modules$(.*?)(^## |$(?!\n))/ms.exec(text)?.[1].match(/^- .*? ha(s|ve) /gm)?.join("") ?? "";
  const modules = [...listed.matchAll(/`(\w+)`/g), ...text.matchAll(/`(\w+)` module/g)].map((match) => match[1]);
  return [...unknown, ...modules.filter((name) => MODULES[`./${name}`] !== `./lib/${name}/mod.ts`)];
}

function unknownPaths(text) {
  const paths = text.match(/(?<![\w/])(?:lib|scripts)\/[a-z_/]+\.ts\b/g) ?? [];
  return paths.filter((path) => !existsSync(join(ROOT, path)));
}

/** What the real parser says against the command lines in a page's blocks of code. None of them is run. */
async function refusedCommands(text) {
  const code = [...text.matchAll(/^```(?:sh|console)\n(.*?)^```/gms)].map((match) => match[1]).join("");
  const refused = [];
  for (const [, script, rest] of code.replaceAll("\\\n", " ").matchAll(/^(?:npx )?wavekit (\w+)(.*)/gm)) {
    if (script === "completion") continue;
    const words = splitWords(rest.replace(/ (#|\|\|?|2?>) [^']*$/, ""));
    const definition = COMMANDS.find((command) => command.script === script)?.definition;
    if (!definition) refused.push(script);
    else await parseCommandLine(script, definition, words).catch((error) => refused.push(error.message));
  }
  return refused;
}

async function faultsOf(text) {
  const unknown = [...unknownFlags(text), ...unknownNames(text), ...await unknownImports(text), ...unknownPaths(text)];
  return [...new Set(unknown), ...await refusedCommands(text)];
}

for (const page of PAGES) {
  Deno.test(`every flag, name, module and command line in ${page} exists`, async () => {
    const foreign = FOREIGN[page]?.split(" ") ?? [];
    assert.deepEqual((await faultsOf(read(ROOT, page))).filter((fault) => !foreign.includes(fault)), []);
  });
}

Deno.test("a page that shows what does not exist is caught", async () => {
  const faults = await faultsOf([
    "Give `--roundz`, call `patchAssembly` or `runPlan`, and see the `charts` module and `lib/stats/gone.ts`.",
    'import { median, compareSets } from "@wavekit/wavekit/stats"',
    "import { median } from '$WAVEKIT/lib/stats/summary.ts'",
    "```sh\nwavekit trend a b \\\n  --slurm\nwavekit race a b\n```",
    "## Modules\n\n- `stats` and `plots` have charts.",
  ].join("\n"));
  const names = ["--roundz", "runPlan", "compareSets", "$WAVEKIT/lib/stats/summary.ts", "plots", "charts"];
  assert.deepEqual(faults.slice(0, -2), [...names, "lib/stats/gone.ts"]);
  assert.match(faults.slice(-2).join("\n"), /--slurm.*\nrace$/);
});
