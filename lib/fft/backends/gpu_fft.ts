import { UserError } from "../../core/errors.ts";
import { type Layout, layoutOf, type Transform } from "../problem.ts";
import { type Backend, Skipped } from "./backend.ts";
import { floatsFor, gridOf, rearrangesInPlace } from "./geometry.ts";
import { Gpu } from "./gpu_runtime.ts";
import { GpuClock, GpuStage } from "./gpu_stage.ts";
import { bind, findLibrary, hasSymbol, longs, outValue } from "./library.ts";

/** One end of a transform in the "advanced data layout" of cuFFT and hipFFT. */
export interface Embedding {
  /** The sizes of the array that the data is a corner of. Left out, the layout is the default one. */
  embed?: readonly number[];
  stride: number;
  dist: number;
}

function embeddingOf({ shape, stride, dist }: Layout): Embedding {
  const embed = shape.map((count, axis) => axis === 0 ? count : stride[axis - 1]! / stride[axis]!);
  if (embed.some((size, axis) => !Number.isInteger(size) || size < shape[axis]!)) {
    throw new Skipped("cuFFT and hipFFT need each stride to be a multiple of the next, and to span that axis");
  }
  return { embed, stride: stride.at(-1)!, dist };
}

/** The input's and the output's layout. Skips what the libraries cannot express, or would get wrong unnoticed. */
function embeddingsOf(transform: Transform): [input: Embedding, output: Embedding] {
  if (rearrangesInPlace(transform)) {
    throw new Skipped("in place, cuFFT and hipFFT need each row of the output to replace that of the input");
  }
  const { length, batch, direction, real, inplace, precision } = transform;
  const ends = (of: Transform): [Embedding, Embedding] => [
    embeddingOf(layoutOf(of, "input")),
    embeddingOf(layoutOf(of, "output")),
  ];
  const [input, output] = ends(transform);
  const dense = ends({ length, batch, direction, real, inplace, precision });
  if (JSON.stringify([input, output]) !== JSON.stringify(dense)) return [input, output];
  return [{ ...input, embed: undefined }, { ...output, embed: undefined }];
}

// A plan is a pointer in hipFFT on AMD, and an int elsewhere. Both travel in one little-endian 64-bit register.
const PLAN = "u64";
const EMBEDDING = ["buffer", "i64", "i64"] as const;
const COMPLEX = { parameters: [PLAN, "u64", "u64", "i32"], result: "i32" } as const;
const REAL = { parameters: [PLAN, "u64", "u64"], result: "i32" } as const;

/** The calls that cuFFT and hipFFT share, but for the prefix. */
const FFT_SIGNATURES = {
  GetVersion: { parameters: ["buffer"], result: "i32" },
  Create: { parameters: ["buffer"], result: "i32" },
  Destroy: { parameters: [PLAN], result: "i32" },
  SetAutoAllocation: { parameters: [PLAN, "i32"], result: "i32" },
  MakePlanMany64: {
    parameters: [PLAN, "i32", "buffer", ...EMBEDDING, ...EMBEDDING, "i32", "i64", "buffer"],
    result: "i32",
  },
  SetWorkArea: { parameters: [PLAN, "u64"], result: "i32" },
  ExecC2C: COMPLEX,
  ExecZ2Z: COMPLEX,
  ExecR2C: REAL,
  ExecD2Z: REAL,
  ExecC2R: REAL,
  ExecZ2D: REAL,
} as const;

const TYPES = { C2C: 0x29, R2C: 0x2a, C2R: 0x2c, Z2Z: 0x69, D2Z: 0x6a, Z2D: 0x6c };

/** The statuses that mean "not this problem". */
const REFUSALS: Readonly<Record<number, string>> = {
  2: "out of memory",
  8: "a size that it does not support",
  14: "not implemented",
  16: "not supported",
};

const CUDA_RUNTIMES = ["libcudart.so", "libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"];

function typeOf({ real, direction, precision }: Transform): keyof typeof TYPES {
  if (precision === "double") return !real ? "Z2Z" : direction < 0 ? "D2Z" : "Z2D";
  return !real ? "C2C" : direction < 0 ? "R2C" : "C2R";
}

