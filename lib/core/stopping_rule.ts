/** How a run with `--rounds auto` decided that a case had had enough rounds. Its verdicts are made by the same rule. */
export interface StoppingRule {
  /** Names the test. A changed test gets a new name, so that stored runs keep their verdicts. */
  name: string;
  /** The chance of calling any change where there is none. */
  significance: number;
  /** As `--threshold` gave it, as a fraction; 0 where it was not given. */
  threshold: number;
  /** How a process's samples become its figure. Default: `median`. */
  measure?: "median" | "mean";
}

/** Every case gets the same number of rounds. */
export interface FixedRounds {
  kind: "fixed";
  count: number;
}

/**
 * What a run wants to know besides each side's change against the reference. With `ranking`, also whether the leader
 * beats each other side. With `winner`, only which side is best: the others stop once they are plainly behind.
 * With `likeness`, only whether the second of three sides resembles the first or the last.
 */
export type Goal = "ranking" | "winner" | "likeness";

/** Each case gets rounds until it has a verdict, or a limit is reached. */
export interface AutoRounds {
  kind: "auto";
  stopping: StoppingRule;
  goal?: Goal;
  /** Cases times candidates. Work whose cases are not listed counts as one, and divides its share among them. */
  comparisons: number;
  maxRounds: number;
  /** No round starts after this much time at work. */
  maxTimeMs?: number;
}

/** How a run decides on its rounds. It is plain JSON, so a resumed run and a Slurm worker decide alike. */
export type Rounds = FixedRounds | AutoRounds;
