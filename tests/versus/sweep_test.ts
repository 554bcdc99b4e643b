import assert from "node:assert/strict";
import { parseCsv } from "../../lib/core/csv.ts";
import { read, runScript, startScript, test, waitFor, writeFiles } from "../support/harness.ts";
import { resultsIn } from "../support/journals.ts";

// A stand-in for a kernel whose best tile is a sixteenth of the size. Its figures wobble by 1% from round to round.
const KERNEL = `#!/bin/sh
echo "$* $HIP_VISIBLE_DEVICES" >> calls
[ -e hang ] && [ $(wc -l < calls) = 12 ] && sleep 600
[ $1 = 8 ] && [ $2 = 1024 ] && { echo "out of registers" >&2; exit 3; }
far=$(($1 * 16 > $2 ? $1 * 16 / $2 : $2 / 16 / $1))
echo "time $(((far == 4 ? 5 : far) * (1000 + (WAVEKIT_ROUND * $1 / 8 + $1 / 16) % 3 * 5)))"
`;
const SWEEP = ["--param", "T=8..64:x2", "--case", "N=256,1024", "./mm {T} {N}", "--metric", "time", "--unit", "us"];

function setUp(folder, files = { mm: KERNEL }) {
  writeFiles(folder, files);
  return (args, env) => runScript("versus", args, { cwd: folder, env });
}

const callsIn = (folder) => read(folder, "calls").trim().split("\n");
const bestIn = (text) => JSON.parse(text).cases.map(({ name, best, tied }) => [name, best, tied]);
const BEST = [["N=256", { T: "16" }, []], ["N=1024", { T: "64" }, []]];

