/** What a rule can say of a case. */
export type CaseSettings = {
  /** Stands in for `--threshold`, as a fraction. */
  threshold?: number;
  higherIsBetter?: boolean;
  /** With `false` the case is shown, but neither fails the gate nor holds up its answer. */
  gate?: boolean;
};

/** A rule of the `cases` in wavekit.yaml. It is plain JSON, so that a journal keeps it and a Slurm worker gets it. */
export type CaseRule = CaseSettings & {
  /** A regular expression, for a case's name or tag. */
  match: string;
};

/** What the rules say of one case, and the patterns of those that say it. */
export type AppliedRule = CaseSettings & { matches: readonly string[] };
