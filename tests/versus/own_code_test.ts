// The old commit's number is 10 and the new one's 30. Each case of a benchmark reaches it in another way.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { buildsOf, commit, git } from "../support/commits.ts";
import { read, run, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { FORBIDDING, namespaceTest } from "../support/namespaces.ts";
import { slurmTests } from "../support/slurm.ts";
import { processesIn } from "./support.ts";

const PYTHON = "/usr/bin/python3";
const NEEDS = [
  "git",
  "cc",
  PYTHON,
  "/usr/lib/python3/dist-packages/setuptools",
  "/usr/lib/python3/dist-packages/wheel",
];
const BOTH = ["--commit", "HEAD~1", "--commit", "HEAD", "--rounds", 1];
const WAYS = [["with a namespace", []], ["where namespaces are forbidden", FORBIDDING]];

const versus = (cwd, args, { before = [], env } = {}) =>
  run([...before, ...scriptArgv("versus"), ...BOTH, ...args], { cwd, env });

async function must(argv, cwd) {
  const { code, stdout, stderr } = await run(argv, { cwd });
  assert.equal(code, 0, stdout + stderr);
}

/** Asserts that each side saw its own number in all the cases. */
function assertOwn(cwd, names, { stderr }) {
  const results = existsSync(join(cwd, "versus-results")) ? processesIn(cwd).flatMap(({ results }) => results) : [];
  const seen = results.map(({ side, name, samples, detail }) => `${side} ${name} ${samples[0] ?? detail}`);
  assert.deepEqual(seen.sort(), names.flatMap((name) => [`HEAD~1 ${name} 10`, `HEAD ${name} 30`]).sort(), stderr);
}

const setUp = (name, more) => `from setuptools import setup\nsetup(name="${name}", version="1", ${more})\n`;
const numbered = (n) => ({
  "pth/src/by_pth.py": `N = ${n}\n`,
  "finder/by_finder/__init__.py": `N = ${n}\n`,
  "egg/by_egg.py": `N = ${n}\n`,
  "strict/by_strict.py": `N = ${n}\n`,
  "path/by_path.py": `N = ${n}\n`,
  "bin/number": `#!/bin/sh\necho ${n}\n`,
  "n.c": `int n(void) { return ${n}; }\n`,
  "n": `${n}\n`,
});
const PIP = ["-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps"];
const BUILD = ["--build", "cc -shared -fPIC n.c -o libn.so"];

const BENCH = (top) =>
  `import ctypes, os, subprocess, sys
import by_pth, by_finder, by_egg, by_strict, by_path
assert open("${top}/data/input").read() == "ignored"
print("case,value,unit")
for module in (by_pth, by_finder, by_egg, by_strict, by_path):
    print(f"{module.__name__},{module.N},ms")
print(f"program,{int(subprocess.check_output('number'))},ms")
print(f"library,{ctypes.CDLL('libn.so').n()},ms")
print(f"link,{int(open('link').read())},ms")
print(f"argument,{int(open(sys.argv[1]).read())},ms")
print(f"beside,{int(open(os.path.dirname(__file__) + '/n').read())},ms")
`;

namespaceTest(
  test,
  "editable installs, search paths, links and arguments lead to a side's own code",
  async (folder) => {
    const top = join(folder, "my project");
    writeFiles(top, { "data/input": "ignored" });
    Deno.symlinkSync(join(top, "n"), join(top, "link"));
    await commit(top, {
      ...numbered(10),
      ".gitignore": ".venv\ndata\nbuild\n*.so\n*.egg-info\n__pycache__\nversus-results\n",
      "pth/setup.py": setUp("by_pth", 'py_modules=["by_pth"], package_dir={"": "src"}'),
      "finder/setup.py": setUp("by_finder", 'packages=["by_finder"]'),
      "egg/setup.py": setUp("by_egg", 'py_modules=["by_egg"]'),
      "strict/setup.py": setUp("by_strict", 'py_modules=["by_strict"]'),
    });
    // The old commit lacks the benchmark.
    await commit(top, { ...numbered(30), "bench.py": BENCH(top) });
    await must(BUILD[1].split(" "), top);
    await must([PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", ".venv"], top);
    const python = join(top, ".venv/bin/python");
    await must([python, ...PIP, "--use-pep517", "-e", "pth", "-e", "finder"], top);
    await must([python, ...PIP, "--use-pep517", "--config-settings", "editable_mode=strict", "-e", "strict"], top);
    await must([python, "setup.py", "--quiet", "develop"], join(top, "egg"));
    const installed = readdirSync(join(top, ".venv/lib"), { recursive: true }).join();
    for (const sign of [/by_pth-1\.pth/, /by_finder_1_finder\.py/, /by.egg\.egg-link/]) assert.match(installed, sign);

    Deno.symlinkSync(top, join(folder, "alias"));
    const env = {
      PYTHONPATH: join(folder, "alias/path"),
      PATH: `${top}/bin:${Deno.env.get("PATH")}`,
      LD_LIBRARY_PATH: top,
    };
    const modules = ["by_pth", "by_finder", "by_egg", "by_strict", "by_path"];
    for (const [i, [, before]] of WAYS.entries()) {
      const result = await versus(top, [...BUILD, `'${python}' '${top}/bench.py' '${top}/n'`], { before, env });
      assertOwn(top, [...modules, "program", "library", "link", "argument", "beside"], result);
      assert.equal(buildsOf(result), i === 0 ? 2 : 0, result.stderr);
    }
    assert.equal(await git(top, "status", "--porcelain"), "");
  },
  NEEDS,
);

/** A project whose build script, benchmark script and harness lie outside it, and have its path written in. */
async function withWrittenPaths(folder) {
  const top = join(folder, "project");
  await commit(top, { ...numbered(10), ".gitignore": "*.so\nbuilt\nversus-results\n" });
  await commit(top, numbered(30));
  writeFiles(folder, {
    "build.sh": `cd ${top} && ${BUILD[1]} && cp n built\n`,
    "main.c": 'int n(void), printf(const char *, ...);\nint main(void) { printf("%d", n()); return 0; }\n',
    "bench": `#!/bin/sh\necho case,value,unit; echo "script,$(cat ${top}/n),ms"; echo "build,$(cat built),ms"
echo "rpath,$(${folder}/harness),ms"; echo "link,$(cat ${folder}/link),ms"\n`,
  });
  await must(BUILD[1].split(" "), top);
  await must(["cc", "main.c", `-L${top}`, "-ln", `-Wl,--disable-new-dtags,-rpath,${top}`, "-o", "harness"], folder);
  Deno.symlinkSync(join(top, "n"), join(folder, "link"));
  return { top, args: ["--build", `sh ${folder}/build.sh`, join(folder, "bench")] };
}
const WRITTEN = ["script", "build", "rpath", "link"];

namespaceTest(
  test,
  "written paths lead to a side in a namespace, for any user, and are refused without",
  async (folder) => {
    const { top, args } = await withWrittenPaths(folder);
    assertOwn(top, WRITTEN, await versus(top, args));
    assert.ok(!existsSync(join(top, "built")));

    if (Deno.uid() === 0) {
      await must(["chmod", "-R", "a+rX", folder], folder);
      const builds = join(top, ".git/wavekit/builds");
      const old = join(
        builds,
        readdirSync(builds).find((name) =>
          existsSync(join(builds, name, "tree")) && read(builds, name, "tree/n") === "10\n"
        ),
      );
      const asUser = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh"];
      for (const script of readdirSync(join(old, "view")).filter((name) => name.startsWith("enter-"))) {
        const look = `cat ${top}/n; id -u; grep CapEff /proc/self/status`;
        const { stdout, stderr } = await run([...asUser, join(old, "view", script), "sh", "-c", look], { cwd: folder });
        assert.match(stdout, /^10\n65534\nCapEff:\s0+\n$/, stderr);
      }
    }

    writeFiles(folder, {
      "by_link": `#!/bin/sh\ncat ${folder}/link\n`,
      "beside": '#!/bin/sh\ncd "$(dirname "$0")"/project\n',
    });
    const refusals = [
      [["--build", `sh ${folder}/build.sh again`, "true"], /build\.sh names \S+project, and this machine forbids/],
      [[join(folder, "harness")], /project\/libn\.so|harness names/],
      [[join(folder, "by_link")], /by_link names \S+project\/n/],
      [[join(folder, "beside")], /beside names \S+project,/],
      [["sh -c 'cat $WORKSPACE/project/n'"], /the command names \S+project\/n/],
    ];
    for (const [given, cause] of refusals) {
      const { code, stderr } = await versus(top, given, { before: FORBIDDING, env: { WORKSPACE: folder } });
      assert.match(stderr, cause);
      assert.equal(code, 2);
    }
    assert.ok(!existsSync(join(top, "built")));
  },
  NEEDS,
);

namespaceTest(
  slurmTests(),
  "a Slurm job runs its side's code, and its tree is not rebuilt while it waits",
  async (folder, cluster) => {
    const { top, args } = await withWrittenPaths(folder);
    const onSlurm = [...args, "--slurm"];
    const detached = await versus(top, [...onSlurm, "--sbatch=--hold", "--detach"], cluster);
    assert.equal(detached.code, 0, detached.stderr);
    const other = await versus(top, [...args, "-o", join(folder, "other")], { env: { ...cluster.env, TILE: "2" } });
    assert.equal(buildsOf(other), 2);
    assert.doesNotMatch(other.stderr, /again, since/);
    const { stdout: ids } = await cluster.run(["squeue", "-h", "-o", "%F"]);
    await cluster.run(["scontrol", "release", ids.trim()]);
    // As from another login.
    const collected = await versus(top, [...onSlurm, "--resume"], { env: { ...cluster.env, LOGIN: "2" } });
    assertOwn(top, WRITTEN, collected);
    assert.equal(buildsOf(collected), 0);
  },
  NEEDS,
);

test("what would be one program or one package for all commits is refused", async (folder) => {
  const top = join(folder, "project");
  const files = { "setup.py": setUp("kern", 'py_modules=["kern"]'), "bench/run.py": "import kern\n", "kern.py": "" };
  await commit(top, { ...files, ".gitignore": "build\n*.egg-info\n" });
  await commit(top, { "kern.py": "N = 1\n" });
  writeFiles(top, { "build/bench": Deno.readFileSync("/bin/true") });
  const built = await versus(top, [`${top}/build/bench`]);
  assert.deepEqual([built.code, /was built in the checkout/.test(built.stderr)], [2, true], built.stderr);

  await must([PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", "venv"], folder);
  await must([join(folder, "venv/bin/python"), ...PIP, "."], top);
  const copied = await versus(top, [`${folder}/venv/bin/python bench/run.py`]);
  assert.deepEqual([copied.code, /holds a copy of kern/.test(copied.stderr)], [2, true], copied.stderr);
}, { needs: NEEDS });

namespaceTest(test, "a variant of kernel_swap runs its own code, and not the project's", async (folder) => {
  const root = join(folder, "project");
  writeFiles(root, {
    "kernels/kern.py": "N = 30\n",
    "kernels_a/kern.py": "N = 10\n",
    "bench/run.py": 'import kern\nprint("time:", kern.N)\n',
  });
  await must([PYTHON, "-m", "venv", "--without-pip", "venv"], folder);
  const [version] = readdirSync(join(folder, "venv/lib"));
  writeFiles(folder, { [`venv/lib/${version}/site-packages/kern.pth`]: `${root}/kernels\n` });
  const args = [
    "a",
    "--build",
    "cp kernels/kern.py out",
    "--pattern",
    "*.py",
    "--artifact",
    "out",
    "--rounds",
    1,
    "--metric",
    "time:",
  ];
  for (const [way, before] of WAYS) {
    const bench = ["--unit", "ms", "--bench", `${folder}/venv/bin/python bench/run.py`];
    const env = { XDG_STATE_HOME: join(folder, "state") };
    const { stderr } = await run([...before, ...scriptArgv("kernel_swap"), ...args, ...bench], { cwd: root, env });
    assert.ok(existsSync(join(root, ".kernel_swap/bench")), stderr);
    const results = processesIn(root, ".kernel_swap/bench").flatMap(({ results }) => results);
    assert.deepEqual(results.find(({ side }) => side === "a")?.samples, [10], `${way}: ${stderr}`);
  }
}, NEEDS);

namespaceTest(test, "a build that makes an editable install leaves each side its own package", async (folder) => {
  const top = join(folder, "project");
  const bench = 'import kern\nprint(f"case,value,unit\\nkern,{kern.N},ms")\n';
  const files = { "setup.py": setUp("kern", 'py_modules=["kern"], package_dir={"": "src"}'), "bench.py": bench };
  await commit(top, { ...files, "src/kern.py": "N = 10\n" });
  await commit(top, { "src/kern.py": "N = 30\n" });
  await must([PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", "venv"], folder);
  const python = join(folder, "venv/bin/python");
  for (const [, before] of WAYS) {
    const args = ["--build", "../venv/bin/python setup.py --quiet develop", `${python} bench.py`];
    assertOwn(top, ["kern"], await versus(top, args, { before }));
    const { stdout } = await run([python, "-c", "import kern; print(kern.__file__)"], { cwd: folder });
    assert.equal(stdout, `${top}/src/kern.py\n`, "the user's environment must lead to the checkout");
  }
}, NEEDS);

const PRINTS_KERN = 'import kern\nprint(f"case,value,unit\\nkern,{kern.N},ms")\n';

/** Two commits of a package in `src`, which the environment `.venv` has as an editable install. */
async function withEnvironment(top, files = {}) {
  await commit(top, { ...files, ".gitignore": ".venv\n__pycache__\n", "src/kern.py": "N = 10\n" });
  await commit(top, { "src/kern.py": "N = 30\n" });
  await must([PYTHON, "-m", "venv", "--without-pip", ".venv"], top);
  const [version] = readdirSync(join(top, ".venv/lib"));
  writeFiles(top, { [`.venv/lib/${version}/site-packages/kern.pth`]: `${top}/src\n` });
  return join(top, ".venv/bin/python");
}

namespaceTest(test, "a command of an environment in the project runs where namespaces are forbidden", async (top) => {
  const python = await withEnvironment(top);
  writeFiles(top, { ".venv/bin/bench": `#!${python}\n${PRINTS_KERN}` });
  Deno.chmodSync(join(top, ".venv/bin/bench"), 0o755);
  assertOwn(top, ["kern"], await versus(top, [`${top}/.venv/bin/bench`], { before: FORBIDDING }));
}, NEEDS);

namespaceTest(
  test,
  "without a namespace, a script's children run the side's code, whatever their variables",
  async (top) => {
    const parent = `import os, subprocess, sys
print("case,value,unit", flush=True)
def start(name, **options):
    subprocess.run([sys.executable, "-c", f"import kern; print('{name}', kern.N, 'ms', sep=',')"], **options)
start("bare", env={})
start("spawned", env={"A": "1"}, close_fds=False)
os.environ.update(PYTHONPATH="/nowhere")
start("inherited")
`;
    const python = await withEnvironment(top, { "parent.py": parent });
    assertOwn(
      top,
      ["bare", "spawned", "inherited"],
      await versus(top, [`${python} parent.py`], { before: FORBIDDING }),
    );
  },
  NEEDS,
);

namespaceTest(test, "a process that is caught with the live code gives no figure", async (top) => {
  const climbs = `import sys\nsys.path.insert(0, __file__.split("/.git/")[0] + "/src")\n${PRINTS_KERN}`;
  const python = await withEnvironment(top, { "climbs.py": climbs });
  const { code, stderr } = await versus(top, [`sh -c '${python} climbs.py; true'`], { before: FORBIDDING });
  assert.match(stderr, /kern\.py is of the live project/);
  assert.deepEqual([code, processesIn(top).flatMap(({ results }) => results.flatMap(({ samples }) => samples))], [
    2,
    [],
  ]);
}, NEEDS);

test("each --cwd that is a copy of an installed project imports its own", async (folder) => {
  const top = join(folder, "project");
  const python = await withEnvironment(top, { "bench/run.py": PRINTS_KERN });
  await git(top, "worktree", "add", "--detach", "../old", "HEAD~1");
  const sides = ["--cwd", "../old/bench", "--cwd", "bench", "--label", "HEAD~1", "--label", "HEAD"];
  const argv = [...scriptArgv("versus"), ...sides, "--rounds", 1, `${python} run.py`];
  assertOwn(top, ["kern"], await run(argv, { cwd: top }));
}, { needs: NEEDS });

namespaceTest(test, "a side does not get what another has compiled into a cache", async (folder) => {
  const top = join(folder, "project");
  // A stand-in for PyTorch's and cargo's caches: what is there is taken to be good.
  const bench = `echo case,value,unit
for name in TORCH_EXTENSIONS_DIR CARGO_TARGET_DIR PYTHONPYCACHEPREFIX; do
  cache=$(printenv $name)/$name; mkdir -p $cache; [ -f $cache/n ] || cp n $cache/n
  echo $name,$(cat $cache/n),ms
done`;
  await commit(top, { "bench.sh": bench, n: "10\n" });
  await commit(top, { n: "30\n" });
  const names = ["TORCH_EXTENSIONS_DIR", "CARGO_TARGET_DIR", "PYTHONPYCACHEPREFIX"];
  const env = Object.fromEntries(names.map((name) => [name, join(folder, "shared")]));
  assertOwn(top, names, await versus(top, ["sh bench.sh"], { env }));
}, ["git"]);

test("a program that the build writes outside the tree is refused behind make or a variable", async (folder) => {
  const top = join(folder, "project");
  const program = (n) => `int puts(const char *); int main(void) { puts("case,value,unit\\nn,${n},ms"); }\n`;
  const Makefile = "$(OUT)/b: b.c\n\tmkdir -p $(OUT); cc b.c -o $@\nrun: $(OUT)/b\n\t@$(OUT)/b\n";
  await commit(top, { Makefile, "b.c": program(10) });
  await commit(top, { "b.c": program(30) });
  const env = { OUT: join(folder, "products") };
  for (const command of ["make run", "sh -c '$OUT/b'"]) {
    const { code, stderr } = await versus(top, ["--build", "make", command], { env });
    assert.deepEqual([code, /the build wrote \S+products\/b,/.test(stderr)], [2, true], stderr);
  }
  assertOwn(top, ["n"], await versus(top, ["--build", "make", "make -s run"], { env: { OUT: `${top}/build` } }));
}, { needs: ["git", "cc", "make"] });

namespaceTest(test, "node_modules is lent, and its links into the project lead to the side's code", async (top) => {
  const bench = "echo case,value,unit; cat node_modules/other/word node_modules/@own/kern/n";
  await commit(top, { ".gitignore": "node_modules\n", "bench.sh": bench, "kern/n": "10,ms\n" });
  await commit(top, { "kern/n": "30,ms\n" });
  writeFiles(top, { "node_modules/other/word": "kern,", "node_modules/@own/index.js": "" });
  Deno.symlinkSync("../../kern", join(top, "node_modules/@own/kern"));
  for (const [, before] of WAYS) assertOwn(top, ["kern"], await versus(top, ["sh bench.sh"], { before }));
}, ["git"]);

test("a build may change its folder, or start in one that git ignores", async (top) => {
  const number = (n) => ({ n: `case,value,unit\nn,${n},ms\n` });
  await commit(top, { ".gitignore": "build\n", ...number(10) });
  await commit(top, number(30));
  assertOwn(top, ["n"], await versus(top, ["--build", "mkdir build && cd build && cp ../n .", "cat build/n"]));
  writeFiles(top, { "build/n": number(30).n });
  assertOwn(join(top, "build"), ["n"], await versus(join(top, "build"), ["--build", "cp ../n .", "cat n"]));
}, { needs: ["git"] });

test("an installed copy of the project never stands in for a side's own", async (folder) => {
  const top = join(folder, "project");
  const main =
    'int n(void), printf(const char *, ...);\nint main(void) { printf("case,value,unit\\nn,%d,ms\\n", n()); }\n';
  await commit(top, { ...numbered(10), "main.c": main, "src/kern/__init__.py": "", "run.py": "import kern\n" });
  await commit(top, numbered(30));
  await must(["cc", "-shared", "-fPIC", "n.c", "-o", "../libn.so"], top);
  const build = ["--build", `${BUILD[1]} && cc main.c -L. -ln -o main`];
  const env = { LD_LIBRARY_PATH: folder };
  assertOwn(top, ["n"], await versus(top, [...build, "./main"], { env }));

  await must([PYTHON, "-m", "venv", "--without-pip", "venv"], folder);
  const [version] = readdirSync(join(folder, "venv/lib"));
  writeFiles(folder, {
    [`venv/lib/${version}/site-packages/kern/__init__.py`]: "",
    [`venv/lib/${version}/site-packages/kern.pth`]: `${top}/src\n`,
    main: Deno.readFileSync("/bin/true"),
  });
  Deno.chmodSync(join(folder, "main"), 0o755);
  const refusals = [
    [[...build, join(folder, "main")], /every side would run \S+main, and not its own/],
    [["--build", `cc main.c n.c -o ${folder}/built`, join(folder, "built")], /the build wrote \S+built/],
    [["--build", `cp bin/number ${folder}/copied`, `sh ${folder}/copied`], /the build wrote \S+copied/],
    [[`${folder}/venv/bin/python run.py`], /holds a copy of kern/],
  ];
  for (const [args, cause] of refusals) {
    const { code, stderr } = await versus(top, args, { env });
    assert.match(stderr, cause);
    assert.equal(code, 2);
  }
  const installing = ["--prepare", `cp main ${folder}/main`, join(folder, "main")];
  assertOwn(top, ["n"], await versus(top, [...build, ...installing], { env }));
}, { needs: NEEDS });

test("a relative path that leaves the checkout finds scripts and data there, but nothing built", async (folder) => {
  const top = join(folder, "project");
  await commit(top, { n: "10" });
  await commit(top, { n: "30" });
  const bench = '#!/bin/sh\necho case,value,unit; echo "$(cat $1),$(cat $2),ms"\n';
  writeFiles(folder, { bench, "data/name": "beside", "build/bench": bench });
  assertOwn(top, ["beside"], await versus(top, ["../bench ../data/name ../project/n"]));
  const built = await versus(top, ["../build/bench ../data/name n"]);
  assert.deepEqual([built.code, /no such file/.test(built.stderr)], [2, true], built.stderr);
}, { needs: ["git"] });