test("a sweep names each case's winner and the best overall, and stops those that are plainly behind", async (folder) => {
  const reports = ["--winners", "best.json", "--csv", "all.csv", "--html", "map.html", "--markdown", "note.md"];
  const { code, stdout } = await setUp(folder)([...SWEEP, ...reports, "--gpus", "0,1"], {
    CUDA_VISIBLE_DEVICES: "4,7",
  });
  assert.equal(code, 1);
  assert.match((await runScript("compare", ["versus-results"], { cwd: folder })).stderr, /is from a sweep/);
  assert.deepEqual(bestIn(read(folder, "best.json")), BEST);
  const { version, cases: [small], overall, failed } = JSON.parse(read(folder, "best.json"));
  assert.ok(version === 1 && small.settled && small.lead.low < 2 && 2 < small.lead.high);
  assert.deepEqual([overall.best, overall.costs.map(({ cost }) => Math.round(cost))], [{ T: "32" }, [2, 2]]);
  assert.deepEqual(failed.map(({ values, cases }) => [values, cases]), [[{ T: "8" }, ["N=1024"]]]);
  assert.match(stdout, /^N=256 +T=16 +1\.0\d+ ms +[12]\.\d+ \(/m);
  assert.match(stdout, /^T=8: its benchmark failed in N=1024: exit status 3: out of registers/m);
  assert.match(read(folder, "note.md"), /\| N=1024 \| T=64 \|/);

  const calls = callsIn(folder);
  const count = (start) => calls.filter((line) => line.startsWith(start)).length;
  assert.deepEqual([count("64 256"), count("8 1024")], [2, 1]);
  assert.equal(new Set(calls.map((line) => line.replace(/^\d+ /, ""))).size, 2, "each case stays on one GPU");
  const rows = parseCsv(read(folder, "all.csv"), "csv", ",").map(({ cells }) => cells.slice(2, 5).join(" "));
  assert.deepEqual(rows.slice(5), ["1024 8 failed", "1024 16 behind", "1024 32 behind", "1024 64 best"]);
  assert.equal(read(folder, "map.html").match(/<td class="best"/g).length, 2);
});

test("a stopped sweep resumes where it was, and runs no process twice", async (folder) => {
  const versus = setUp(folder, { mm: KERNEL, hang: "" });
  const { child, done } = startScript("versus", SWEEP, { cwd: folder });
  await waitFor(() => callsIn(folder).length === 12);
  child.kill("SIGINT");
  assert.equal((await done).code, 130);
  assert.deepEqual(bestIn((await versus([...SWEEP, "--resume", "--winners", "-"])).stdout), BEST);
  assert.equal(callsIn(folder).length, resultsIn(folder, "versus-results").length + 1);
  assert.match((await versus([...SWEEP, "--where", "T>8", "--resume"])).stderr, /Cannot resume/);
});

test("values that cannot be told apart tie, and a value stays text everywhere", async (folder) => {
  const versus = setUp(folder, { same: '#!/bin/sh\nprintf "%s\\n" "$1" >> calls\necho "rate $2"\n' });
  const odd = ["<b>$(touch x)", "=1+1 {R}"];
  const args = ["--param", `V=${odd}`, "--param", "R=5,9", "./same {V} {R}", "--metric", "rate", "--higher-is-better"];
  const { code, stdout } = await versus([...args, "--html", "map.html", "--csv", "all.csv", "--winners", "w.json"]);
  assert.equal(code, 0);
  assert.match(stdout, /^TIE: .* R=9 cannot be told apart from .* R=9\.$/m);
  assert.deepEqual(bestIn(read(folder, "w.json"))[0].slice(1), [{ V: odd[0], R: "9" }, [{ V: odd[1], R: "9" }]]);
  assert.deepEqual([...new Set(callsIn(folder))].sort(), odd);
  assert.match(read(folder, "map.html"), /<caption>V by R<\/caption>[^]*V=&lt;b&gt;/);
  assert.doesNotMatch(read(folder, "map.html"), /<b>\$/);
  assert.match(read(folder, "all.csv"), /,'=1\+1 \{R\},9,tied,1,/);
});

test("the cases that a program names each have a winner, with fixed rounds too", async (folder) => {
  const table = "#!/bin/sh\nprintf 'case,value,unit\\nup,%s.000,ms\\nrate,%s.000,GB/s\\n' $1 $1\n";
  const versus = setUp(folder, { table });
  for (const rounds of ["auto", "1", "4"]) {
    const { stdout } = await versus(["--param", "T=2,8,4", "./table {T}", "--rounds", rounds, "--winners", "-"]);
    assert.deepEqual(bestIn(stdout), [["up", { T: "2" }, []], ["rate", { T: "8" }, []]]);
  }
});

test("a dry run lists the combinations, and a slip is one message before anything runs", async (folder) => {
  const versus = setUp(folder);
  const dry = await versus([...SWEEP, "--where", "T != 32", "--baseline", "T=64", "--dry-run"]);
  assert.match(dry.stdout, /^side\nT=64\nT=8\nT=16\n\ncase\nN=256\nN=1024\n\n3 combinations .* of 4\), 2 cases\./);
  const slips = [
    [["--param", "T=1,2", "./mm {T} {N}"], /\{N\} has no values/],
    [["--param", "T=1,2", "./mm 1 2"], /no command holds \{T\}/],
    [[...SWEEP, "--svg", "charts"], /--svg cannot show a sweep/],
    [[...SWEEP, "--winners", "no/such.json"], /Cannot write no\/such.json/],
    [["./mm", "./mm", "--winners", "w.json"], /Add --param/],
  ];
  for (const [args, message] of slips) {
    const { code, stderr } = await versus(args);
    assert.deepEqual([code, stderr.trim().split("\n").length], [2, 1], stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual([...Deno.readDirSync(folder)].map(({ name }) => name), ["mm"]);
});

test("figures in another unit, of several problems or with too few digits give a sweep no answer", async (folder) => {
  const expected = [
    ["time: 10.00 ms", "time: 5.000 GB/s", /differ in the unit/],
    [
      "time: 1.000 ms\ntime: 20.00 ms\ntime: 100.0 ms",
      "time: 1.000 ms\ntime: 19.00 ms\ntime: 300.0 ms",
      /share a name/,
    ],
    ["time: 0.001 ms", "time: 0.001 ms", /too coarsely/],
  ];
  for (const [a, b, cause] of expected) {
    const args = ["--param", "T=a,b", "cat {T}", "--metric", "time:", "--winners", "best.json", "--junit", "tests.xml"];
    const { code, stdout } = await setUp(folder, { a, b })(args);
    const { verdict, cases: [{ settled }] } = JSON.parse(read(folder, "best.json"));
    assert.deepEqual([code, verdict, settled], [3, "no-answer", false], stdout);
    assert.match(stdout, cause);
    assert.match(read(folder, "tests.xml"), /failures="0" errors="1"/);
  }
});
