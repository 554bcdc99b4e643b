import assert from "node:assert/strict";
import { join } from "node:path";
import { scriptArgv, test, writeFiles } from "../support/harness.ts";
import { FORBIDDING, namespaceTest } from "../support/namespaces.ts";
import { BUILDS, exists, guardedTest, kernel, LARGE, makeProject, MODES, snapshot } from "./project.ts";

const compiled = ({ stdout }) => [...stdout.matchAll(/-c (\w+)\.c/g)].map(([, name]) => name).join(" ");

test("a second build compiles only what a change of content reaches, whatever the files' times", async (folder) => {
  const project = makeProject(folder);
  const build = async (env) => compiled(await project.swap(["a"], { env }));
  assert.equal(await build(), "main util");
  project.write({
    "kernels_a/k.cuh": kernel("a"),
    "kernels_b/k.cuh": kernel("b2"),
    "kernels/k.cuh": "",
    "notes.md": "",
  });
  assert.equal(await build(), "");
  project.write({ "kernels_a/k.cuh": kernel("A") });
  Deno.utimeSync(project.at("kernels_a/k.cuh"), 1000, 1000);
  assert.deepEqual([await build(), await project.says("a")], ["main", "A"]);
  project.write({ "kernels_a/extra.cuh": '#define EXTRA "+"\n' });
  assert.deepEqual([await build(), await project.says("a")], ["main util", "A+"]);
  Deno.removeSync(project.at("kernels_a/extra.cuh"));
  assert.deepEqual([await build(), await project.says("a")], ["main util", "A"]);
  assert.deepEqual([await build({ CFLAGS: '-DEXTRA=\\"!\\"' }), await project.says("a")], ["main util", "A!"]);
}, BUILDS);

test("half an object left by a killed build is never linked", async (folder) => {
  const project = makeProject(folder);
  await project.swap(["a"]);
  project.write({ "kernels_a/k.cuh": kernel("A") });
  project.onBuild(`echo half > main.o; kill -KILL $(cat ${folder}/pid); sleep 600`);
  const { child, done } = project.start(["a"]);
  writeFiles(folder, { pid: String(child.pid) });
  assert.deepEqual([(await done).signal, await project.says("a")], ["SIGKILL", "a"]);
  project.onBuild("");
  assert.deepEqual([(await project.swap(["a"])).code, await project.says("a")], [0, "A"]);
}, BUILDS);

test("a file that the user's build generated from their kernels never stands in for the variant's", async (folder) => {
  const project = makeProject(folder, {
    "Makefile": "app: main.c k.h\n\tcc -o $@ main.c\n%.h: kernels/%.cuh\n\tcp $< $@\n",
    "main.c": '#include <stdio.h>\n#include "k.h"\nint main(void) { puts(NAME); }\n',
    "kernel_swap.yaml": "build: make\nartifact: app\nbinary: build/test_gpt2_{suffix}\n",
  });
  for (const name of ["base", "base2"]) {
    project.write({ "kernels/k.cuh": kernel(name) });
    await project.run(["make"]);
    await project.swap(["a"]);
    assert.equal(await project.says("a"), "a");
  }
}, BUILDS);

await guardedTest(
  test,
  "large data is linked, and nothing is written through a link to the user's files",
  async (folder) => {
    const large = new Uint8Array(LARGE);
    const program = large.slice();
    program.set(new TextEncoder().encode("\x7fELF"));
    const written = [
      "test_gpt2",
      "build/old.bin",
      "report.nsys-rep",
      "outside.txt",
      "outer/file",
      "inner/k.cuh",
      "nowhere",
    ];
    const project = makeProject(folder, {
      "my data/weights.bin": large,
      "test_gpt2": program,
      "build/old.bin": large,
      "report.nsys-rep": large,
    });
    writeFiles(folder, { "out/file": "kept", "out/outside.txt": "kept" });
    const links = {
      "outside.txt": "out/outside.txt",
      outer: "out",
      inner: "project/kernels",
      nowhere: "out/new",
      "out-loop": ".",
    };
    for (const [name, target] of Object.entries(links)) Deno.symlinkSync(join(folder, target), project.at(name));
    project.onBuild(
      `set -e; grep -q '"a"' inner/k.cuh; [ -L "my data/weights.bin" ]; [ $(wc -c < "my data/weights.bin") = ${LARGE} ]\n` +
        `mkdir -p build; for file in ${written.join(" ")}; do echo >> $file; done; ! echo >> "my data/weights.bin"`,
    );
    const files = () => [project.files(), snapshot(join(folder, "out"))];
    const before = files();
    const { code, stderr } = await project.swap(["a", "--check", "sh -c '! echo >> \"my data/weights.bin\"'"]);
    assert.equal(code, 0, stderr);
    assert.deepEqual(files(), before);
  },
);

