import assert from "node:assert/strict";
import { writes } from "../../lib/build/commits/writers.ts";

Deno.test("code that writes a file is told from code that reads it, or writes beside it", () => {
  const writing = [
    ["b.py", "memo.npy", 'P = os.path.join(HERE, "memo.npy")\nif not exists(P): np.save(P, f())'],
    ["b.py", "memo", 'D = Path("memo")\npath = D / f"{key}.pt"\ntorch.save(x, path)'],
    ["b.py", "t.pkl", 'with open("t.pkl", "wb") as f: pass'],
    ["b.py", "t.json", 'p.add_argument("--table", default="t.json")\nPath(args.table).write_text(s)'],
    ["b.c", "t.bin", '#define TABLE "t.bin"\nf = fopen(TABLE, "wb");'],
    ["b.cu", "t.bin", 'const char *name = "t.bin";\nstd::ofstream out(name);'],
    ["b.sh", "t.bin", 'T="$(dirname "$0")/t.bin"\n./gen > "$T"'],
    ["Makefile", "gen.h", "GEN := gen.h\n$(GEN): gen.py"],
    ["", "t", "sh -c [ -f t ] || cp n t"],
  ];
  const reading = [
    ["b.py", "in.npy", 'x = np.load("in.npy")\nnp.save("out.npy", x)'],
    ["b.py", "data", 'D = "data"\nnp.save(os.path.join(D, "out.npy"), x)\njson.dump({"data": x}, f)'],
    ["b.c", "in.bin", 'f = fopen("in.bin", "rb");'],
    ["b.sh", "data", "./b data/$1 > data/out.txt"],
    ["b.sh", "in.bin", "[ -f in.bin ] || curl -o in.bin $URL\ncp in.bin /dev/shm"],
    ["Makefile", "config.mk", "-include config.mk\nbench: config.mk\n\t# cp a config.mk"],
  ];
  for (const [path, name, text] of writing) assert.ok(writes({ path, text }, name), text);
  for (const [path, name, text] of reading) assert.ok(!writes({ path, text }, name), text);
});
