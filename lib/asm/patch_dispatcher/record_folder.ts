import { inputError } from "../../core/errors.ts";
import { isSameFile, listFolder, readBytes } from "../../system/files.ts";
import { readText } from "../../system/text_files.ts";
import { cleanAssembly } from "../bytes.ts";
import type { Processor } from "../processors.ts";
import { aggregate, type FunctionRecord, parseRecord, recordsInAssembly } from "../records.ts";

export interface RecordFolder {
  records: FunctionRecord[];
  /** The aggregate. */
  figures: Record<string, number>;
  warnings: string[];
}

/** Merges the `.json` and `.s` files of a folder. `except` names files that may lie there but are no callees. */
export function readRecordFolder(
  folder: string,
  { processor, except }: { processor: Processor; except: readonly string[] },
): RecordFolder {
  const files = listFolder(folder).filter((name) => !name.startsWith(".") && /\.(json|s)$/i.test(name))
    .map((name) => `${folder.replace(/\/$/, "")}/${name}`)
    .filter((file) => !except.some((other) => isSameFile(file, other)));
  const records: FunctionRecord[] = [];
  const warnings: string[] = [];
  const bare: { file: string; name: string }[] = [];
  for (const file of files) {
    if (/\.json$/i.test(file)) {
      const record = parseRecord(readText(file), file);
      if (record) records.push(record);
      else warnings.push(`${file} has no key of a function's record, such as vgpr_count, and is left out.`);
    } else {
      const source = cleanAssembly(readBytes(file), { reuse: true });
      const found = recordsInAssembly(source, { file, processor });
      if (found.records.length === 0) bare.push({ file, name: found.name });
      for (const record of found.records) records.push(record);
    }
  }
  // The extract step strips the metadata from the assembly, and keeps its figures in a record.
  const named = new Set(records.map(({ name }) => name));
  const unknown = bare.find(({ name }) => !named.has(name));
  if (unknown) {
    const cause = "there is no kernel metadata and no record to tell what this function needs";
    throw inputError(unknown, cause, "Compile it with its wrapper kernel, or move it out of the folder");
  }
  if (records.length === 0) {
    throw inputError(
      { file: folder },
      "the folder has no function's record (.json) or assembly (.s)",
      "Check the path",
    );
  }
  return { records, figures: aggregate(records, processor), warnings };
}