test("where linked data cannot be made read-only, a warning names it, and --copy makes it safe", async (folder) => {
  // A stand-in for a system that allows no namespaces.
  writeFiles(folder, { "bin/unshare": "#!/bin/sh\nexit 1\n" });
  const project = makeProject(folder, { "data.bin": new Uint8Array(LARGE) }, {
    PATH: `${folder}/bin:${Deno.env.get("PATH")}`,
  });
  assert.match((await project.swap(["a"])).stderr, /cannot make linked data read-only: data\.bin/);
  project.onBuild("echo >> data.bin");
  assert.equal((await project.swap(["b", "--copy", "*.bin"])).stderr, "");
  assert.equal(Deno.statSync(project.at("data.bin")).size, LARGE);
}, BUILDS);

namespaceTest(test, "a Makefile that names the project in full builds the copy, or is refused", async (folder) => {
  const project = makeProject(folder, { "data.bin": new Uint8Array(LARGE) });
  project.write({
    Makefile: `ROOT = ${project.root}
$(shell touch $(ROOT)/read)
test_gpt2: $(ROOT)/main.o $(ROOT)/data.bin
\ttest -s data.bin && mkdir -p $(ROOT)/build && cc $< -o $(ROOT)/build/test_gpt2_$(word 2,$(MAKECMDGOALS))
$(ROOT)/main.o: $(ROOT)/main.c
\tcd $(ROOT) && cc -c main.c
%:
\t@:
`,
  });
  assert.equal((await project.run(["make", project.at("main.o")])).code, 0);
  Deno.removeSync(project.at("read"));
  const before = project.files({ times: true });
  for (const name of ["a", "a again"]) {
    project.write({ "kernels_a/k.cuh": kernel(name) });
    const { code, stderr } = await project.swap(["a"]);
    assert.deepEqual([code, await project.says("a")], [0, name], stderr);
  }
  assert.deepEqual({ ...project.files({ times: true }), "kernels_a/k.cuh": 0 }, { ...before, "kernels_a/k.cuh": 0 });

  const { code, stderr } = await project.run([...FORBIDDING, ...scriptArgv("kernel_swap"), "b"]);
  assert.equal(code, 1);
  assert.match(stderr, /Makefile names \S+project, and this machine forbids mount namespaces.*--in-place/);
  assert.deepEqual([(await project.swap(["b", "--in-place"])).code, await project.says("b")], [0, "b"]);
}, BUILDS.needs);

test("a variant runs its own library before an installed one, and nothing that its build installed", async (folder) => {
  const project = makeProject(folder, {
    "kernels/k.cuh": kernel("30"),
    "kernels_a/k.cuh": kernel("10"),
    "n.c": '#include "kernels/k.cuh"\nconst char *n(void) { return NAME; }\n',
    "main.c": '#include <stdio.h>\nconst char *n(void);\nint main(void) { printf("time: %s ms\\n", n()); }\n',
    "Makefile": `all:\n\tcc -shared -fPIC n.c -o libn.so\ninstall: all\n\tcp libn.so ${folder}
tool: all\n\tcc main.c n.c -o ${folder}/tool\n`,
  });
  await project.run(["sh", "-c", "make install && cc main.c -L.. -ln -o ../harness && rm libn.so"]);
  const bench = (goal, program) =>
    project.swap(
      ["a", "--build", `make ${goal}`, "--artifact", "libn.so", "--bench", join(folder, program), "--rounds", 1]
        .concat("--metric", "time:"),
      { env: { LD_LIBRARY_PATH: folder } },
    );
  assert.match((await bench("install", "harness")).stdout, /\ba +10\.0+ ms[^]*baseline +30\.0+ ms/);
  assert.match(
    (await bench("tool", "tool")).stderr,
    /the build wrote \S+tool, so every side would use the last build's/,
  );
}, BUILDS);

