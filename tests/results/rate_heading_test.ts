import assert from "node:assert/strict";
import { runScript, test, writeFiles } from "../support/harness.ts";
import { readProgramOutput } from "../../lib/results/program_output.ts";

const read = (heading, unit) => readProgramOutput(`name,${heading}\na,10.5\n`, "t.csv", { value: heading, unit });

Deno.test("a column that is named like a rate is refused as a time", async () => {
  for (const heading of ["throughput", "Bandwidth", "token_rate", "avg_speed"]) {
    await assert.rejects(read(heading, "ms"), /t\.csv.*2.*named like a rate, but --unit "ms" is a time/);
    assert.equal((await read(heading, "GB/s")).cases[0].higherIsBetter, true);
  }
  const json = readProgramOutput('{"case":"a","throughput":3}', "t.json", { value: "throughput", unit: "us" });
  await assert.rejects(json, /named like a rate/);
  for (const heading of ["time_per_batch", "bandwidth_test_time", "generate"]) {
    assert.equal((await read(heading, "ms")).cases[0].unit, "ms");
  }
});

test("a fall in throughput is not called faster under --unit ms", async (cwd) => {
  writeFiles(cwd, { "old.csv": "name,throughput\na,100.0\n", "new.csv": "name,throughput\na,30.0\n" });
  const compare = (unit) => runScript("compare", ["old.csv", "new.csv", "--unit", unit], { cwd });
  const { code, stderr } = await compare("ms");
  assert.match(`${code} ${stderr}`, /^2 .*"throughput" is named like a rate/);
  assert.match((await compare("GB/s")).stdout, /^SLOWER/);
});
