import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "../../lib/system/programs.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const fixture = (...parts) => join(ROOT, "fixtures", ...parts);
export const scriptPath = (name) => join(ROOT, "scripts", `${name}.ts`);

/**
 * Registers a test that gets a scratch folder. With `needs`, a list of programs or absolute paths, it is skipped where
 * one is absent, and its name says so.
 */
export function test(name, body, { needs = [], skip = false } = {}) {
  const exists = (path) => {
    try {
      return Boolean(Deno.statSync(path));
    } catch {
      return false;
    }
  };
  const absent = needs.filter((need) => need.startsWith("/") ? !exists(need) : !findProgram(need));
  Deno.test({
    name: absent.length ? `${name} (skipped: needs ${absent.join(", ")})` : name,
    ignore: skip || absent.length > 0,
    sanitizeOps: false,
    sanitizeResources: false,
    async fn() {
      const folder = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "wavekit-test-" }));
      try {
        await body(folder);
      } finally {
        Deno.removeSync(folder, { recursive: true });
      }
    },
  });
}

/** Starts any program. `done` resolves to `{ code, signal, stdout, stderr }`. */
export function start([program, ...args], { cwd, env, clearEnv, stdin } = {}) {
  const child = new Deno.Command(program, {
    args: args.map(String),
    cwd,
    clearEnv,
    env: { NO_COLOR: "1", ...env },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const text = (bytes) => new TextDecoder().decode(bytes);
  const done = child.output().then(({ code, signal, stdout, stderr }) => ({
    code,
    signal,
    stdout: text(stdout),
    stderr: text(stderr),
  }));
  return { child, done };
}

export const run = (argv, options) => start(argv, options).done;

/** The command that runs a script with just the permissions of its shebang. */
export function scriptArgv(name) {
  const shebang = Deno.readTextFileSync(scriptPath(name)).split("\n", 1)[0];
  return [Deno.execPath(), ...shebang.replace("#!/usr/bin/env -S deno ", "").split(" "), scriptPath(name)];
}

// Test files share one environment, and a variable that another one sets would make a script's builds stale.
const FIRST_ENV = Deno.env.toObject();

export const startScript = (name, args, options) =>
  start([...scriptArgv(name), ...args], { ...options, clearEnv: true, env: { ...FIRST_ENV, ...options?.env } });
export const runScript = (name, args, options) => startScript(name, args, options).done;

/** Writes files from `{ "relative/path": content }`. Content that starts with `#!` is made executable. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    Deno.mkdirSync(join(path, ".."), { recursive: true });
    Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
    if (typeof content === "string" && content.startsWith("#!")) Deno.chmodSync(path, 0o755);
  }
}

export const read = (...parts) => Deno.readTextFileSync(join(...parts));

/** Polls until `condition` gives something true; an error that it throws counts as false. */
export async function waitFor(condition, timeoutMs = 60_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end;) {
    const value = await Promise.resolve().then(condition).catch(() => undefined);
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`still waiting for ${condition}`);
}

/** A zombie is dead for our purposes: in a container nothing may reap it. */
export function isAlive(pid) {
  try {
    return !/\) [ZX] /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

/** The same text as Windows programs save it, by the name of the form. */
export function savedForms(text) {
  const crlf = text.replaceAll("\n", "\r\n");
  const utf8 = (value) => new TextEncoder().encode(value);
  const utf16 = (littleEndian) => {
    const view = new DataView(new ArrayBuffer(2 * crlf.length + 2));
    ("\ufeff" + crlf).split("").forEach((char, i) => view.setUint16(2 * i, char.charCodeAt(0), littleEndian));
    return new Uint8Array(view.buffer);
  };
  return {
    "BOM": utf8("\ufeff" + text),
    "CRLF": utf8(crlf),
    "UTF-16 LE": utf16(true),
    "UTF-16 BE": utf16(false),
    "no final newline": utf8(text.trimEnd()),
  };
}
