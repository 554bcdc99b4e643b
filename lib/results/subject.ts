// How a tool hands the engine its readers and labels. The engine itself knows no subject.
import type { ResultSet } from "../core/result_set.ts";

/** A folder's files. The engine reads them, so that a subject's readers stay pure. */
export interface Folder {
  /** Without a closing slash. */
  path: string;
  /** Sorted, and without hidden files, such as the `._` ones of macOS. */
  names: readonly string[];
  text(name: string): string;
  /** For a file that may be too large to read whole. */
  lines(name: string): Iterable<string>;
}

/** Reads the folders whose files make one set together. */
export interface FolderReader {
  /** That of its main files, for messages. */
  extension: string;
  owns(folder: Folder): boolean;
  /** Whether `read` would open a file of this name. */
  opens(name: string): boolean;
  read(folder: Folder): ResultSet;
}

/** What a tool measures, where that has files or labels of its own. */
export interface Subject {
  /** The `kind` of its sets. */
  name: string;
  /** The `tool` of its journals. */
  tool: string;
  /** Earlier runs of a journal add their other cases. Otherwise only the last counts, since the code may differ. */
  keepsEarlierRuns?: boolean;
  /** Whether the `extra` of a journal's run is sound. */
  acceptsExtra?(extra: unknown): boolean;
  /** Adds to a journal's set what only the tool knows, such as labels. */
  complete?(set: ResultSet): ResultSet;
  /** Reads a text file of the tool. It gives `undefined` for any other. */
  readText?(text: string, file: string): Promise<ResultSet | undefined>;
  folders?: FolderReader;
}
