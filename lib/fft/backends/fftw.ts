import { sum } from "../../core/numbers.ts";
import { layoutOf, type Transform } from "../problem.ts";
import { type Backend, Skipped } from "./backend.ts";
import { bufferBytes } from "./geometry.ts";
import { HostStage } from "./host.ts";
import { addressOf, bind, canLoad, hasSymbol, longs, tryBind } from "./library.ts";

/** FFTW's planner flags, by the value of `--plan`. */
const FLAGS = { estimate: 64, measure: 0, patient: 32 };

const PROBLEM = ["i32", "buffer", "i32", "buffer", "buffer", "buffer"] as const;
const SIGNATURES = {
  plan_guru64_dft: { parameters: [...PROBLEM, "i32", "u32"], result: "pointer" },
  plan_guru64_dft_r2c: { parameters: [...PROBLEM, "u32"], result: "pointer" },
  plan_guru64_dft_c2r: { parameters: [...PROBLEM, "u32"], result: "pointer" },
  execute: { parameters: ["pointer"], result: "void" },
  destroy_plan: { parameters: ["pointer"], result: "void" },
} as const;
const WISDOM = { forget_wisdom: { parameters: [], result: "void" } } as const;

// Twiddle factors and buffers, at their largest for a prime length.
const TABLE_NUMBERS_PER_POINT = 16;

/** Each precision is a library of its own: `libfftw3.so` for double, and `libfftw3f.so` beside it for single. */
function libraryFor(path: string, prefix: string): string | undefined {
  const twin = path.replace(/fftw3f?(?=[^/]*$)/, prefix === "fftwf_" ? "fftw3f" : "fftw3");
  return [path, twin].find((candidate) => canLoad(candidate) && hasSymbol(candidate, `${prefix}execute`));
}

/**
 * At some lengths FFTW allocates in every call. Depending on the state of its heap, glibc may hand that memory back and
 * fault it in again each time, which doubles the time in some processes and not in others.
 */
function keepFreedMemory(): void {
  const LIBC = "libc.so.6";
  const TRIM_THRESHOLD = -1;
  const MMAP_THRESHOLD = -3;
  if (!canLoad(LIBC) || !hasSymbol(LIBC, "mallopt")) return;
  const { mallopt } = bind(LIBC, "", { mallopt: { parameters: ["i32", "i32"], result: "i32" } });
  mallopt(MMAP_THRESHOLD, 32 << 20);
  mallopt(TRIM_THRESHOLD, 1 << 30);
}

/** FFTW, or any library with its guru interface, on one thread. */
export function fftwBackend(
  path: string,
  { precision }: Transform,
  planning: keyof typeof FLAGS,
): Backend<HostStage> {
  const prefix = precision === "double" ? "fftw_" : "fftwf_";
  const library = libraryFor(path, prefix);
  if (!library) throw new Skipped(`${path} has no ${precision} precision, nor has a library beside it`);
  const fftw = bind(library, prefix, SIGNATURES);
  // Libraries that only imitate FFTW have no wisdom.
  const wisdom = tryBind(library, prefix, WISDOM);
  const flags = FLAGS[planning];
  keepFreedMemory();
  return {
    title: `fftw, ${library}, plan ${planning}`,
    place: "host",
    warmup: { firstMs: 10, laterMs: 10 },
    hostBytes(transform) {
      const { input, total } = bufferBytes(transform);
      const tables = TABLE_NUMBERS_PER_POINT * (precision === "double" ? 8 : 4) * sum(transform.length);
      return total + input + tables;
    },
    createStage: (transform) => new HostStage(transform, addressOf),
    plan(transform, stage) {
      const { length, batch, real, direction } = transform;
      const input = layoutOf(transform, "input");
      const output = layoutOf(transform, "output");
      // Arrays of `fftw_iodim64`: a length, an input stride and an output stride each.
      const axes = longs(length.flatMap((n, axis) => [n, input.stride[axis]!, output.stride[axis]!]));
      const batches = longs([batch, input.dist, output.dist]);
      const problem = [length.length, axes, 1, batches, stage.input, stage.output] as const;
      const plan = !real
        ? fftw.plan_guru64_dft(...problem, direction, flags)
        : (direction < 0 ? fftw.plan_guru64_dft_r2c : fftw.plan_guru64_dft_c2r)(...problem, flags);
      if (plan === null) throw new Skipped(`${library} has no plan for this layout`);
      const { execute } = fftw;
      const run = (): void => execute(plan);
      return {
        time: () => stage.time(run),
        free() {
          fftw.destroy_plan(plan);
          // Otherwise a plan would depend on which problems came before it.
          wisdom?.forget_wisdom();
        },
      };
    },
  };
}
