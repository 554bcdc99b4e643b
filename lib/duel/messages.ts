// What the harness is asked, and what it answers. wavekit_duel/messages.py is the other end.
import type { Combination } from "../core/sweep/parameters.ts";
import type { Source } from "./sources.ts";
import type { Limit } from "./tolerance.ts";

export type Timing = "cold" | "queued" | "launch";

export interface Request {
  /** The first is the reference. It runs in every case, since the others are checked against it. */
  sides: readonly { source: Source; values: Combination }[];
  /** `null` under KernelBench's convention. */
  inputs: Source | null;
  cases: readonly { id: string; values: Combination; backward: boolean; sides: readonly number[] }[];
  seed: number;
  timing: Timing;
  /** Each side's calls in a case: `least` unless they take `longestSeconds`, and more until `wantedSeconds` or `most`. */
  calls: { least: number; most: number; wantedSeconds: number; longestSeconds: number };
  limits: Readonly<Record<string, Limit>>;
  /** The file for its messages, a line of JSON each. */
  report: string;
  /** What it prints on stdout as it gets on. */
  heartbeat: string;
  collector: string;
  cuptiLog: string;
  /** The folder for the machine code that Triton has loaded, where that is wanted. */
  binaries: string | null;
}

/** A side is given by its place in the request. */
interface About {
  case: string;
  side: number;
}

/** What the harness begins to do. `at` is where the function is defined, as `file:line`. */
export interface Step extends About {
  event: "step";
  doing: "load" | "inputs" | "call" | "check";
  at: string | null;
}

/** An exception. `at` and `code` are the user's last line in its traceback. */
export interface Raised extends Omit<Step, "event"> {
  event: "error";
  message: string;
  code?: string;
}

/** The elements beyond the limit, and the worst of them. */
export interface Difference {
  wrong: number;
  size: number;
  index: readonly number[];
  got: string;
  expected: string;
  allowed: number;
}

/** `touched` is an argument or a weight that the reference leaves alone. `path` is such as `output[1]` or `argument 2`. */
export type Mismatch =
  & About
  & { event: "mismatch"; path: string; inputs: readonly string[] }
  & ({ kind: "structure"; got: string | null; expected: string | null } | { kind: "values" | "touched" } & Difference);

export interface Call {
  side: number;
  /** Until the function returned. */
  hostNs: number;
  /** Until its work was done, under the timer `clock`. */
  wallNs: number;
  eventNs?: number;
  /** Under the timer `records`: its place among the marked stretches of CUPTI's log. */
  window?: number;
  /** A thread that it started was still running when it returned. */
  leftThread: boolean;
}

/** The end of a case. */
export interface Timed {
  event: "timed";
  case: string;
  timer: "clock" | "records" | "events";
  calls: readonly Call[];
  /** Of the reference's arguments and results. */
  dtypes: readonly string[];
  onGpu: boolean;
  /** The reference's first result would have passed for all its later ones. */
  hasFixedOutputs: boolean;
  /** By side: a tensor that the reference's model updates, and that the side may keep in a form of its own. */
  unseen: Readonly<Record<string, string | null>>;
  /** By side: the outputs that it gives as views, where the reference writes them out. */
  views: Readonly<Record<string, readonly string[]>>;
  /** By side: the frameworks' settings that it changed. */
  settings: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

export type Message = Step | Raised | Mismatch | Timed | { event: "end" };

/** A last line that a crash has cut is left out. */
export function parseMessages(text: string): Message[] {
  return text.split("\n").slice(0, -1).map((line) => JSON.parse(line));
}
