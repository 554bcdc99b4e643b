import { resolve } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import type { Confine, Confined, Invocation } from "../../core/confinement.ts";
import { UserError } from "../../core/errors.ts";
import { infoOf } from "../../system/peek.ts";
import { findProgram } from "../../system/programs.ts";
import { writeLauncher } from "./launcher.ts";
import { findLeak, findReach, findWayOut, pathsNamedIn, type Reach } from "./leaks.ts";
import { findNeighbour } from "./neighbours.ts";
import { withOwnFolders } from "./own_folders.ts";
import { findSharedCode, withOwnLibraries } from "./shared_code.ts";
import { leadsToLiveCode, liesIn, locate, type Naming, replacePaths, type View } from "./view.ts";

const NOT_TURNED = ["_", "HOME", "PWD", "OLDPWD", "TMPDIR"];

/** Rewrites the paths in the commands and variables, the inherited ones too. */
function turn(view: View, { commands, env, cwd }: Invocation, isBuild: boolean): Invocation {
  const mayBeMade = isBuild || commands.length > 1;
  const turnText = (text: string, by: Naming["by"]): string =>
    replacePaths(text, view.live, (path) => view.place(path, { by, mayBeMade }));

  function turnCommand([program = "", ...args]: Command): Command {
    const onOwnPath = (env.PATH ?? "").split(":").filter(Boolean).map((folder) => resolve(cwd, folder, program));
    const found = program.includes("/") ? undefined : onOwnPath.find(infoOf) ?? findProgram(program);
    const isOfProject = found !== undefined && locate(view.live, found) !== undefined;
    return [isOfProject ? found : program, ...args].map((given) => {
      const word = findNeighbour(view, given, { cwd, isBuild }) ?? given;
      // A whole word is one path, blanks and all.
      const whole = word.startsWith("/") && infoOf(word) ? locate(view.live, word) : undefined;
      const placed = whole === undefined ? undefined : view.place(whole, { by: "word", mayBeMade });
      return placed === undefined ? turnText(word, "word") : placed + (word.endsWith("/") ? "/" : "");
    });
  }

  const variables = Object.entries({ ...Deno.env.toObject(), ...env }).flatMap(([name, value]) => {
    const turned = NOT_TURNED.includes(name) || name.startsWith("GIT_") ? value : turnText(value, "text");
    return turned !== value || name in env ? [[name, turned]] : [];
  });
  return withOwnFolders(view, { commands: commands.map(turnCommand), env: Object.fromEntries(variables), cwd });
}

/** Tells the view of the paths that scripts and installs name, so that it can supply what the side lacks. */
function mention(view: View, { files, installs }: Reach): void {
  const named = files.flatMap((file) => pathsNamedIn(file, view.live));
  const paths = distinct([...named, ...installs.map((path) => locate(view.live, path))]);
  for (const path of paths) view.place(path, { by: "text", mayBeMade: true });
}

function describeRefusal({ otherRemedy }: View, leak: string, wayOut: string | undefined): string {
  const cause = wayOut
    ? `what ${wayOut} starts is outside any mount namespace`
    : "this machine forbids mount namespaces";
  return `${leak}, and ${cause}. Use a relative path there${otherRemedy ? `, or ${otherRemedy}` : ""}`;
}

function canStart([program = "", ...args]: readonly string[], cwd: string): boolean {
  return new Deno.Command(program, { args: [...args, "true"], cwd, stdout: "null", stderr: "null" }).outputSync()
    .success;
}

function confine(view: View, given: Invocation, { hook, isBuild }: { hook: string; isBuild: boolean }): Confined {
  const refuse = (cause: string): Error => new UserError(`Cannot keep a side to its own code: ${cause}.`);
  const placed = turn(view, given, isBuild);
  const firstReach = findReach(view, placed);
  const turned = withOwnLibraries(view, placed, firstReach);
  const reach = turned === placed ? firstReach : findReach(view, turned);
  mention(view, reach);
  view.willRun?.(reach.files, turned.commands.map((command) => command.join(" ")).join("\n"));
  const shared = isBuild ? undefined : findSharedCode(view, turned, reach);
  if (shared) throw refuse(shared);

  const isOwn = (path: string): boolean => leadsToLiveCode(view, path);
  const leak = findLeak(view, turned, reach);
  const wayOut = findWayOut(reach);
  const refusal = leak && describeRefusal(view, leak, wayOut);
  if (refusal && wayOut) throw refuse(refusal);
  // A build that ran `pip install -e .` has pointed an environment at its own tree.
  const rivals = reach.installs.flatMap((path) => view.rivalOf?.(path) ?? []).filter(({ canCover }) => canCover);
  const launcher = writeLauncher(view, {
    covered: distinct(rivals.map(({ root }) => root)).filter((root) => infoOf(root)),
    shared: reach.installs.filter((path) => liesIn(view.live, path) && !isOwn(path) && !view.rivalOf?.(path)),
    refusal: refusal && refuse(refusal).message,
    leavesNamespace: wayOut !== undefined,
    // In the namespace of a plain user, sudo cannot work.
    triesNamespace: !/\bsudo\s/.test(Deno.uid() === 0 ? "" : reach.shell) &&
      (!view.isPartial || leak !== undefined || reach.installs.some(isOwn)),
    hook,
  });
  if (refusal && !canStart(launcher, view.tree)) throw refuse(refusal);
  return { ...turned, launcher, records: view.records };
}

function loaderPathOf({ env: { LD_LIBRARY_PATH } }: Confined): Confined["env"] {
  return LD_LIBRARY_PATH === undefined ? {} : { LD_LIBRARY_PATH };
}

/** Gives the function that confines a view's builds, or its benchmarks. */
export async function openView(view: View, purpose: "build" | "benchmark"): Promise<Confine> {
  const { PYTHON_HOOK } = await import("./python_hook.ts");
  // A sweep has thousands of commands that differ only in their numbers.
  const known = new Map<string, Confined>();
  return (given) => {
    const key = JSON.stringify(
      given,
      (_, value) => typeof value === "string" && /^[\w-]*=?[\d.]+$/.test(value) ? 0 : value,
    );
    const first = known.get(key);
    if (first) {
      const { commands, env } = turn(view, given, purpose === "build");
      return { ...first, commands, env: { ...env, ...loaderPathOf(first) } };
    }
    const confined = confine(view, given, { hook: PYTHON_HOOK, isBuild: purpose === "build" });
    known.set(key, confined);
    return confined;
  };
}
