import { groupBy, sharedTexts } from "../../core/collections.ts";
import { ResultPacker } from "../../core/packed_results.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import type { Seal } from "../../core/secrets.ts";
import { splitLines } from "../../core/text.ts";
import { formatEndLine, formatProcessLine, formatRunLine, type JournalRun } from "./lines.ts";
import { JournalReader } from "./reader.ts";

/** What a journal file holds: the runs that wrote to it, oldest first, and their processes in the order of finishing. */
export interface ProcessJournal {
  runs: readonly JournalRun[];
  processes: readonly ProcessRecord[];
  /** The last line was cut short, and is left out. */
  torn?: boolean;
}

/** A piece ends with the line that takes it past this. One line may hold 10,000 results. */
const PIECE_LENGTH = 2 ** 15;

/** Gives a function that lets the rounds of a case share one copy of its long names. */
function nameSharer(): (record: ProcessRecord) => void {
  const shared = sharedTexts();
  const sideLists = new Map<string, readonly string[]>();
  return (record) => {
    record.work = shared(record.work);
    const key = record.sides.join("\n");
    record.sides = sideLists.get(key) ?? record.sides;
    sideLists.set(key, record.sides);
    for (const result of record.results) {
      result.case = shared(result.case);
      if (result.name) result.name = shared(result.name);
      if (result.group) result.group = shared(result.group);
    }
  };
}

export function parseProcessLines(lines: Iterable<string>, file: string, seal?: Seal): ProcessJournal {
  const reader = new JournalReader(file, [], seal);
  const shareNames = nameSharer();
  const packer = new ResultPacker();
  const processes: ProcessRecord[] = [];
  for (const line of lines) {
    const record = reader.read(line);
    if (!record) continue;
    shareNames(record);
    packer.pack(record);
    processes.push(record);
  }
  return { runs: reader.runs, processes, torn: reader.torn };
}

export function parseProcesses(text: string, file: string): ProcessJournal {
  return parseProcessLines(splitLines(text), file);
}

/** A whole journal, in pieces, since a large one as a single string would double the memory. */
export function* journalPieces({ runs, processes }: ProcessJournal): Generator<string> {
  const byRun = groupBy(processes, ({ run }) => run);
  for (const run of runs) {
    let piece = formatRunLine(run) + "\n";
    for (const record of byRun.get(run.id) ?? []) {
      if (piece.length > PIECE_LENGTH) {
        yield piece;
        piece = "";
      }
      piece += formatProcessLine(record) + "\n";
    }
    yield run.ended ? piece + formatEndLine(run.id) + "\n" : piece;
  }
}
