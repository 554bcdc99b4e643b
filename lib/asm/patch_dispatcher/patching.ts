// All that the plain four-argument call loads. Start-up is most of its time on a small file, so import little.
import { UserError } from "../../core/errors.ts";
import { fileError } from "../../system/file_errors.ts";
import { inputName, isSameFile, readBytes, statOf, writeAllSync, writeAtomic } from "../../system/files.ts";
import { typable } from "../../system/invocation.ts";
import { note, print, warn } from "../../system/terminal.ts";
import { readText } from "../../system/text_files.ts";
import { cleanAssembly } from "../bytes.ts";
import { editedPieces, editsOf } from "../edits.ts";
import { type Plan, planPatch, warningsOf } from "../plan.ts";
import { processorOf } from "../processors.ts";
import type { FunctionRecord } from "../records.ts";
import { checkResources, parseFigures } from "../resources.ts";
import type { RecordFolder } from "./record_folder.ts";

export interface PatchInputs {
  input: string;
  /** The aggregate file, or a folder of records. */
  callees: string;
  target: string;
  skipLeaves: boolean;
  /** Every file that the call will write. */
  outputs: readonly string[];
}

/** A patch that is worked out, and not yet written. */
export interface Prepared {
  input: string;
  plan: Plan;
  /** The callees' figures as they were given. */
  figures: Readonly<Record<string, unknown>>;
  /** Present if the callees came from a folder. */
  records: FunctionRecord[] | undefined;
  warnings: string[];
}

/** Reads the inputs and refuses what cannot be patched. It writes and prints nothing. */
export async function prepare({ input, callees, target, skipLeaves, outputs }: PatchInputs): Promise<Prepared> {
  const processor = processorOf(target);
  const calleesFile = inputName(callees);
  if (input === "-" && callees === "-") throw new UserError("Only one input can be stdin. Name a file for the other.");
  const clash = outputs.find((path) => isSameFile(path, callees));
  if (clash) throw new UserError(`Writing ${clash} would overwrite the callees' figures. Choose another name.`);
  let folder: RecordFolder | undefined;
  if (callees !== "-" && statOf(callees)?.isDirectory) {
    const { readRecordFolder } = await import("./record_folder.ts");
    folder = readRecordFolder(callees, { processor, except: [input, ...outputs] });
  }
  const figures = folder?.figures ?? parseFigures(readText(callees), calleesFile);
  const resources = checkResources(figures, processor, calleesFile);
  const source = cleanAssembly(readBytes(input), { reuse: true });
  const plan = planPatch(source, resources, { processor, file: inputName(input), calleesFile, skipLeaves });
  const warnings = [...folder?.warnings ?? [], ...warningsOf(plan)];
  return { input, plan, figures, records: folder?.records, warnings };
}

const IN_PYTHON = new Map<unknown, string>([[null, "None"], [true, "True"], [false, "False"]]);

function summaryOf({ plan: { callees, shared }, figures }: Prepared): string {
  // Where accum_offset is not needed it may be anything. The original prints it as Python does.
  const given = figures.accum_offset === undefined ? callees.accum_offset : figures.accum_offset;
  const offset = IN_PYTHON.get(given) ?? given;
  return `Max resources: VGPR=${callees.vgpr_count}, AGPR=${callees.agpr_count}, SGPR=${callees.sgpr_count}, ` +
    `scratch=${callees.private_segment_fixed_size}, accum_offset=${offset}, next_free_vgpr=${shared.vgprs}`;
}

function writeStdout(pieces: Iterable<Uint8Array>): void {
  try {
    for (const piece of pieces) writeAllSync(Deno.stdout, piece);
  } catch (error) {
    if (!(error instanceof Deno.errors.BrokenPipe)) throw fileError(error, "write", "stdout");
  }
}

/** Writes the patched assembly, and tells of it through `say`. */
export function writePatched(prepared: Prepared, output: string, say: (line: string) => void): void {
  const { plan, input } = prepared;
  const pieces = editedPieces(plan.listing.source, editsOf(plan));
  if (output === "-") writeStdout(pieces);
  // A separate output can be made again, so only the sole copy is worth a wait for the disk.
  else writeAtomic(output, pieces, { durable: isSameFile(input, output) });
  say(summaryOf(prepared));
  say(`Patched: ${output === "-" ? "stdout" : output}`);
}

/** The call without flags: `IN OUT CALLEES TARGET`. */
export async function patchPlainly(args: readonly string[]): Promise<number> {
  if (args.length !== 4) {
    print(`Usage: ${typable("patch_dispatcher")} IN.s OUT.s MAX.json TARGET (--help lists the flags)`);
    return 1;
  }
  const [input, output, callees, target] = args as [string, string, string, string];
  const prepared = await prepare({ input, callees, target, skipLeaves: false, outputs: [output] });
  writePatched(prepared, output, output === "-" ? note : print);
  prepared.warnings.forEach(warn);
  return 0;
}
