/** What the flags before a command of `rocfft_perf` say. */
export interface GlobalOptions {
  /** Show each bench command, and name the changed tokens. */
  verbose: boolean;
  /** Where each bench command and its output are appended. */
  logfile: string;
}
