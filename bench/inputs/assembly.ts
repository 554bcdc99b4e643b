// Assembly of any size, grown from a compiled dispatcher in two ways.
import { fileURLToPath } from "node:url";

function fixture(name: string): string {
  return fileURLToPath(new URL(`../../fixtures/asm/${name}`, import.meta.url));
}

/** The path of the dispatcher, of 24 kB, and the last two arguments of a call that patches it. */
export const DISPATCHER: string = fixture("gfx942.s");
export const CALLEES_AND_TARGET: readonly string[] = [fixture("gfx942.json"), "gfx942"];

const small = Deno.readTextFileSync(DISPATCHER);

/** The same three kernels, with their instructions repeated. */
export function withLongCode(bytes: number): string {
  const instructions = small.match(/^\t(s|v|global|flat|ds)_.*\n/gm)!.join("");
  return small.replaceAll("\ts_endpgm\n", (end) => instructions.repeat(bytes / 3 / instructions.length) + end);
}

/** Renamed copies of the kernels and of their metadata. Almost half of the lines are then directives. */
export function withManyKernels(bytes: number): string {
  const cuts = ["\t.protected\trun_one", "\t.p2alignl", "  - .agpr_count", "amdhsa.target"]
    .map((mark) => small.indexOf(mark));
  const [head, code, middle, items, tail] = [0, ...cuts].map((start, i) => small.slice(start, cuts[i]));
  const length = Math.round(bytes / (code!.length + items!.length));
  const copies = (text: string): string =>
    Array.from({ length }, (_, i) => text.replace(/run_|\.LBB|\.Lfunc_end/g, `$&${i}_`)).join("");
  return head + copies(code!) + middle + copies(items!) + tail;
}
