import { parseProcesses } from "../../lib/results/journal/journal.ts";
import { read, runScript } from "../support/harness.ts";

/** Runs versus, and gives its JSON with the cases by name. */
export async function versus(cwd, args, env) {
  const result = await runScript("versus", [...args, "--json", "-"], { cwd, env });
  if (/internal error/.test(result.stderr)) throw new Error(result.stderr);
  const json = result.stdout.startsWith("{") ? JSON.parse(result.stdout) : { cases: [] };
  const cases = Object.fromEntries((json.cases ?? []).map((item) => [item.name, item]));
  return { ...result, json, cases, verdicts: verdictsOf(json) };
}

export const verdictsOf = ({ cases = [] }) => Object.fromEntries(cases.map(({ name, verdict }) => [name, verdict]));

export const processesIn = (cwd, out = "versus-results") =>
  parseProcesses(read(cwd, out, "journal.jsonl"), out).processes;

/** A stand-in benchmark. `row NAME MS` prints a case, whose time moves a little from round to round. */
export const standIn = (body) =>
  `#!/bin/sh
row() { echo "$1,$2.00$(( (WAVEKIT_ROUND * \${3:-3}) % 7 )),ms"; }
echo case,value,unit
${body}
`;