for (const [mode, flags] of MODES) {
  test(`a CMake project with its own folders and patterns keeps its build folder, ${mode}`, async (folder) => {
    const project = makeProject(folder, {
      "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(p C)\nadd_executable(app src/app.c)\n",
      "src/app.c": '#include <stdio.h>\n#include "gpu/deep/k.hpp"\nint main(void) { puts(NAME); }\n',
      "src/gpu/deep/k.hpp": kernel("base"),
      "tries/fast/deep/k.hpp": kernel("fast"),
      "kernel_swap.yml": "build: cmake -B out && cmake --build out\nartifact: out/app\nkernels: src/gpu/\n" +
        "variants: tries/{suffix}\npatterns: '**/*.hpp'\n",
    });
    await project.run(["sh", "-c", "cmake -B out && cmake --build out"]);
    const before = project.files();
    assert.equal((await project.swap(["--all", ...flags])).code, 0);
    assert.equal((await project.run([project.at("build/app_fast")])).stdout, "fast\n");
    Deno.removeSync(project.at("build/app_fast"));
    assert.deepEqual(project.files(), before);
  }, { needs: [...BUILDS.needs, "cmake"] });
}

test("recovery waits for what a killed build left running, and sets aside what came later", async (folder) => {
  const project = makeProject(folder);
  const before = snapshot(project.root);
  const late =
    `setsid sh -c 'touch ${folder}/left; while [ ! -e ${folder}/go ]; do sleep 0.05; done; cc -o late.o -c main.c'`;
  project.onBuild(
    `${late} >/dev/null 2>&1 & while [ ! -e ${folder}/left ]; do sleep 0.05; done; kill -KILL $(cat ${folder}/pid); sleep 600`,
  );
  const { child, done } = project.start(["a", "--in-place"]);
  writeFiles(folder, { pid: String(child.pid) });
  await done;
  const script = `"$@" 2>&1 | while read -r line; do echo "$line"; touch ${folder}/go; done`;
  const { stdout } = await project.run(["sh", "-c", script, "sh", ...scriptArgv("kernel_swap"), "--recover"]);
  assert.match(stdout, /^Waiting for the processes of a killed build/);
  assert.ok(exists(project.at(/What it made is in (\S+)\./.exec(stdout)[1], "late.o")));
  assert.deepEqual(snapshot(project.root), before);
}, BUILDS);

test("a variant's files that would have no effect are pointed out", async (folder) => {
  const project = makeProject(folder, { "kernels_c/kk.cuh": kernel("c"), "kernels_c/util.h": "" });
  const { stderr } = await project.swap(["c"]);
  assert.match(stderr, /no file of kernels_c replaces one in kernels[^]*util\.h will not be swapped in/);
}, BUILDS);

for (const [mode, flags] of MODES) {
  test(`a link within the project stays within a frozen build that is kept elsewhere, ${mode}`, async (folder) => {
    const project = makeProject(folder);
    Deno.mkdirSync(join(folder, "scratch"));
    Deno.symlinkSync(join(folder, "scratch"), project.at(".kernel_swap"));
    Deno.symlinkSync("kernels", project.at("inner"));
    const { code, stderr } = await project.swap(["a", "--check", "sh -c '[ $(readlink inner) = kernels ]'", ...flags]);
    assert.equal(code, 0, stderr);
  }, BUILDS);
}
