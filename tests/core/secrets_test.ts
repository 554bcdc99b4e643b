import assert from "node:assert/strict";
import { findSecrets } from "../../lib/core/secret_search.ts";
import { Concealer } from "../../lib/core/secrets.ts";
import { shorten } from "../../lib/core/text.ts";
import { joinWords } from "../../lib/core/words.ts";

const concealed = (...words) => new Concealer(findSecrets(words)).json(words);
const sides = (...envs) => concealed(...envs.flatMap((env) => ["--env", env])).filter((word) => word !== "--env");

Deno.test("a credential is secret even where the sides differ in it", () => {
  const variables = [
    "HF_TOKEN=madeup",
    "DB_PASSWORD=1234",
    "AWS_SECRET_ACCESS_KEY=/madeup/x",
    "WANDB_API_KEY=madeup",
    "H=ghp_madeup0123456789",
    "X=madeup0123456789madeup0123",
    "CUDA_X=madeup0123456789madeup0123",
  ];
  for (const variable of variables) {
    const [name] = variable.split("=");
    assert.deepEqual(sides(variable, ""), [`${name}=<secret:${name}>`, ""]);
  }
  assert.deepEqual(sides("TOKEN=madeup1", "TOKEN=madeup2"), ["TOKEN=<secret:TOKEN>", "TOKEN=<secret:TOKEN_2>"]);
});

Deno.test("a value that all sides share is secret, unless it is plainly a setting", () => {
  assert.deepEqual(sides("X=opensesame T=64", "X=opensesame T=128"), ["X=<secret:X> T=64", "X=<secret:X> T=128"]);
  assert.deepEqual(concealed("X=opensesame ./old", "env X=opensesame ./new"), [
    "X=<secret:X> ./old",
    "env X=<secret:X> ./new",
  ]);
  const plain = "N=1048576 MODE=fast MAX_TOKEN=4096 TOKENIZERS_PARALLELISM=false LD_LIBRARY_PATH=build/lib " +
    "MIOPEN_FIND_MODE=DYNAMIC_HYBRID DATA=/data/set TOKEN_FILE=secrets/hf OUT={out}/x.json TILE={TILE}";
  assert.deepEqual(sides(plain), [plain]);
});

Deno.test("what names a side or a case stays", () => {
  for (
    const words of [
      ["--env", "BACKEND=cutlass", "--env", "BACKEND=triton_v2"],
      ["--env", "", "--env=MODEL=hf_DistilBert"],
      ["./b", "BACKEND=cutlass ./b"],
      ["--param", "KEY=float32,float64", "--case=TOKEN=a,b", "./b --key float32 --tokens 128"],
      ["sh -c 'TOKEN=$TOKEN ./b'", "y=sorted(values, key=length)", "--repository", "ssh://git@host.invalid/x"],
    ]
  ) assert.deepEqual(concealed(...words), words);
});

Deno.test("a credential is found anywhere in a command, however it is quoted", () => {
  const words = [
    "--repository=https://ci:madeup@host.invalid/x.git",
    "https://madeup1@host.invalid/x?access_token=madeup0123456",
    "sh -c 'export API_KEY=madeup2; ./b'",
    "./b --hf-token madeup3456789",
    "--env=CONN='Server=x;Password=madeup5'",
    "--env=URL='https://host.invalid/?access_token=madeup6'",
    "--env",
    joinWords([`PASSWORD=it's "madeup" \\ too`]),
    "--env=TOKEN='madeup4 is left open",
  ];
  assert.doesNotMatch(concealed(...words).join(), /madeup/);
  assert.deepEqual(findSecrets(concealed(...words)), []);
});

Deno.test("a value that may be a case's name goes only from logs, and no message keeps a secret's start", () => {
  const concealer = new Concealer(findSecrets(["--env", "MODEL=resnet50 TOKEN=madeup0123456789"]));
  assert.equal(concealer.text("resnet50/fwd madeup0123456789"), "resnet50/fwd <secret:TOKEN>");
  assert.equal(concealer.log("no resnet50"), "no <secret:MODEL>");
  assert.equal(concealer.text(shorten("denied: madeup0123456789", 20)), "denied: <secret:TOKEN>…");
});
