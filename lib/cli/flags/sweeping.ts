import { inGroup } from "../command.ts";

const VALUES = { type: "text", many: "repeat", metavar: "NAME=A,B" } as const;

/** The flags that say what is swept. Their values are a `SweepText`. */
export const SWEEP_ARGUMENTS = inGroup("sweeping", {
  param: {
    ...VALUES,
    flags: ["--param"],
    help: "try each value in place of {NAME}, and name the winner. Ranges: 1..8, 16..128:16, 16..256:x2",
  },
  case: { ...VALUES, flags: ["--case"], help: "run once for each value, which replaces {NAME}" },
  where: {
    ...VALUES,
    flags: ["--where"],
    metavar: "CONDITION",
    help: "keep only the combinations of --param that fit, such as 'T*U <= 128'",
  },
});

/** The flags for what a sweep gives. */
export const TUNING_ARGUMENTS = inGroup("sweeping", {
  dryRun: { flags: ["--dry-run"], type: "switch", help: "list the sides and cases, and build and run nothing" },
  winners: {
    flags: ["--winners"],
    type: "text",
    metavar: "FILE",
    help: "write each case's best --param values as JSON",
  },
});
