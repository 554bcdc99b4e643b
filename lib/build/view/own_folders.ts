// Some tools keep compiled code outside the project, and tell by a source's path and date whether it is still good. In
// a view all sides have one path, so each would get what another has compiled.
import { join } from "node:path";
import type { Invocation } from "../../core/confinement.ts";
import { removeIfPresent } from "../../system/files.ts";
import { namesIn } from "../../system/peek.ts";
import { liesIn, type View } from "./view.ts";

/** Holds a side's own caches. It lasts as long as the side's build. */
export function cachesOf(folder: string): string {
  return join(folder, "caches");
}

/** PyTorch waits for ever for the lock of a compiler that was killed. Call this while nothing runs on the side. */
export function unlockCaches(folder: string): void {
  const extensions = join(cachesOf(folder), "torch");
  for (const name of namesIn(extensions)) removeIfPresent(join(extensions, name, "lock"));
}

/** Gives those tools a folder of the side's own. */
export function withOwnFolders({ tree, caches }: View, invocation: Invocation): Invocation {
  if (caches === undefined) return invocation;
  const { env } = invocation;
  const isShared = (name: string): boolean => {
    const value = env[name] ?? Deno.env.get(name) ?? "";
    return value.startsWith("/") && !liesIn(tree, value);
  };
  const ifShared = { CARGO_TARGET_DIR: join(tree, "target"), PYTHONPYCACHEPREFIX: join(caches, "python") };
  const own = Object.fromEntries(Object.entries(ifShared).filter(([name]) => isShared(name)));
  return { ...invocation, env: { ...env, ...own, TORCH_EXTENSIONS_DIR: join(caches, "torch") } };
}
