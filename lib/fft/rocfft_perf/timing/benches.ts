import { basename, resolve } from "node:path";
import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { statOf } from "../../../system/files.ts";
import { resolveCommand } from "../../../system/programs.ts";

/** A bench with its libraries. It fills one output for each library, or one if it has none. */
export interface Bench {
  argv: readonly string[];
  libraries: readonly string[];
  env?: Readonly<Record<string, string>>;
  outputs: readonly { side: string; folder: string }[];
}

function resolveLibrary(library: string): string {
  if (statOf(library)?.isFile) return Deno.realPathSync(library);
  // A bare name such as libcufft.so.12 is the loader's to find.
  if (/^lib[^/]+\.so(\.\d+)*$/.test(library)) return library;
  throw new UserError(`--lib ${library}: no such file. Check the path.`);
}

/** What is timed, and where its results go. */
export interface BenchSettings {
  commands: readonly string[];
  libraries: readonly string[];
  outs: readonly string[];
  sequence?: number;
}

function checkCommand(argv: readonly string[], { libraries, sequence }: BenchSettings): void {
  const [program = ""] = argv;
  if (/^dyna[-_]/.test(basename(program)) && libraries.length === 0) {
    throw new UserError(`${program} loads the libraries that it times. Name them with --lib.`);
  }
  // It runs its trials in two halves, each with a table of that size, but in this order it indexes by the whole count.
  const isDynaRocfft = argv.some((word) => basename(word).startsWith("dyna-rocfft-bench"));
  if (isDynaRocfft && sequence === 2 && libraries.length > 1) {
    throw new UserError(
      "--sequence 2 makes dyna-rocfft-bench run past the end of its table of trials, so it would crash or give the " +
        "wrong times. Use --sequence 0 or 1.",
    );
  }
}

/** One directory for each bench and library. */
function chooseFolders({ commands, libraries, outs }: BenchSettings): readonly string[] {
  const count = commands.length * Math.max(1, libraries.length);
  if (outs.length === 0) return Array.from({ length: count }, (_, i) => `out${i}`);
  if (outs.length !== count) {
    const benchCount = plural(commands.length, "bench", "benches");
    const libraryCount = plural(libraries.length, "library", "libraries");
    const needed = `${benchCount} and ${libraryCount} fill ${plural(count, "output")}`;
    throw new UserError(`-o is given ${plural(outs.length, "time")}, but ${needed}. Give one -o for each.`);
  }
  if (outs.includes("")) throw new UserError("-o is empty. Name a directory.");
  return outs;
}

/** Names each side after its directory, with a number where that does not tell them apart. */
function nameSides(folders: readonly string[]): Bench["outputs"] {
  const places = new Set<string>();
  for (const folder of folders) {
    const place = statOf(folder) ? Deno.realPathSync(folder) : resolve(folder);
    if (places.has(place)) throw new UserError(`-o ${folder} is given twice. Give each side its own directory.`);
    places.add(place);
  }
  const nameOf = (folder: string): string => basename(resolve(folder));
  const areUnique = new Set(folders.map(nameOf)).size === folders.length;
  return folders.map((folder, i) => ({ folder, side: areUnique ? nameOf(folder) : `${nameOf(folder)}-${i}` }));
}

/** Checks the benches, libraries and outputs, and says which goes with which. */
export function arrangeBenches(given: BenchSettings): Bench[] {
  const libraries = given.libraries.map(resolveLibrary);
  if (given.commands.length === 0) {
    throw new UserError("No bench is named. Give one with -w, or see the problems with --list.");
  }
  const commands = given.commands.map((bench) => resolveCommand(bench, "the bench"));
  for (const argv of commands) checkCommand(argv, given);
  const outputs = nameSides(chooseFolders(given));
  const each = Math.max(1, libraries.length);
  return commands.map((argv, i) => ({ argv, libraries, outputs: outputs.slice(i * each, (i + 1) * each) }));
}
