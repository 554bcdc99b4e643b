import assert from "node:assert/strict";
import { readCommands } from "../../lib/conv/command_list.ts";
import { operationOf } from "../../lib/conv/operation.ts";
import { readLineBlocks } from "../../lib/system/text_files.ts";
import { savedForms, test, writeFiles } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";
import { LOGGED, SEARCHED } from "./support.ts";

const C = "convfp16 -n 8 -F 1";
const PRELUDE = "loading\n".repeat(1000);
const list = (text, tally) => [...readCommands([text], "list", tally)];
const brief = (text) =>
  list(text).map(({ command, calls }) => [command.fault?.cause ?? command.words.join(" "), calls]);

Deno.test("a command is found in every form, with its calls", () => {
  const forms = {
    [C]: 1,
    [`MIOpenDriver: ${C}`]: 1,
    [`MIOpenDriver.exe ${C}`]: 1,
    [`${LOGGED} ${C}`]: 1,
    [`${SEARCHED} ${C}`]: 0,
    [`41872 MIOpen(HIP)   0.412: Command [LogCmdConvolution] ./bin/MIOpenDriver ${C}`]: 1,
    [`41872 ${LOGGED} ${C}`]: 1,
    [`    250 ${LOGGED} ${C}`]: 250,
    [`    250 ${SEARCHED} ${C}`]: 0,
    [`  0%|  | 0/9 [00:00<?, ?it/s]${LOGGED} ${C}`]: 1,
    [` 10%|# | 1/9\r 20%|## | 2/9${LOGGED} ${C}\r 30%|###`]: 1,
    [`\x1b[36m(worker pid=7)\x1b[0m ${LOGGED} ${C}\x1b[0m`]: 1,
    [`{"log": "${LOGGED} ${C}\\n", "stream": "stderr"}`]: 1,
    [`spinner \\\n${LOGGED} ${C}`]: 1,
    [`[1,5]<stderr>:./bin/MIOpenDriver ${C}`]: 1,
    [`[default3]:${C}`]: 1,
    [` 7: ${C}`]: 1,
    [`[1,5]<stderr>:./patched ${C}`]: 1,
    [`2026-03-02 10:15:42 INFO: \x1b[1m${C}`]: 1,
    [`[default3]:convfp16 \\\n -n 8 -F 1`]: 1,
    [`    250 ./bin/MIOpenDriver ${C}`]: 250,
    [`12 A=1 MIOpenDriver ${C}`]: 12,
    [`12;${C}`]: 12,
    [`Count\tDriver command\n25\t./bin/MIOpenDriver ${C}`]: 25,
    [`Shapes of the model\n\nShape,Count\n,\n"${C}",12`]: 12,
    [`shape,calls,note\n${C},"1,200","a, b"`]: 1200,
    [`"COUNT";"Command"\n"1.200";"${C}"`]: 1200,
    [`,Shape\n7,${C}`]: 1,
    [`      3 [1,0]<stdout>:hello\n    250 [1,5]<stderr>:${LOGGED} ${C}`]: 250,
    [`Shape,Count\n${C},1.2E+03`]: 1200,
    [`layer,kind,args,ms\n3,conv,${C},12`]: 1,
    [`Shape\n"${C}"`]: 1,
    [`"${C}",12`]: 1,
    [`| Command | Calls |\n|---|---|\n| \`${C}\` | 3 |`]: 3,
    [C.replaceAll(" ", "\t")]: 1,
    [C.replaceAll(" ", "\u00a0")]: 1,
    [`convfp16 -n 8 \\\n  -F 1`]: 1,
    [`A=1 \\\n./MIOpenDriver \\\n convfp16 -n "8" -F 1 # the stem`]: 1,
    [`$DRIVER ${C} 2>&1 | tee -a log`]: 1,
    [`${C} > out.txt &`]: 1,
    [`${C};`]: 1,
    [`@MIOpenDriver.exe convfp16 -n 8 ^\r\n  -F 1 & rem MIOpenDriver.exe conv -n 9`]: 1,
    ["./MIOpenDriver convfp16 -n 8 `\n  -F 1"]: 1,
    [`echo start; ./MIOpenDriver ${C}`]: 1,
    [`./MIOpenDriver "convfp16" -n 8 -F 1`]: 1,
    [`${C} # was ./MIOpenDriver conv -n 99 -F 2`]: 1,
  };
  for (const [text, calls] of Object.entries(forms)) assert.deepEqual(brief(text), [[C, calls]], text);
  // Deep in a file the reader skips noise and remembers lines, which must change nothing.
  const lines = Object.entries(forms).filter(([text]) => !/Count|Shape|calls|COUNT|layer,|Calls/.test(text));
  const twice = [...lines, ...lines];
  assert.deepEqual(
    brief(PRELUDE + twice.map(([text]) => `${text}\nstep 1`).join("\n")),
    twice.map(([, calls]) => [C, calls]),
  );
});

