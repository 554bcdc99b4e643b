import { cpSync } from "node:fs";
import { pin } from "../support/golden.ts";
import { fixture, test } from "../support/harness.ts";

// The patched assembly itself is pinned by fixtures/asm/*.expected.s.
const CALLS = {
  report: [["in.s", "out.s", "max.json", "gfx942", "--report"], ["json"]],
  dry_run: [["in.s", "out.s", "max.json", "gfx942", "--dry-run"], []],
  check: [["--check", "in.s", "max.json", "gfx942"], []],
};

for (const [name, [args, formats]] of Object.entries(CALLS)) {
  test(`patch_dispatcher: ${name}`, async (cwd) => {
    cpSync(fixture("asm/gfx942.s"), `${cwd}/in.s`);
    cpSync(fixture("asm/gfx942.json"), `${cwd}/max.json`);
    await pin("patch_dispatcher", name, args, { cwd, formats });
  });
}
