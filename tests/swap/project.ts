import { createHash } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { read, run, runScript, startScript, waitFor, writeFiles } from "../support/harness.ts";

export const BUILDS = { needs: ["make", "cc", "flock"] };
export const MODES = [["in a private copy", []], ["in place", ["--in-place"]]];
export const LARGE = 5 * 2 ** 20;

export const kernel = (name, more = "") => `#define NAME "${name}"\n${more}`;

const MAIN = `#include <stdio.h>
#include "kernels/k.cuh"
#include "kernels/other.cuh"
#if __has_include("kernels/extra.cuh")
#include "kernels/extra.cuh"
#endif
#ifndef EXTRA
#define EXTRA ""
#endif
#ifndef STATUS
#define STATUS 0
#endif
int main(void) { puts(NAME EXTRA OTHER); return STATUS; }
`;

// As the original expects: the second goal is the suffix. Like many Makefiles, it forgets main.o's headers.
const makefile = (hook) =>
  `SUFFIX := $(word 2,$(MAKECMDGOALS))
test_gpt2: build/test_gpt2_$(SUFFIX)
build/test_gpt2_$(SUFFIX): main.o util.o
\tmkdir -p build
\tcc -o $@ main.o util.o
main.o: main.c
\t@if [ -x ${hook} ]; then ${hook} $(SUFFIX); fi
\tcc $(CFLAGS) -c main.c
util.o: util.c
\tcc -c util.c
clean:
\trm -f *.o precious
.PHONY: test_gpt2 clean
%:
\t@:
`;

/** Whether we may make a file read-only in a mount namespace, which many containers forbid. */
async function canGuard() {
  const probe = `for how in -m "-cm --keep-caps"; do unshare $how mount -n -o bind,ro "$0" "$0" && exit; done; exit 1`;
  return (await run(["sh", "-c", probe, fileURLToPath(import.meta.url)])).code === 0;
}

/** Registers, with `test`, a test that needs linked data to be read-only. */
export async function guardedTest(test, name, body) {
  const skip = !await canGuard();
  test(skip ? `${name} (skipped: needs mount namespaces)` : name, body, { ...BUILDS, skip });
}

export const exists = (...parts) => {
  try {
    return Boolean(Deno.lstatSync(join(...parts)));
  } catch {
    return false;
  }
};

/** Every file, link and folder under `root` with its mode and content, except what kernel_swap keeps for itself. */
export function snapshot(root, { skip = /^$/, times = false } = {}, folder = "") {
  return Object.fromEntries([...Deno.readDirSync(join(root, folder))].flatMap(({ name }) => {
    const path = join(folder, name);
    const file = join(root, path);
    const info = Deno.lstatSync(file);
    if (name === ".kernel_swap") return [];
    const inner = info.isDirectory ? Object.entries(snapshot(root, { skip, times }, path)) : [];
    if (skip.test(path)) return inner;
    if (!info.isFile) return [[path, info.isSymlink ? `-> ${Deno.readLinkSync(file)}` : "folder"], ...inner];
    const hash = createHash("sha256").update(Deno.readFileSync(file)).digest("hex");
    return [[path, `${info.mode} ${hash} ${times ? info.mtime.getTime() : ""}`]];
  }));
}

/** A C project with variants a and b. Its binaries print which kernels they were built from. */
export function makeProject(folder, files = {}, env = {}) {
  const root = join(folder, "project");
  const hook = join(folder, "hook");
  writeFiles(root, {
    "Makefile": makefile(hook),
    "main.c": MAIN,
    "util.c": "int util;\n",
    "kernels/k.cuh": kernel("base"),
    "kernels/other.cuh": '#define OTHER ""\n',
    "kernels_a/k.cuh": kernel("a"),
    "kernels_b/k.cuh": kernel("b"),
    ...files,
  });
  const options = (more) => ({
    cwd: root,
    ...more,
    env: { XDG_STATE_HOME: join(folder, "state"), ...env, ...more?.env },
  });
  return {
    root,
    at: (...parts) => join(root, ...parts),
    write: (more) => writeFiles(root, more),
    swap: (args, more) => runScript("kernel_swap", args, options(more)),
    start: (args, more) => startScript("kernel_swap", args, options(more)),
    run: (argv, more) => run(argv, options(more)),
    /** What a variant's binary prints. */
    says: async (name) => (await run([join(root, `build/test_gpt2_${name}`)])).stdout.trim(),
    /** The user's files, without the binaries that they asked for. */
    files: (more) => snapshot(root, { skip: /^build(\/test_gpt2_[ab])?$/, ...more }),
    /** Runs shell text in each build, just before the kernels are compiled. `$1` is the suffix. */
    onBuild: (text) => writeFiles(folder, { hook: `#!/bin/sh\n${text}\n` }),
    /** Stops each build just before the kernels are compiled, until `release`. `reached` gives the waiting pid. */
    holdBuilds() {
      this.onBuild(`echo $$ > ${hook}.$1; while [ ! -e ${hook}.go ]; do sleep 0.05; done`);
      return {
        reached: (name) => waitFor(() => Number(read(`${hook}.${name}`))),
        release: () => writeFiles(folder, { "hook.go": "" }),
      };
    },
  };
}
