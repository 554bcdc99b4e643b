// The script that starts a command in a view. It chooses its way each time, since a cluster's nodes may differ.
import { dirname, join } from "node:path";
import { joinWords } from "../../core/words.ts";
import { makeFolder, statOf, writeAtomic } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { plainShell } from "../../system/programs.ts";
import type { View } from "./view.ts";

export interface LauncherOptions {
  /** Other copies of the project that must show the tree too. */
  covered: readonly string[];
  /** Python installs in the live project that are no side's own. */
  shared: readonly string[];
  /** Why the command must not run without a namespace. */
  refusal?: string;
  triesNamespace: boolean;
  /** Part of the command runs outside the namespace, and needs the hook even where there is one. */
  leavesNamespace: boolean;
  hook: string;
}

function withNamespace(mounts: readonly string[][]): string {
  return `if [ "$1" = --inside ]; then
  shift
  if { ${mounts.map(joinWords).join(" &&\n    ") || "true"}; } 2>/dev/null && cd "$PWD"; then
    # The last process in a namespace waits for its removal, and that must not be the timed one.
    (exec sleep 2147483647 </dev/null >/dev/null 2>&1 &)
    # A plain user needed privileges for the mounts, and the command must not inherit them.
    drop="setpriv --inh-caps -all --ambient-caps -all"
    $drop true 2>/dev/null && exec $drop -- "$@"
    exec "$@"
  fi
else
  for how in -m "-cm --keep-caps"; do
    how="$how --propagation slave"
    unshare $how true 2>/dev/null && exec unshare $how ${joinWords(plainShell())} "$0" --inside "$@"
  done
fi
`;
}

function withHook({ live, tree, folder }: View, { covered, shared }: LauncherOptions): string {
  const lines = (paths: readonly string[]): string => joinWords([paths.join("\n")]);
  return `if [ "$WAVEKIT_TREE" != ${lines([tree])} ]; then
  export WAVEKIT_TREE=${lines([tree])} WAVEKIT_LIVE=${lines([live, ...covered])}
  export WAVEKIT_KEPT=${lines([tree, folder, ...shared])}
  export PYTHONPATH=${lines([join(folder, "python")])}"\${PYTHONPATH:+:$PYTHONPATH}"
fi
`;
}

function writeOnce(path: string, text: string): void {
  if (statOf(path)?.size === new TextEncoder().encode(text).length) return;
  makeFolder(dirname(path));
  writeAtomic(path, text, { durable: false });
}

/** Writes the script, and gives the words that go before a command. */
export function writeLauncher(view: View, options: LauncherOptions): string[] {
  const covers = options.covered.map((root) => ["mount", "-n", "--rbind", view.tree, root]);
  const { triesNamespace, leavesNamespace, refusal } = options;
  const namespace = triesNamespace ? withNamespace([...covers, ...view.mounts()]) : "";
  const hook = withHook(view, options);
  const text = [
    "# Runs a command so that it sees its own side's copy of the project.\n",
    leavesNamespace ? hook + namespace : namespace + hook,
    refusal === undefined ? 'exec "$@"\n' : `printf '%s\\n' ${joinWords([refusal])} >&2\nexit 125\n`,
  ].join("");
  const script = join(view.folder, `enter-${sha256(text).slice(0, 8)}.sh`);
  writeOnce(join(view.folder, "python", "sitecustomize.py"), options.hook);
  writeOnce(script, text);
  return [...plainShell(), script];
}
