// The reports of 1,000 tokens in 48 tags against the original's, and the page of 10,000 tokens in a browser.
// PYTHON needs pandas, scipy and plotly. MAKE_RUNS writes a pair of run directories: MAKE_RUNS DIR --tokens N.
import { join } from "node:path";
import { measurePage } from "./page.ts";
import {
  conclude,
  type Contender,
  type Figure,
  helper,
  measure,
  race,
  requirePaths,
  scratchFolder,
  script,
} from "./support.ts";

const [python, original, makeRuns] = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF", "MAKE_RUNS");
const cwd = scratchFolder();
const runsOf = (folder: string): string[] => [`${folder}/ref`, `${folder}/new`];
const ours = (format: string, folder: string): Contender => ({
  argv: [...script("rocfft_perf"), format, folder, ...runsOf(folder)],
  cwd,
});
const theirs = (command: string): Contender => ({
  argv: [python, "-B", original, command, "theirs", ...runsOf("usual")],
  cwd,
});
const megabytes = (path: string): number => Deno.statSync(join(cwd, path)).size / 1e6;

for (const [folder, ...size] of [["usual", "1000"], ["rounds", "1000", "--samples", "200"], ["large", "10000"]]) {
  measure({ argv: [...helper(makeRuns, python), folder!, "--tokens", ...size], cwd });
}
// The original's html needs the files of its post, whose time is not counted against it.
for (const contender of [theirs("post"), ours("html", "rounds"), ours("html", "large")]) measure(contender);

const html = race({ original: theirs("html"), ours: ours("html", "usual") }, 5);
const paper = race({ PDF: ours("pdf", "usual"), DOCX: ours("docx", "usual") }, 3);

const browser = await measurePage(join(cwd, "large/figs.html"));

conclude([
  {
    name: "HTML, 1,000 tokens: size",
    value: megabytes("usual/figs.html"),
    unit: "MB",
    atMost: 3,
    detail: `the original's ${megabytes("theirs/figs.html").toFixed(1)} MB`,
  },
  { name: "HTML, 1,000 tokens of 200 samples: size", value: megabytes("rounds/figs.html"), unit: "MB", atMost: 3 },
  {
    name: "HTML, 1,000 tokens: speed",
    value: html.original.wallMs / html.ours.wallMs,
    unit: "times",
    atLeast: 3,
    detail: `${Math.round(html.ours.wallMs)} ms against ${Math.round(html.original.wallMs)} ms`,
  },
  ...Object.entries(paper).flatMap(([format, { wallMs, peakMb }]): Figure[] => [
    { name: `${format}, 1,000 tokens: time`, value: wallMs / 1000, unit: "s", atMost: 10 },
    { name: `${format}, 1,000 tokens: memory`, value: peakMb, unit: "MB", atMost: 500 },
  ]),
  { name: "page of 10,000 tokens: opening", value: browser.openMs, unit: "ms", atMost: 2000 },
  { name: "page of 10,000 tokens: slowest filter", value: browser.filterMs, unit: "ms", atMost: 200 },
]);
