import { dirname, join, relative } from "node:path";
import { processFailure } from "../core/process_result.ts";
import { joinWords } from "../core/words.ts";
import { attempt } from "../system/file_errors.ts";
import { makeFolder, statOf } from "../system/files.ts";
import { runProcess } from "../system/process.ts";
import { interruptSignal } from "../system/signals.ts";
import { writeAllSync } from "../system/terminal.ts";
import { fillCommand } from "./command_text.ts";
import { staysInside } from "./glob.ts";
import { withSuffix } from "./names.ts";
import { type Project, statePath } from "./project.ts";
import { placeCopy, replaceWith } from "./tree.ts";

export interface BuildFailure {
  /** A phrase, such as "`make x` failed: exit status 2". */
  detail: string;
  /** The exit status to pass on. */
  code: number;
}

export interface BuildPlace {
  /** The folder to build in. */
  tree: string;
  /** Words that go before each command. */
  prefix: readonly string[];
  log: string;
  onOutput(text: string, stream: "stdout" | "stderr"): void;
}

/** Failures that a private copy may have caused. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/Read-only file system/, ". If the build writes to a large file, name that file with --copy or --exclude"],
  [/\.\.\/.*No such file|No rule to make target .\.\.\//, ". If it needs files outside the project, give --in-place"],
];

async function runSteps(project: Project, name: string, place: BuildPlace): Promise<BuildFailure | undefined> {
  const { tree, prefix, log, onOutput } = place;
  const { steps, artifact } = project.settings;
  const file = attempt("write", log, () => Deno.openSync(log, { write: true, create: true, truncate: true }));
  const decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  // In a copy, `git rev-parse --show-toplevel` would lead a Makefile back to the user's kernels.
  const env = { PWD: tree, ...(tree === project.root ? {} : { GIT_CEILING_DIRECTORIES: dirname(tree) }) };
  try {
    for (const step of steps) {
      const argv = fillCommand(step, name, withSuffix(artifact, name));
      const result = await runProcess([...prefix, "env", "--", ...argv], {
        cwd: tree,
        env,
        signal: interruptSignal(),
        onOutput(chunk, stream): void {
          attempt("write", log, () => writeAllSync(file, chunk));
          onOutput(decoders[stream].decode(chunk, { stream: true }), stream);
        },
      });
      if (result.code === 0) continue;
      const hint = tree === project.root ? "" : HINTS.find(([sign]) => sign.test(result.stderr))?.[1] ?? "";
      const why = processFailure(result)!.detail!;
      return { detail: `\`${joinWords(argv)}\` failed with ${why.replace(/\.$/, "")}${hint}`, code: result.code };
    }
    return undefined;
  } finally {
    file.close();
  }
}

/** Runs the build commands and checks the artifact. The caller has removed any artifact of other sources. */
export async function runBuild(project: Project, name: string, place: BuildPlace): Promise<BuildFailure | undefined> {
  const failure = await runSteps(project, name, place);
  if (failure) return failure;
  const artifact = withSuffix(project.settings.artifact, name);
  const path = join(place.tree, artifact);
  const info = statOf(path);
  const fault = !info
    ? `made no ${artifact}. Name what it makes with --artifact`
    : !info.isFile || info.size === 0
    ? `left ${artifact} ${info.isFile ? "empty" : "a folder"}. Check the build command`
    : place.tree !== project.root && !staysInside(relative(Deno.realPathSync(place.tree), Deno.realPathSync(path)))
    ? `left ${artifact} a link out of the private copy. Try --in-place`
    : undefined;
  return fault === undefined ? undefined : { detail: `the build ${fault}`, code: 1 };
}

/**
 * Puts a finished artifact where the user expects the variant's binary, in one step. The caller holds the project's
 * lock.
 */
export function publish(project: Project, name: string, artifact: string): void {
  const path = join(project.root, withSuffix(project.settings.binary, name));
  const folder = dirname(path);
  makeFolder(folder);
  // A kill should leave nothing in the user's folder, but a rename cannot cross file systems.
  const near = statOf(folder)?.dev === statOf(statePath(project))?.dev ? statePath(project) : folder;
  replaceWith(path, join(near, ".wavekit-binary.tmp"), (temporary) => placeCopy(artifact, temporary));
}
