import { journalPieces } from "../../lib/results/journal/journal.ts";

/** hyperfine's JSON, from `{ command: seconds }`: ten runs within 0.2% of each. */
export const hyperfineJson = (commands) =>
  JSON.stringify(
    {
      results: Object.entries(commands).map(([command, time]) => ({
        command,
        times: Array.from({ length: 10 }, (_, i) => time * (1 + (i % 5) / 2500)),
      })),
    },
    null,
    2,
  );

export const googleJson = (...benchmarks) => JSON.stringify({ context: {}, benchmarks }, null, 2);

/** A journal of ten rounds, from `{ side: figure }`. */
export function journalText(sides, header = {}) {
  const processes = Object.entries(sides).flatMap(([side, value]) =>
    Array.from({ length: 10 }, (_, round) => ({
      run: "r",
      work: "gemm",
      sides: [side],
      round,
      host: "node",
      startedAt: "",
      wallMs: 1,
      results: [{ case: "gemm", side, status: "ok", samples: [value * (1 + round / 5000)] }],
    }))
  );
  const run = { id: "r", tool: "kernel_swap", startedAt: "", unit: "ms", settings: {}, ended: true, ...header };
  return [
    ...journalPieces({ runs: [{ ...run, sides: Object.keys(sides), planned: processes.length }], processes }),
  ].join("");
}

/** The five columns of the original batch script. */
export const originalCsv = (forwardMs) =>
  "command,fwd_ms,bwd_ms,f2_ms,f4_ms\n" +
  `MIOpenDriver conv -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1 -t 1,${forwardMs},3.0,1.0,2.0\n`;
