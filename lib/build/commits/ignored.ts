// What git ignores in a checkout is partly the user's input, such as a `config.mk`, which every side must get. The rest
// was made from the checkout's code, and each side must make its own.
import { basename, dirname, join } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import { splitLines } from "../../core/text.ts";
import { ifAllowed, infoOf, namesIn, textOf } from "../../system/peek.ts";
import { isCode, isCompiled, isIntermediate, isLitter, isLog, isRecipe, isSource } from "../file_kinds.ts";
import { isConfigured, isEnvironment } from "../project/survey.ts";
import { liesIn } from "../view/view.ts";
import { askGit, splitAtZero } from "./repository.ts";
import { type Code, mentions, writes } from "./writers.ts";

/** In rising order of what lending it would risk. */
const KINDS = ["data", "large data", "script", "environment", "built"] as const;
export type Kind = typeof KINDS[number];

export const LARGE_BYTES = 4 * 2 ** 20;
const MOST_LOOKED_AT = 500;
export const BUILD_FOLDER = /(^|\/)(_?build[^/]*|cmake-build[^/]*|out|dist|target|bin)(\/|$)/;
/** Results that another commit's code has stored would pass for this side's. */
export const STORED_RESULTS = /cache|tun(e|ing)|^\.(triton|nv|kernel_swap)$|-results$/i;
const MOST_FILES = 5000;
const NAMES_A_CALL = 500;
/** Build tools read these though no file names them. */
const READ_UNNAMED = /^(CMakeUserPresets\.json|\.cargo|setup\.cfg|.*\.bazelrc|\.bazelrc\..*)$/;
const TEMPLATE_MARK = /[._-](def|default|example|sample|template|dist)\b/;
const GENERATED_MARK = /^\W.*(generated|do not edit)/im;
/** A build goes on in silence without a file that it reads so. */
const IF_PRESENT = /^\s*[-s]include|wildcard|__has_include|OPTIONAL|EXISTS/;

function kindOfFile(path: string, { mode }: Deno.FileInfo): Kind {
  if (ifAllowed(() => isCompiled(path))) return "built";
  const mayBeRun = !basename(path).includes(".") && (((mode ?? 0) & 0o100) !== 0 || textOf(path).startsWith("#!"));
  return isCode(path) || mayBeRun ? "script" : "data";
}

/** Of a large folder, only a sample is looked at. */
export function kindOf(top: string): Kind {
  const paths = [top];
  let rank = 0;
  let bytes = 0;
  for (const [seen, path] of paths.entries()) {
    if (seen > MOST_LOOKED_AT) bytes = Infinity;
    if (seen > MOST_LOOKED_AT) break;
    const info = infoOf(path);
    if (info?.isDirectory && isEnvironment(path)) return "environment";
    if (info?.isDirectory && isConfigured(path)) return "built";
    if (info?.isDirectory) {
      const names = namesIn(path).filter((name) => name !== "__pycache__" && name !== ".git");
      paths.push(...names.slice(0, MOST_LOOKED_AT).map((name) => join(path, name)));
    } else if (info?.isFile) {
      rank = Math.max(rank, KINDS.indexOf(kindOfFile(path, info)));
      bytes += info.size;
    }
  }
  return rank === 0 && bytes >= LARGE_BYTES ? "large data" : KINDS[rank] ?? "built";
}

/** Whether a name is that of a build folder, a cache or a log. */
export function isByproduct(path: string): boolean {
  return [STORED_RESULTS, BUILD_FOLDER].some((form) => form.test(basename(path))) || isLog(path) || isLitter(path);
}

/** The files at a path of the checkout. A folder that has too many stands for itself. */
export function filesAt(top: string, path: string): string[] {
  const paths = [path];
  const files: string[] = [];
  for (const next of paths) {
    const info = infoOf(join(top, next));
    const names = info?.isDirectory
      ? namesIn(join(top, next)).filter((name) => !/^(\.git|__pycache__)$/.test(name))
      : [];
    if (info?.isFile || paths.length + names.length > MOST_FILES) files.push(next);
    else paths.push(...names.map((name) => join(next, name)));
  }
  return files;
}

/** What a build in the checkout may read among the ignored files. Paths are from its top. */
export interface IgnoredInputs {
  /** The user's own. */
  given: readonly string[];
  /** Those of them that are edited copies of a template, which a build must not copy anew. */
  edited: readonly string[];
  /** Code that a build or a script has generated. */
  generated: readonly string[];
  /** The checkout's code that names anything ignored. */
  code: readonly Code[];
}

