import { basename, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { quoted } from "../core/text.ts";
import { splitWords } from "../core/words.ts";
import { statOf } from "./files.ts";
import { carriesProgram, dispatchedScript } from "./invocation.ts";

function isExecutable(path: string): boolean {
  const info = statOf(path);
  return info !== undefined && info.isFile && ((info.mode ?? 0o111) & 0o111) !== 0;
}

/** The absolute path of a program, found as a shell would find it. */
export function findProgram(name: string): string | undefined {
  const folders = name.includes("/") ? ["."] : (Deno.env.get("PATH") ?? "").split(":").filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find((path) => {
    try {
      return isExecutable(path);
    } catch {
      // A folder on the PATH that we may not enter holds nothing for us.
      return false;
    }
  });
}

/** As {@link findProgram}, but a missing program is an error. `role` names it, as in "the bench". */
export function requireProgram(name: string, role: string): string {
  const path = findProgram(name);
  if (path) return path;
  const info = statOf(name);
  const cause = info?.isDirectory
    ? "it is a folder. Name the program in it"
    : info
    ? "it is not executable, or not on the PATH. Give its path, after `chmod +x`"
    : name.includes("/")
    ? "no such file. Check the path"
    : "it is not on the PATH. Install it, or give its path";
  throw new UserError(`Cannot run ${role} ${quoted(name)}: ${cause}.`);
}

/** Whether we are a binary made by `deno compile`, which cannot run other scripts. */
export function isCompiled(): boolean {
  return Deno.build.standalone ?? basename(Deno.execPath()) !== "deno";
}

/** The arguments that run a TypeScript file or URL with all permissions. */
export function scriptCommand(script: string): string[] {
  const deno = isCompiled() ? findProgram("deno") : Deno.execPath();
  if (deno) return [deno, "run", "--allow-all", "--quiet", "--no-config", script];
  throw new UserError(
    `Cannot run ${script}: a .ts file needs \`deno\` on the PATH. Install Deno, or use a compiled program.`,
  );
}

function mainCommand(): string[] {
  return isCompiled() ? [Deno.execPath()] : scriptCommand(Deno.mainModule);
}

/** The arguments that start this very script again, from a checkout, a URL, a binary or `wavekit`. */
export function selfCommand(): string[] {
  const script = dispatchedScript();
  return script === undefined ? mainCommand() : [...mainCommand(), script];
}

/** Under `wavekit`, the arguments that stand in for a program of its own where the PATH has no such program. */
export function ownProgram(name: string): string[] | undefined {
  if (!carriesProgram(name) || findProgram(name)) return undefined;
  return name === "wavekit" ? mainCommand() : [...mainCommand(), name];
}

/**
 * Turns what a user typed into arguments with an absolute program: a path (blanks and all), a name on the PATH, a `.ts`
 * script or its URL, or any of these followed by arguments.
 */
export function resolveCommand(text: string, role: string): string[] {
  const [program, ...args] = statOf(text) ? [text] : splitWords(text);
  if (program === undefined) throw new UserError(`Cannot run ${role}: its command is empty.`);
  if (/^(https?|file|jsr):/.test(program)) return [...scriptCommand(program), ...args];
  const isFile = statOf(program)?.isFile;
  if (isFile && program.endsWith(".ts")) return [...scriptCommand(resolve(program)), ...args];
  if (isFile && isExecutable(program)) return [resolve(program), ...args];
  return [...ownProgram(program) ?? [requireProgram(program, role)], ...args];
}

/** A shell that reads no start-up file and passes the environment on whole. dash would drop exported functions. */
export function plainShell(): string[] {
  return isExecutable("/bin/bash") ? ["/bin/bash", "--posix"] : ["/bin/sh"];
}