/** hipFFT links to the runtime that it was built for. cuFFT holds a private copy, so CUDA's is looked for. */
function openGpu(path: string, device: number): Gpu {
  if (hasSymbol(path, "hipMalloc")) return new Gpu(path, "hip", device);
  if (hasSymbol(path, "cudaMalloc")) return new Gpu(path, "cuda", device);
  if (!hasSymbol(path, "cufftCreate")) throw new UserError(`${path} links to neither HIP nor cuFFT. Check its build.`);
  const beside = CUDA_RUNTIMES.map((name) => path.replace(/[^/]*$/, name));
  const runtime = findLibrary([...beside, ...CUDA_RUNTIMES], "the CUDA runtime", "Add its folder to LD_LIBRARY_PATH");
  return new Gpu(runtime, "cuda", device);
}

function layoutArguments({ embed, stride, dist }: Embedding): [BigInt64Array<ArrayBuffer> | null, bigint, bigint] {
  return [embed ? longs(embed) : null, BigInt(stride), BigInt(dist)];
}

/** The bytes from one transform of the batch to the next. */
function distanceOf(transform: Transform, end: "input" | "output", launches: number): bigint {
  const step = gridOf(transform, end).axes[0]?.step ?? 0;
  if (launches > 1 && step % 2 !== 0) throw new Skipped("a looped plan needs an even distance between real arrays");
  return BigInt(step * floatsFor(transform).BYTES_PER_ELEMENT);
}

export interface GpuOptions {
  device: number;
  /** One plan for the whole batch, or a plan for one transform that is launched for each. */
  planning: "batched" | "looped";
}

/** cuFFT, or hipFFT on either vendor's GPU. */
export function gpuBackend(name: "cufft" | "hipfft", path: string, options: GpuOptions): Backend<GpuStage> {
  const { device, planning } = options;
  const fft = bind(path, name, FFT_SIGNATURES);
  const gpu = openGpu(path, device);
  function check(call: keyof typeof FFT_SIGNATURES, status: number): void {
    if (status === 0) return;
    if (status in REFUSALS) throw new Skipped(`${name}${call} refuses this problem: ${REFUSALS[status]}`);
    throw new UserError(`${path}: ${name}${call} failed with status ${status}. See ${name}Result in its header.`);
  }

  /** Makes a plan for a part of the batch, and gives the call that launches it. */
  function prepare(plan: bigint, stage: GpuStage, batch: number): (from: bigint, to: bigint) => void {
    const { transform } = stage;
    const { length, direction } = transform;
    const type = typeOf(transform);
    const [input, output] = embeddingsOf(transform);
    const shape = [length.length, longs(length), ...layoutArguments(input), ...layoutArguments(output)] as const;
    // With the work area in our hands, a lack of memory cannot pass for an internal error.
    check("SetAutoAllocation", fft.SetAutoAllocation(plan, 0));
    const workBytes = outValue((cell) =>
      check("MakePlanMany64", fft.MakePlanMany64(plan, ...shape, TYPES[type], BigInt(batch), cell))
    );
    if (workBytes > 0n) check("SetWorkArea", fft.SetWorkArea(plan, stage.allocate(Number(workBytes))));
    const call = `Exec${type}` as const;
    if (call === "ExecC2C" || call === "ExecZ2Z") {
      return (from, to) => check(call, fft[call](plan, from, to, direction));
    }
    return (from, to) => check(call, fft[call](plan, from, to));
  }

  const version = outValue((cell) => check("GetVersion", fft.GetVersion(cell)));
  const clock = new GpuClock(gpu);
  return {
    title: `${name} ${version}, ${path}, plan ${planning}, ${gpu.prefix} device ${device}`,
    place: gpu.prefix,
    // The first problem raises the GPU's clocks, and they stay up.
    warmup: { firstMs: 10, laterMs: 0 },
    hostBytes: () => 0,
    createStage: (transform, timing) => new GpuStage(clock, transform, timing),
    plan(transform, stage) {
      const launches = planning === "looped" ? transform.batch : 1;
      const inputDistance = distanceOf(transform, "input", launches);
      const outputDistance = distanceOf(transform, "output", launches);
      const plan = outValue((cell) => check("Create", fft.Create(cell)));
      const free = (): void => void fft.Destroy(plan);
      try {
        const execute = prepare(plan, stage, transform.batch / launches);
        const calls = Array.from({ length: launches }, (_, i) => {
          const from = stage.input + BigInt(i) * inputDistance;
          const to = stage.output + BigInt(i) * outputDistance;
          return () => execute(from, to);
        });
        return { time: stage.timer(calls), free };
      } catch (error) {
        free();
        gpu.forgetError();
        throw error;
      }
    },
  };
}
