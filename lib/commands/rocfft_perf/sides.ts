import { basename, resolve } from "node:path";
import { UserError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { statOf } from "../../system/files.ts";
import { resolveCommand } from "../../system/programs.ts";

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

/** Checks the benches, libraries and outputs, and says which goes with which. */
export function arrangeBenches(
  given: { benches: readonly string[]; libraries: readonly string[]; outs: readonly string[] },
): Bench[] {
  const { benches } = given;
  const libraries = given.libraries.map(resolveLibrary);
  if (benches.length === 0) {
    throw new UserError("No bench is named. Give one with -w, or see the problems with --list.");
  }
  const commands = benches.map((bench) => resolveCommand(bench, "the bench"));
  const needsLibrary = commands.find(([program]) => /^dyna[-_]/.test(basename(program!)));
  if (needsLibrary && libraries.length === 0) {
    throw new UserError(`${needsLibrary[0]} loads the libraries that it times. Name them with --lib.`);
  }

  const each = Math.max(1, libraries.length);
  const count = benches.length * each;
  const folders = given.outs.length > 0 ? given.outs : Array.from({ length: count }, (_, i) => `out${i}`);
  if (folders.length !== count) {
    const sides = `${plural(benches.length, "bench", "benches")} and ${
      plural(libraries.length, "library", "libraries")
    }`;
    throw new UserError(
      `-o is given ${plural(folders.length, "time")}, but ${sides} fill ${
        plural(count, "output")
      }. Give one -o for each.`,
    );
  }
  if (folders.includes("")) throw new UserError("-o is empty. Name a directory.");
  const paths = folders.map((folder) => resolve(folder));
  const places = paths.map((path) => statOf(path) ? Deno.realPathSync(path) : path);
  const twice = folders.find((_, i) => places.indexOf(places[i]!) < i);
  if (twice !== undefined) throw new UserError(`-o ${twice} is given twice. Give each side its own directory.`);
  const names = paths.map((path) => basename(path));
  const unique = new Set(names).size === count;
  const outputs = folders.map((folder, i) => ({ folder, side: unique ? names[i]! : `${names[i]}-${i}` }));
  return commands.map((argv, i) => ({ argv, libraries, outputs: outputs.slice(i * each, (i + 1) * each) }));
}