async function findNaming(top: string, names: readonly string[]): Promise<Code[]> {
  const paths: string[] = [];
  for (let start = 0; start < names.length; start += NAMES_A_CALL) {
    const patterns = names.slice(start, start + NAMES_A_CALL).flatMap((name) => ["-e", name]);
    paths.push(...splitAtZero(await askGit(top, "grep", "-lzIF", "--untracked", ...patterns) ?? ""));
  }
  return distinct(paths).filter(isCode).map((path) => ({ path, text: textOf(join(top, path)) }));
}

function isEditedTemplate(file: string): boolean {
  const [folder, name] = [dirname(file), basename(file)];
  const template = namesIn(folder).find((other) => other !== name && other.replace(TEMPLATE_MARK, "") === name);
  return template !== undefined && textOf(join(folder, template)) !== textOf(file);
}

/** Sorts the ignored files for a build by `commands`. No build folder, cache or compiled file is among the result. */
export async function findInputs(
  { top, ignored, cache }: { top: string; ignored: readonly string[]; cache: string },
  commands: readonly Command[],
): Promise<IgnoredInputs> {
  const kinds = new Map(
    ignored.filter((path) => !liesIn(join(top, path), cache) && (isCode(path) || !isByproduct(path)))
      .map((path) => [path, kindOf(join(top, path))]),
  );
  const nameOf = (path: string): string => basename(path, ".py");
  const candidates = [...kinds.keys()].filter((path) => /data|script/.test(kinds.get(path) ?? ""));
  const commandLine = { path: "", text: commands.map((command) => command.join(" ")).join("\n") };
  const code = [commandLine, ...await findNaming(top, distinct(candidates.map(nameOf)))];
  const steering = code.filter(({ path }) =>
    path === "" || isRecipe(path) || /\.sh$|(^|\/)(setup|build)\.\w+$/.test(path)
  );
  const linesOf = (files: readonly Code[], form: RegExp): Code => ({
    path: "",
    text: files.flatMap(({ text }) => text.match(form) ?? []).join("\n"),
  });
  const includes = linesOf(code, /^.*\binc(lude|bin)\b.*/gm);
  const everything = linesOf(code, /.+/gs);
  const cleaning = linesOf(steering, /(\brm|\(RM\)) .*/g);

  function mayBeRead(path: string): boolean {
    const name = basename(path);
    // A pattern such as `*.cu` reads a file without naming it.
    if (isSource(path) || isRecipe(path) || READ_UNNAMED.test(name)) return true;
    const isProduct = isIntermediate(path) || mentions(cleaning, name) || infoOf(join(top, path))?.size === 0;
    if (isProduct || kinds.get(path) === "large data") return false;
    return (path.endsWith(".py") ? [everything] : [...steering, includes]).some((file) => mentions(file, nameOf(path)));
  }

  function isGenerated(path: string): boolean {
    const file = join(top, path);
    const hasMark = isCode(path) && GENERATED_MARK.test(textOf(file).slice(0, 500));
    if (hasMark || (isCode(path) && infoOf(`${file}.in`))) return true;
    return mentions(everything, basename(path)) && code.some((other) => writes(other, basename(path)));
  }

  const inputs = { given: [] as string[], edited: [] as string[], generated: [] as string[], code };
  for (const path of candidates.filter(mayBeRead)) {
    const files = filesAt(top, path);
    if (files.some((file) => !infoOf(join(top, file))?.isFile)) continue;
    const isEdited = isEditedTemplate(join(top, path));
    if (isEdited) inputs.edited.push(path);
    if (isEdited || !distinct([path, ...files]).some(isGenerated)) inputs.given.push(...files);
    else inputs.generated.push(...files.filter(isCode));
  }
  return inputs;
}

/** Says which generated file a finished build in `tree` has gone without, though it reads it in the checkout. */
export function findUnmade({ generated, code }: IgnoredInputs, tree: string): string | undefined {
  for (const path of generated.filter((path) => !infoOf(join(tree, path)))) {
    const reader = code.filter((file) => mentions(file, basename(path))).find((file) =>
      splitLines(textOf(join(tree, file.path)))
        .some((text) => IF_PRESENT.test(text) && mentions({ ...file, text }, basename(path)))
    );
    if (!reader) continue;
    return `${reader.path} reads ${path} if it is there. Yours is ignored by git and looks generated, so it is not ` +
      "lent, and the build made none. Let --build make it, or copy it in from outside the checkout";
  }
  return undefined;
}
