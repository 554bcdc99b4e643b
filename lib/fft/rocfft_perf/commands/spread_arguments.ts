import { inGroup } from "../../../cli/command.ts";

const GRID = { type: "integer", min: 1, many: "list", metavar: "N" } as const;
const COUNT = { type: "integer", min: 1, max: 65536, default: 1, metavar: "N" } as const;

/** The flags that spread each problem over GPUs or ranks. */
export const SPREAD_ARGUMENTS = inGroup("several GPUs for one problem", {
  ngpus: { ...COUNT, flags: ["-ngpus", "--ngpus"], help: "GPUs for each problem, or for each of its ranks" },
  ranks: { ...COUNT, flags: ["-mp_size", "--mp_size"], help: "MPI ranks for each problem" },
  mpExec: {
    flags: ["-mp_exec", "--mp_exec"],
    type: "text",
    metavar: "COMMAND",
    help: "what starts the ranks, with any arguments of its own [mpirun]",
  },
  ingrid: { ...GRID, flags: ["--ingrid"], help: "how many ways to cut each axis of the input [least surface]" },
  outgrid: { ...GRID, flags: ["--outgrid"], help: "the same for the output" },
});
