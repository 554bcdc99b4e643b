/** Where a run tells the user what is going on. Its results go to the journal, and never here. */
export interface Notifier {
  /** A line of progress or advice. */
  note(line: string): void;
  warn(message: string): void;
  /** Redraws one line of progress; "" removes it. Without this, progress comes as a note now and then. */
  showStatus?(line: string): void;
}