Deno.test("a ckProfiler convolution behind a tag is found deep in a log", () => {
  const ck = "grouped_conv_fwd 1 1 0 1 2 0 1 2 1 8 32 16 3 3 28 28 1 1 1 1 1 1 1 1";
  assert.deepEqual(brief(`${PRELUDE}[rank0]:ckProfiler ${ck}\nstep 1\n 7: ${ck}\n`), [[ck, 1], [ck, 1]]);
});

Deno.test("a line's program and variables are kept, and its tags are not", () => {
  const of = (text) => (({ text, env, program }) => ({ text, env, program }))(list(text)[0].command);
  const written = `A=1 B='x y' "/my builds/MIOpenDriver" ${C}`;
  assert.deepEqual(of(`   3 ${written}`), {
    text: written,
    env: { A: "1", B: "x y" },
    program: "/my builds/MIOpenDriver",
  });
  assert.equal(of(`[default3]:/opt/a:b/MIOpenDriver-new ${C}`).program, "/opt/a:b/MIOpenDriver-new");
  assert.equal(of(`./patched ${C}`).program, "./patched");
  assert.deepEqual(of(`loss=0.3 ${LOGGED} ${C}`).env, {});
  assert.equal(list(`numactl -N 0 ./MIOpenDriver ${C}`)[0].launcher, "numactl -N 0");
});

Deno.test("other operations are commands, and noise is counted", () => {
  const others = [
    "layernorm --input 10x32 -t 1",
    "reducefp16 -D 64,3,280 -R 0,1",
    "pool -n 8 -m max",
    "conv -_ 3 -# 2 -& 1",
  ];
  others.push("conv", "convint8", "gemm 1 1 1 2");
  const written = others.map((text) => text.replace(/^gemm/, "ckProfiler gemm"));
  assert.deepEqual(brief(PRELUDE + written.join("\n")), others.map((text) => [text, 1]));
  const noise = [
    "Building MIOpenDriver from source",
    "ckProfiler found 3 instances",
    "conv layer 3 is ready",
    "python train.py --lr 0.1 --arch conv --epochs 3",
    "-p 1 -q 1 -m conv -g 1 -F 1 -t 1",
    "set -o pipefail",
    "make ckProfiler install -j 8",
    "ninja MIOpenDriver $EXTRA",
    "./build.sh release -j 8",
    `echo "running MIOpenDriver ${C}"`,
    `aten::mm "[[3, 4], [4, 3]]" "['', '']"`,
  ];
  const tally = { noise: 0 };
  assert.deepEqual(list(["Shape", ...noise, "", `# ${C}`, `  #${LOGGED} ${C}`].join("\n"), tally), []);
  assert.equal(tally.noise, noise.length);
});

