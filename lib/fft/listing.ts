import type { Problem } from "./problem.ts";

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function pythonText(text: string): string {
  if (!/['\\\p{Cc}]/u.test(text)) return `'${text}'`;
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`)
    .replace(/\p{Cc}/gu, (char) => ESCAPES[char] ?? `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return quote + escaped + quote;
}

function pythonList(values: readonly number[] | undefined): string {
  return values ? `[${values.join(", ")}]` : "None";
}

function pythonLength({ length, record }: Problem): string {
  if (record?.lengthAs === "tuple") return `(${length.join(", ")}${length.length === 1 ? "," : ""})`;
  return record?.lengthAs === "array" ? `array(${pythonList(length)})` : pythonList(length);
}

/** A problem as the original's `--list` prints it. */
export function formatProblemRecord(problem: Problem): string {
  const { batch, idist = 0, odist = 0, direction, inplace, real, precision, tag, meta = {}, record } = problem;
  const {
    istride = pythonList(problem.istride),
    ostride = pythonList(problem.ostride),
    mp_size = 1,
    mp_exec = "''",
    ingrid = "None",
    outgrid = "None",
    ngpus = 1,
    min_wgs = 64,
    max_wgs = 512,
    full_token = "False",
  } = record?.fields ?? {};
  const pairs = Object.entries(meta).map(([key, value]) => `${pythonText(key)}: ${pythonText(value)}`);
  return `Problem(length=${pythonLength(problem)}, istride=${istride}, ostride=${ostride}, nbatch=${batch}, ` +
    `mp_size=${mp_size}, mp_exec=${mp_exec}, ingrid=${ingrid}, outgrid=${outgrid}, ngpus=${ngpus}, ` +
    `idist=${idist}, odist=${odist}, direction=${direction}, inplace=${inplace ? "True" : "False"}, ` +
    `real=${real ? "True" : "False"}, precision='${precision}', tag=${pythonText(tag)}, ` +
    `min_wgs=${min_wgs}, max_wgs=${max_wgs}, full_token=${full_token}, meta={${pairs.join(", ")}})`;
}

/** A problem as one line of JSON, with the fields that a TypeScript suite gives. */
export function formatProblemJson(problem: Problem): string {
  const { tag, length, batch, direction, real, inplace, precision, meta = {} } = problem;
  const { istride, ostride, idist, odist, token } = problem;
  const layout = { istride, ostride, idist, odist, token };
  return JSON.stringify({ tag, length, batch, direction, real, inplace, precision, ...layout, meta });
}
