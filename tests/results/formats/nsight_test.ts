import assert from "node:assert/strict";
import { figures, lines, reading, sample } from "./support.ts";

const csv = (...rows) => lines(...rows.map((row) => row.map((cell) => `"${cell}"`).join(",")));
const DETAILS = ["ID", "Kernel Name", "Block Size", "Grid Size", "Metric Name", "Metric Unit", "Metric Value"];
const launch = (grid, unit, value) => [0, "k", "(32, 1, 1)", `(${grid}, 1, 1)`, "gpu__time_duration.sum", unit, value];

Deno.test("nsys's table reads the same with a decimal comma", async () => {
  const swapped = sample("nsys.txt").replace(/(?<=\d)[.,](?=\d)/g, (mark) => mark === "." ? "," : ".");
  assert.deepEqual(await figures(swapped), await figures(sample("nsys.txt")));
});

Deno.test("kernels whose names nsys cuts short to the same text are one row", async () => {
  const text = sample("nsys.txt").replace(/(blur|clamp)\(.*/g, "void each<…");
  assert.deepEqual(await figures(text), { "GPU time": "62.028", "void each<…": "0.025845" });
  assert.deepEqual(await figures(text, { value: "Total Time" }), { "void each<…": "62.028" });
  await assert.rejects(reading(text, { value: "Med" }), /out:6: its name is cut short/);
});

Deno.test("with --value, ncu's launches are samples in any unit, and other grids are other cases", async () => {
  const byLaunch = { value: "gpu__time_duration.sum" };
  const alike = [launch(8, "usecond", "990.50"), launch(8, "nsecond", "1,020,000")];
  assert.deepEqual(await figures(csv(DETAILS, ...alike), byLaunch), { k: "0.9905 1.02" });
  assert.deepEqual(await figures(csv(DETAILS, ...alike)), { "GPU time": "2.0105", k: "1.00525" });
  await assert.rejects(reading(csv(DETAILS, ...alike, launch(64, "ms", "n/a"))), /out:4: .*total would be too small/);
  assert.deepEqual(await figures(csv(DETAILS, ...alike, launch(64, "ms", "n/a")), byLaunch), {
    "k grid=8x1x1 block=32x1x1": "0.9905 1.02",
    "k grid=64x1x1 block=32x1x1": "failed no_time",
  });
  await assert.rejects(reading(csv(DETAILS, launch(8, "us", "88,32"))), /out:2: .*LC_ALL=C/);
});

Deno.test("ncu's raw page has its units in a row", async () => {
  const text = csv(
    ["ID", "Kernel Name", "gpu__time_duration.sum", "launch__registers_per_thread"],
    ["", "", "us", "register/thread"],
    [0, "k(int, float)", "12.50", 32],
  );
  assert.deepEqual(await figures(text), { "GPU time": "0.0125", "k(int, float)": "0.0125" });
  assert.deepEqual(await figures(text, { value: "launch__registers_per_thread" }), { "k(int, float)": "32" });
});

Deno.test("a metric that stands in two of ncu's sections must be named with its section", async () => {
  await assert.rejects(reading(sample("ncu.txt"), { value: "Memory Throughput" }), /several sections/);
  const { cases: [item] } = await reading(sample("ncu.txt"), { value: "Memory Workload Analysis/Memory Throughput" });
  assert.deepEqual([item.observations[0].samples, item.higherIsBetter], [[183.6], true]);
});
