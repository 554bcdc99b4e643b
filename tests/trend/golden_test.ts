import { pin } from "../support/golden.ts";
import { test, writeFiles } from "../support/harness.ts";

const formats = ["markdown", "json"];

// Made-up nights: a slowdown that stands, a gain, a slowdown that was mended, and an odd last night.
const TIMES = {
  gemm: [10, 10, 10, 10, 10, 10, 10, 10, 12, 12, 12, 12],
  copy: [20, 20, 20, 20, 15, 15, 15, 15, 15, 15, 15, 15],
  scan: [30, 30, 30, 30, 36, 36, 36, 30, 30, 30, 30, 30],
  sort: [8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 11],
};

/** Writes the first `count` nights, and gives their names. */
function writeNights(cwd, count) {
  return Array.from({ length: count }, (_, night) => {
    const rows = Object.entries(TIMES).map(([name, times]) => `${name},${times[night]}.0${night * 3 % 7},ms\n`);
    writeFiles(cwd, { [`night-${night}.csv`]: `case,value,unit\n${rows.join("")}` });
    return `night-${night}.csv`;
  });
}

test("trend: changes of every kind", (cwd) => pin("trend", "changes", writeNights(cwd, 12), { cwd, formats }));

test("trend: no change", (cwd) => pin("trend", "steady", writeNights(cwd, 4), { cwd, formats }));