Deno.test("what cannot be read for sure is refused, not read in part", () => {
  const texts = [
    `${C}; ${C}`,
    `${C} && ./MIOpenDriver ${C}`,
    `${C} & ./MIOpenDriver ${C}`,
    `"${C}`,
    `${LOGGED} ${C}${LOGGED} ${C}`,
    `${C},12`,
    `${C} ${"-n 1 ".repeat(20000)}`,
  ];
  for (const text of texts) {
    assert.throws(() => operationOf(list(text)[0].command), { cause: "flag" }, text.slice(0, 80));
  }
  for (const count of ["many", "#N/A", "1,200", "12.000"]) {
    assert.ok(Number.isNaN(list(`Count,Shape\n${count},${C}`)[0].calls));
  }
});

Deno.test("spellings and defaults do not make another problem, but any other flag does", () => {
  const name = (text) => operationOf(list(text)[0].command).name;
  const plain = name("conv -n 8 -p 1 -q 1");
  const same = "convfp32 -n 2 --batchsize 08 -z same -g 0 --in_d 0 -Y 1 --in_layout nchw -S -5 -i 10 -t 1 -F 4";
  assert.equal(name(same), plain);
  for (const more of ["-i 5", "-S 0", "-b 1", "-M 0", "-M 1", "-I NHWC"]) {
    assert.notEqual(name(`conv -n 8 -p 1 -q 1 ${more}`), plain);
  }
  assert.equal(name("B=2 A=1 bnorm -n 8 --forw 1 -t 1"), name("A=1 B=2 bnorm -F 1 --batchsize 8"));
});

test("a file reads alike in every saved form, across the pieces that it is read in", (folder) => {
  const lines = Array.from({ length: 9000 }, (_, i) => `µ€😀 ${i} ${"x".repeat(i % 70)}`);
  const text = lines.join("\n") + "\n";
  for (const [name, content] of Object.entries({ ...savedForms(text), CR: text.replaceAll("\n", "\r") })) {
    writeFiles(folder, { file: content });
    assert.ok([...readLineBlocks(`${folder}/file`)].join("").replaceAll(/\r\n?/g, "\n") === text, name);
  }
  writeFiles(folder, { file: "one\n" + "x".repeat(17 * 2 ** 20) });
  assert.throws(
    () => [...readCommands(readLineBlocks(`${folder}/file`), "file")],
    /file:2: the line is longer than the limit/,
  );
});

Deno.test("a damaged list gives commands or refusals", () => {
  const text =
    `Count,Command\n3,"A=1 MIOpenDriver ${C}"\n${LOGGED} ${C}\npool -n 8 \\\n -c 4\nckProfiler grouped_conv_fwd 1 1 0 1 2 0 1 2 1 8 32 16 3 3 28 28 1 1 1 1 1 1 1 1\n`;
  survivesDamage(text, (input) => list(input).map(({ command }) => operationOf(command)), (operations) => {
    for (const operation of operations) {
      for (const word of operation.argumentsFor(operation.parts[0], true)) assert.ok(!word.includes("\0"));
    }
  });
});

Deno.test("a comment in a batch file holds no command, even one that was met before", () => {
  const marks = ["rem ", "REM\t", "@rem ", "  Rem.", "::", ":: ", "// ", "@ECHO ", "cd bin & rem "];
  for (const command of [`MIOpenDriver.exe ${C}`, `${LOGGED} ${C}`]) {
    const comments = marks.filter((mark) => !command.includes("Command") || !/ECHO|&/.test(mark));
    const text = [command, ...comments.map((mark) => mark + command), "rem goes on ^", `remote/MIOpenDriver ${C}`];
    for (const prelude of ["", PRELUDE]) assert.deepEqual(brief(prelude + text.join("\r\n")), [[C, 1], [C, 1]]);
  }
});

