import assert from "node:assert/strict";
import { WarmParents } from "../../lib/run/warm/parents.ts";
import { runProcess } from "../../lib/system/process.ts";
import { isAlive, test, writeFiles } from "../support/harness.ts";
import { buildStandInCuda } from "../support/python.ts";

const NEEDS = { needs: ["python3", "cc"] };

/** Gives `body` a function that runs a script, with `heavy` preloaded. */
async function withParents(cwd, heavy, body) {
  const notes = [];
  const parents = new WarmParents(cwd, { note: (line) => notes.push(line) });
  // A module beside the script would be the user's own, and keep it from being forked.
  writeFiles(cwd, { "site/heavy.py": `import os\nPID = os.getpid()\n${heavy}` });
  async function python(script, timeoutMs = 0) {
    writeFiles(cwd, { "script.py": `import heavy, os, sys\n${script}` });
    const env = { WORD: "é", PYTHONPATH: `${cwd}/site` };
    const launch = { argv: ["python3", "script.py", "a b"], cwd, env, preload: ["heavy", "absent"] };
    return await runProcess(await parents.commandFor(launch, new AbortController().signal), { ...launch, timeoutMs });
  }
  try {
    await body(python, notes);
  } finally {
    await parents.close();
  }
}

test("scripts are forked from one parent, and end as they would by themselves", async (cwd) => {
  let parent;
  await withParents(cwd, "", async (python) => {
    const script = "print(heavy.PID, os.getppid(), sys.argv, os.environ['WORD'], os.getcwd()); sys.exit(7)";
    const first = await python(script);
    parent = Number.parseInt(first.stdout);
    assert.deepEqual([first.code, first.stdout], [7, `${parent} ${parent} ['script.py', 'a b'] é ${cwd}\n`]);
    assert.equal((await python("os.abort()")).signal, "SIGABRT");
    assert.match((await python("1 / 0")).stderr, /ZeroDivisionError/);

    const deaf =
      "import signal, time; signal.signal(15, signal.SIG_IGN); print(os.getpid(), flush=True); time.sleep(99)";
    const hung = await python(deaf, 3000);
    assert.ok(hung.timedOut);
    assert.equal((await python(script)).stdout, first.stdout);
    assert.ok(!isAlive(Number(hung.stdout)));
  });
  assert.ok(!isAlive(parent));
}, NEEDS);

test("scripts start afresh where an import has started the GPU or a thread", async (cwd) => {
  const startsGpu = `import ctypes; ctypes.CDLL("${await buildStandInCuda(cwd)}").stand_in_start()`;
  const startsThread = "import threading, time; threading.Thread(target=time.sleep, args=[99], daemon=True).start()";
  for (const [i, heavy] of [startsGpu, startsThread].entries()) {
    Deno.mkdirSync(`${cwd}/${i}`);
    await withParents(`${cwd}/${i}`, heavy, async (python, notes) => {
      assert.equal((await python("print(heavy.PID == os.getpid())")).stdout, "True\n");
      assert.match(notes.join(), /^Each process starts afresh.*started the GPU or a thread\.$/);
    });
  }
}, NEEDS);
