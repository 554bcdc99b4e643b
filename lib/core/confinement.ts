import type { Command } from "./command_text.ts";

/** Commands that run in one folder and environment, such as the steps of a build. */
export interface Invocation {
  commands: readonly Command[];
  env: Readonly<Record<string, string>>;
  cwd: string;
}

export interface Confined extends Invocation {
  /** Words that go before each command. Their time is not the command's. */
  launcher?: readonly string[];
  /** Files that stand for the side's code, and change when it is replaced. */
  records?: readonly string[];
}

/** Makes commands that would reach the user's live project reach a side's copy of it. Refuses where it cannot. */
export type Confine = (given: Invocation) => Confined;
