import { existsSync } from "node:fs";
import { join } from "node:path";

const PROGRAMS = ["git", "sh", "env", "setsid", "flock", "cat", "sleep", "wc", "uname", "sed", "basename"];

/**
 * What to put before a command so that it sees no compiler and none of their variables. The name of a build's folder,
 * which the journals hold, has a hash of those. `bin` is a folder to make.
 */
export function withoutCompilers(bin) {
  const folders = Deno.env.get("PATH").split(":");
  Deno.mkdirSync(bin);
  for (const name of PROGRAMS) {
    const path = folders.map((folder) => join(folder, name)).find(existsSync);
    if (path) Deno.symlinkSync(path, join(bin, name));
  }
  const others = Object.keys(Deno.env.toObject()).filter((name) => !/^(HOME$|DENO_|NPM_|XDG_)/i.test(name));
  return ["env", ...others.filter((name) => name !== "NO_COLOR").flatMap((name) => ["-u", name]), `PATH=${bin}`];
}
