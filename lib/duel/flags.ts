import { inGroup, type Values } from "../cli/command.ts";
import { LABELS_ARGUMENT, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { RUN_ARGUMENTS } from "../cli/flags/running.ts";
import { SWEEP_ARGUMENTS, TUNING_ARGUMENTS } from "../cli/flags/sweeping.ts";

const CHECK_ARGUMENTS = inGroup("checking", {
  rtol: {
    flags: ["--rtol"],
    type: "number",
    min: 0,
    metavar: "X",
    help: "the error allowed, as a share of the element and of its neighbours' size [by dtype]",
  },
  atol: {
    flags: ["--atol"],
    type: "number",
    min: 0,
    metavar: "X",
    help: "an error allowed on top of that; with --rtol, the two mean what they do in allclose",
  },
  inputSeed: {
    flags: ["--input-seed"],
    type: "integer",
    default: 0,
    metavar: "N",
    help: "the seed of the first round's inputs; each round adds 1",
  },
});

const COUNT = { type: "text", metavar: "FORMULA", group: "reports" } as const;

export const ARGUMENTS = inGroup("running", {
  sides: {
    flags: ["SIDE"],
    type: "text",
    many: "list",
    help: "the reference, then what to judge: FILE:NAME or MODULE:NAME, or KernelBench's bare files",
  },
  inputs: {
    flags: ["--inputs"],
    type: "text",
    metavar: "FILE:NAME",
    help: "the function that returns the arguments [inputs, beside the reference]",
  },
  backward: { flags: ["--backward"], type: "switch", help: "also judge each case with its backward pass" },
  python: { flags: ["--python"], type: "text", metavar: "PATH", help: "the interpreter [python3 or python]" },
  timing: {
    flags: ["--timing"],
    type: "text",
    choices: ["cold", "queued", "launch"],
    default: "cold",
    help: "on a GPU: its work alone, with a cold cache or a warm one, or the whole call with its launch",
  },
  fresh: { flags: ["--fresh"], type: "switch", help: "start Python anew for each round, and never fork it" },
  ...CHECK_ARGUMENTS,
  ...SWEEP_ARGUMENTS,
  param: {
    ...SWEEP_ARGUMENTS.param,
    help: "give the candidates each value as a keyword, and name the winner. Ranges: 1..8, 16..128:16, 16..256:x2",
  },
  case: { ...SWEEP_ARGUMENTS.case, help: "a case for each value, which the inputs get as a keyword" },
  ...TUNING_ARGUMENTS,
  out: { flags: ["-o", "--out"], type: "text", default: "duel-results", metavar: "DIR", help: "where results go" },
  ...RUN_ARGUMENTS,
  rounds: { ...RUN_ARGUMENTS.rounds, default: "auto" },
  timeout: { ...RUN_ARGUMENTS.timeout, help: "time limit for each import and call; 0 means none" },
  ...VERDICT_ARGUMENTS,
  labels: { ...LABELS_ARGUMENT, help: "a name for each SIDE, in order" },
  flops: { ...COUNT, flags: ["--flops"], help: "the operations of a call, such as '2*N**3', to show a rate" },
  bytes: { ...COUNT, flags: ["--bytes"], help: "the bytes that a call moves, such as '8*N', to show a rate" },
});

export type DuelFlags = Values<typeof ARGUMENTS>;
