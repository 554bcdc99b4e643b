import type { Problem } from "./problem.ts";

function python(value: unknown): string {
  if (value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return `'${value.replace(/[\\']/g, "\\$&")}'`;
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value);
  return `{${Object.entries(value).map(([key, item]) => `${python(key)}: ${python(item)}`).join(", ")}}`;
}

/** A problem as the original's `--list` prints it. */
export function formatProblemRecord(problem: Problem): string {
  const { length, istride, ostride, batch, idist = 0, odist = 0, direction, inplace, real, precision, tag, meta = {} } =
    problem;
  const fields = {
    length,
    istride,
    ostride,
    nbatch: batch,
    idist,
    odist,
    direction,
    inplace,
    real,
    precision,
    tag,
    meta,
  };
  return `Problem(${Object.entries(fields).map(([name, value]) => `${name}=${python(value)}`).join(", ")})`;
}
