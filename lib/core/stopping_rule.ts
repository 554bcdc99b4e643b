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
