// Compiles generated kernels, and lists where `why` differs from ptxas, CUDA's occupancy calculator and LLVM.
// The benchmark and the tests share it.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { amdSource, ptxSource } from "./kernels.ts";

/** How many kernels were checked, how many of them spill, and each figure that differs. */
export interface Agreement {
  kernels: number;
  spilling: number;
  limits: Set<unknown>;
  faults: string[];
}

type Side = Record<string, number | string | null>;
/** Runs `why` with these arguments, and gives the JSON of each kernel's new side. */
export type AskWhy = (args: string[]) => Promise<{ kernels: { new: Side }[] }>;

/** Threads and KiB of shared memory of an SM, from the table of compute capabilities in CUDA's programming guide. */
const DEVICES: Readonly<Record<number, readonly [number, number]>> = {
  75: [1024, 64],
  80: [2048, 164],
  86: [1536, 100],
  87: [1536, 164],
  89: [1536, 100],
  90: [2048, 228],
  100: [2048, 228],
  103: [2048, 228],
  110: [1536, 228],
  120: [1536, 100],
};
export const SM_VERSIONS: readonly number[] = Object.keys(DEVICES).map(Number);

/** Gives stdout and then stderr. */
export function output([program = "", ...args]: readonly string[], cwd: string): string {
  const { success, stdout, stderr } = new Deno.Command(program, { args, cwd }).outputSync();
  const text = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  if (!success) throw new Error(`${program} failed: ${text.slice(-2000)}`);
  return text;
}

function agreementOf(sides: readonly Side[], wanted: ReadonlyMap<string, Side>, where: string): Agreement {
  const found = new Map(sides.map((side) => [side.symbol, side]));
  const faults = [...wanted].flatMap(([name, figures]) =>
    Object.entries(figures).filter(([key, value]) => found.get(name)?.[key] !== value)
      .map(([key, value]) => `${where} ${name} ${key}: ${found.get(name)?.[key]}, not ${value}`)
  );
  const spilling = sides.filter((side) => side.spillStoreBytes || side.spilledRegisters).length;
  return { kernels: wanted.size, spilling, limits: new Set(sides.map(({ limitedBy }) => limitedBy)), faults };
}

async function sidesIn(why: AskWhy, file: string, ...flags: string[]): Promise<Side[]> {
  return (await why([file, file, ...flags])).kernels.map((kernel) => kernel.new);
}

/** Checks the cubin and the log. `calculator` is the program built from calculator.cpp. */
export async function checkNvidia(
  why: AskWhy,
  cwd: string,
  sm: number,
  count: number,
  calculator: string,
): Promise<Agreement> {
  const { text, threads } = ptxSource(count, sm);
  Deno.writeTextFileSync(join(cwd, "k.ptx"), text);
  const log = output(["ptxas", "-v", `-arch=sm_${sm}`, "k.ptx", "-o", "k.cubin"], cwd);
  Deno.writeTextFileSync(join(cwd, "k.log"), log);
  const printed = new Map<string, Side>();
  const withOccupancy = new Map<string, Side>();
  for (const entry of log.split("Compiling entry function '").slice(1)) {
    const name = entry.slice(0, entry.indexOf("'"));
    const number = (words: string): number => Number(entry.match(`(\\d+) ${words}`)?.[1] ?? 0);
    const figures = {
      registers: number("registers"),
      stackBytes: number("bytes stack frame"),
      spillStoreBytes: number("bytes spill stores"),
      spillLoadBytes: number("bytes spill loads"),
      sharedBytes: number("bytes smem"),
      barriers: number("barriers"),
    };
    const launch = [
      sm,
      ...DEVICES[sm]!,
      threads.get(name) ?? 256,
      figures.registers,
      figures.sharedBytes,
      figures.barriers,
    ];
    printed.set(name, figures);
    withOccupancy.set(name, { ...figures, warps: Number(output([calculator, ...launch.map(String)], cwd)) });
  }
  const ofCubin = agreementOf(await sidesIn(why, join(cwd, "k.cubin")), withOccupancy, `sm_${sm}`);
  const ofLog = agreementOf(await sidesIn(why, join(cwd, "k.log")), printed, `sm_${sm}'s log`);
  return { ...ofCubin, faults: [...ofCubin.faults, ...ofLog.faults] };
}

/** Checks the code object and the assembly against LLVM's remarks. `flags` may add `-mwavefrontsize64` or `-mcumode`. */
export async function checkAmd(
  why: AskWhy,
  cwd: string,
  [target = "", ...flags]: readonly string[],
  count: number,
): Promise<Agreement> {
  Deno.writeTextFileSync(join(cwd, "k.cl"), amdSource(count, target));
  const clang = ["clang-22", "--target=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-nogpulib", ...flags];
  const remarks = output([...clang, "-O2", "-S", "k.cl", "-Rpass-analysis=kernel-resource-usage"], cwd);
  output([...clang, "k.s", "-o", "k.hsaco"], cwd);
  const printed = new Map<string, Side>();
  for (const entry of remarks.split("Function Name: ").slice(1)) {
    const number = (words: string): number => Number(entry.match(`${words}[^:\\n]*: (\\d+)`)?.[1] ?? 0);
    const [vgprs, agprs] = [number(" VGPRs"), number("AGPRs")];
    printed.set(entry.split(" ")[0]!, {
      registers: target === "gfx908" || agprs === 0 ? Math.max(vgprs, agprs) : 4 * Math.ceil(vgprs / 4) + agprs,
      scalarRegisters: number("TotalSGPRs"),
      stackBytes: number("ScratchSize"),
      spilledRegisters: number("VGPRs Spill"),
      spilledScalarRegisters: number("SGPRs Spill"),
      sharedBytes: number("LDS Size"),
      warps: number("Occupancy"),
    });
  }
  const where = [target, ...flags].join(" ");
  const ofObject = agreementOf(await sidesIn(why, join(cwd, "k.hsaco")), printed, where);
  const ofAssembly = agreementOf(await sidesIn(why, join(cwd, "k.s")), printed, `${where}'s assembly`);
  return { ...ofObject, faults: [...ofObject.faults, ...ofAssembly.faults] };
}

export function buildCalculator(cwd: string): string {
  const source = fileURLToPath(new URL("calculator.cpp", import.meta.url));
  output(["nvcc", "--cudart=none", "--no-device-link", source, "-o", "calculator"], cwd);
  return join(cwd, "calculator");
}
