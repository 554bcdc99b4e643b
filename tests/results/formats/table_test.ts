import assert from "node:assert/strict";
import { formatCsv } from "../../../lib/core/csv.ts";
import { fc } from "../../support/property.ts";
import { figures, figuresOf, lines, reading } from "./support.ts";

const table = (...rows) => lines("case,value,unit", ...rows);

Deno.test("a table's times become ms, its rates keep their unit, and a repeated name is a further sample", async () => {
  const rows = [["a", 1500, "us"], ["b", 2, "GB/s"], ["a", 0.002, "s"], ["c", 4, "MiB"], ["d", 5e6, "ns/op"]];
  const objects = rows.map(([name, value, unit]) => ({ case: name, value, unit }));
  for (
    const text of [
      table(...rows.flatMap((row) => [row.join(), "warming up, please wait"])),
      JSON.stringify(objects, null, 2),
      JSON.stringify({ rows: objects }),
      lines(...objects.flatMap((object) => ["step done", JSON.stringify(object)])),
    ]
  ) {
    const found = await reading(text);
    assert.deepEqual(figuresOf(found), { a: "1.5 2", b: "2", c: "4", d: "5" });
    assert.deepEqual(found.cases.map((item) => `${item.unit} ${item.higherIsBetter}`), [
      "ms false",
      "GB/s true",
      "MiB false",
      "ms false",
    ]);
    assert.deepEqual(found.warnings, []);
  }
});

Deno.test("a figure that is no positive number fails its case", async () => {
  for (const row of ["a,,ms", "a,,", "a,nan,", "a,inf,ms", "a,0,ms", "a,-1,ms", "a,FAILED,ms", "a,1e999,ms"]) {
    assert.deepEqual(await figures(table("a,1,ms", row, "b,2,ms")), { a: "failed no_time", b: "2" }, row);
  }
  assert.deepEqual(await figures('[{"case": "a", "value": NaN, "unit": "ms"}]'), { a: "failed no_time" });
});

Deno.test("a unit or a direction that the table does not show is asked for", async () => {
  await assert.rejects(reading(lines("case,value", "a,1")), /out:2: "a" has no unit\. Name it with --unit/);
  assert.deepEqual(await figures(lines("case,value", "a,1"), { unit: "s" }), { a: "1000" });
  assert.deepEqual(await figures(table("a,1,ms"), { unit: "s" }), { a: "1" });
  await assert.rejects(reading(table("a,1,score")), /--higher-is-better or --no-higher-is-better/);
  const { cases } = await reading(table("a,1,score", "b,1,ms"), { higherIsBetter: true });
  assert.deepEqual(cases.map((item) => item.higherIsBetter), [true, false]);
  assert.deepEqual(await figures(lines("case,value,unit,cpu", "a,1,ms,7"), { value: "cpu", unit: "us" }), {
    a: "0.007",
  });
});

Deno.test("a row that could be misread is refused, and one that is left out is named", async () => {
  await assert.rejects(reading(table("a,1,5,ms")), /out:2: the row has more cells than the header/);
  await assert.rejects(reading(table("a,1,ms", "a,1,GB/s")), /out:3: "a" is given in "ms" and in "GB\/s"/);
  await assert.rejects(reading(lines("case;value;unit", "a;1,234;ms")), /could mark decimals or thousands/);
  await assert.rejects(reading(table()), /holds no case/);
  await assert.rejects(reading('[{"case": "a", "value": 1, "unit": "s"}, {"value": 1, "unit": "s"}]'), /has no case/);
  await assert.rejects(reading(table("a,1,ms", "b,2")), /out:3: the row has no unit/);
  assert.match((await reading(table("a,1,ms", "GPUs: 0,1"))).warnings[0], /left out: out:3/);
});

Deno.test("numbers are read as spreadsheets save them, and names stay as they are", async () => {
  assert.deepEqual(await figures(lines("Case;Value;Unit;", "64,64;1.234,5;ms;", "b;0,25;ms;")), {
    "64,64": "1234.5",
    b: "0.25",
  });
  assert.deepEqual(await figures(table('"1,024","1,234.5",ms')), { "1,024": "1234.5" });
});

Deno.test("a table that is cut short keeps its whole rows, with a warning", async () => {
  for (
    const text of [
      table("a,1,GB/s") + "b,2,GB",
      table("a,1,GB/s") + "b,2",
      '[{"case": "a", "value": 1, "unit": "GB/s"}, {"case": "b", "val',
      '[{"case": "a", "value": 1, "unit": "GB/s"},',
    ]
  ) {
    const found = await reading(text);
    assert.deepEqual(figuresOf(found), { a: "1" });
    assert.match(found.warnings[0], /cut short/);
  }
});

Deno.test("any name that a CSV library writes on one line reads back", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."ab1 ,;\"'<>é{") }).map((text) => `x${text}x`);
  const property = fc.asyncProperty(name, fc.double({ min: 1e-9, max: 1e9, noNaN: true }), async (name, value) => {
    const { cases } = await reading(formatCsv([["case", "value", "unit"], [name, value, "ms"]]));
    assert.deepEqual(cases.map((item) => [item.name, item.observations[0].samples]), [[name, [value]]]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

Deno.test("quoted cells may have blanks around them and doubled quotes, and a bare name may hold a quote", async () => {
  const found = await reading(table(' "a, b" , "1" ,ms', '"say ""hi""",2,ms', '5" disk,"3",ms', '"fast" path,4,ms'));
  assert.deepEqual(figuresOf(found), { "a, b": "1", 'say "hi"': "2", '5" disk': "3", '"fast" path': "4" });
});

Deno.test("a quoted name may hold a line end, and a stray quote in a log line swallows no row", async () => {
  const found = await reading(table('"two', 'lines",1,ms', 'loading "model', "b,2,ms", '"c, d",3,ms'));
  assert.deepEqual(figuresOf(found), { "two\nlines": "1", b: "2", "c, d": "3" });
});