Deno.test("a command that holds a variable is refused, not passed over or run as it stands", () => {
  const texts = [
    ...["$op", '"$op"', "${op}", "conv$type", "%op%", "%%o", "{op}", "$(cat op)"].map((op) =>
      `./MIOpenDriver ${op} -n 8`
    ),
    'MIOpenDriver "$@"',
    "MIOpenDriver layernorm $ARGS",
    "$DRIVER $op -n 8",
    '"${MIOPEN_DRIVER}" $op -n 8',
    "%DRIVER% %op% -n 8",
    "ckProfiler $op 1 1 1",
    "ckProfiler gemm 1 $layout 1",
    "bnorm -n $N",
    "conv -S $solver",
  ];
  for (const text of texts) {
    for (const prelude of ["", PRELUDE]) {
      assert.match(list(`${prelude}${text}\n`)[0]?.command.fault.message, /variable/, text);
    }
  }
  assert.deepEqual(brief("cp bin/MIOpenDriver $DEST\nconv -_ 3 -$ 1 -% 0"), [["conv -_ 3 -$ 1 -% 0", 1]]);
});

Deno.test("the driver's echo is no second call, but a repeated line or run is", () => {
  const echo = `MIOpenDriver ${C}`;
  const output = "PRNG seed: 12345678\nGPU Kernel Time Forward Conv. Elapsed: 1.0 ms (average)";
  const calls = [
    [1, `user@host:~$ ./MIOpenDriver ${C}`, `MIOpenDriver: ${C}`],
    [1, `[root@host bin]# ${echo} 2>&1 | tee log`, "libdrm: no amdgpu.ids", echo],
    [1, `+ A=1 ./bin/${echo}`, echo],
    [1, `./bin/${echo}`, echo, output],
    [1, echo, echo, output],
    [2, `$ ${echo}`, echo, output, `$ ${echo}`, echo, output],
    [2, echo, output, echo, output],
    [2, `$ ${echo}`, `$ ${echo}`],
    [2, `./bin/${echo}`, echo],
    [2, `MIOpenDriver: ${C}`, `MIOpenDriver: ${C}`],
    [3, echo, echo, echo, PRELUDE],
  ];
  for (const [count, ...lines] of calls) {
    const text = lines.join("\n") + "\n";
    for (const prelude of ["", PRELUDE]) assert.deepEqual(brief(prelude + text), Array(count).fill([C, 1]), text);
  }
});

Deno.test("only -V 1 verifies", () => {
  const verifies = (text) => operationOf(list(text)[0].command).verify;
  for (const base of ["conv", "bnorm"]) {
    assert.deepEqual(["", "-V 1", "-V 0", "-V 2", "--verify -1"].map((flag) => verifies(`${base} -n 8 ${flag}`)), [
      true,
      true,
      false,
      false,
      false,
    ]);
  }
});

Deno.test("an RNN and a GEMM are asked for their times", () => {
  const started = (text, verify) => operationOf(list(text)[0].command).argumentsFor("other", verify).join(" ");
  assert.equal(started("rnn -n 8", true), "rnn -n 8 -w 1 -t 1");
  assert.equal(started("rnn -n 8 -w 2", true), "rnn -n 8 -w 2 -t 1");
  assert.equal(started("ckProfiler gemm 1 0 1 2 0 0 256 256 64", false), "gemm 1 0 0 2 0 1 256 256 64");
  assert.equal(started("ckProfiler novel 1 0 1 2 0 0 256 256 64", false), "novel 1 0 1 2 0 0 256 256 64");
});

Deno.test("a logged transposed convolution gets the total of its groups' channels, and a typed one stays", () => {
  const words = "conv -c 4 -k 4 -g 2 -m trans -F 1 -t 1";
  const [logged, typed] = list(`${LOGGED} ${words}\n./bin/MIOpenDriver ${words}`).map(({ command }) => command);
  assert.deepEqual([logged.words.join(" "), typed.words.join(" ")], [words.replace("-k 4", "-k 8"), words]);
  assert.match(logged.text, / -k 8 /);
});
