// Seeded kernels that differ in their registers, spills, stacks, shared memory, barriers and blocks.
import { seededRandom } from "../../lib/core/random.ts";

export interface PtxShape {
  name: string;
  /** How many values are alive through its loop. */
  values: number;
  sharedBytes?: number;
  /** Of an array that is indexed at run time. */
  localBytes?: number;
  barriers?: number;
  mostRegisters?: number;
  threads?: number;
}

function range(count: number): number[] {
  return Array.from({ length: count }, (_, i) => i);
}

function pickerOf(seed: number | string): <T>(choices: readonly T[]) => T {
  const random = seededRandom(seed);
  return (choices) => choices[Math.floor(random() * choices.length)]!;
}

export function ptxKernel(
  { name, values, sharedBytes, localBytes, barriers = 0, mostRegisters, threads }: PtxShape,
): string {
  const each = (line: (i: number) => string): string => range(values).map(line).join("\n");
  const through = (space: string, bytes?: number): string =>
    !bytes ? "" : `{ .${space} .align 4 .b8 room[${bytes}]; mov.u64 %a, room; cvt.u64.u32 %b, %n; add.u64 %b, %a, %b;
      st.${space}.f32 [%b], %v0; cvt.u64.u32 %b, %t; add.u64 %b, %a, %b; ld.${space}.f32 %v0, [%b]; }`;
  return `.visible .entry ${name}(.param .u64 data, .param .u32 rounds)
${threads ? `.maxntid ${threads}, 1, 1` : ""} ${mostRegisters ? `.maxnreg ${mostRegisters}` : ""}
{
.reg .f32 %v<${values}>; .reg .u64 %p, %a, %b; .reg .u32 %n, %t; .reg .pred %more;
ld.param.u64 %p, [data]; ld.param.u32 %n, [rounds]; mov.u32 %t, %tid.x; mad.wide.u32 %p, %t, 4, %p;
${each((i) => `ld.global.f32 %v${i}, [%p+${4096 * i}];`)}
${through("shared", sharedBytes)} ${through("local", localBytes)}
${barriers > 0 ? `bar.sync ${barriers - 1};` : ""}
again: .pragma "nounroll";
${each((i) => `fma.rn.f32 %v${i}, %v${i}, %v${(i + 7) % values}, %v${(i + 1) % values};`)}
sub.u32 %n, %n, 1; setp.ne.u32 %more, %n, 0; @%more bra again;
${each((i) => `st.global.f32 [%p+${4096 * i}], %v${i};`)}
ret;
}
`;
}

export function ptxModule(kernels: readonly PtxShape[]): string {
  return `.version 8.0\n.target sm_75\n.address_size 64\n${kernels.map(ptxKernel).join("")}`;
}

/** `threads` has the launch bounds of the kernels that have any. */
export function ptxSource(count: number, seed: number): { text: string; threads: Map<string, number | undefined> } {
  const pick = pickerOf(seed);
  const kernels = range(count).map((i) => ({
    name: `k${i}`,
    values: pick([2, 8, 20, 30, 45, 60, 90, 130]) + pick(range(8)),
    sharedBytes: pick([0, 0, 4, 1200, 7000, 12288, 20000, 33000, 49152]),
    localBytes: pick([0, 0, 0, 64, 400]),
    barriers: pick([0, 1, 1, 4, 16]),
    ...pick([{}, { mostRegisters: pick([24, 32, 64]) }, { threads: pick([32, 64, 96, 128, 200, 384, 1024]) }]),
  }));
  return { text: ptxModule(kernels), threads: new Map(kernels.map(({ name, threads }) => [name, threads])) };
}

/** OpenCL, which needs no headers and no host. */
export function amdSource(count: number, target: string): string {
  const pick = pickerOf(target);
  return range(count).map((i) => {
    const values = pick([2, 8, 20, 30, 45, 60, 90, 130]) + pick(range(8));
    const threads = pick([64, 128, 192, 256, 512, 1024]);
    const bounds = pick([`reqd_work_group_size(${threads}, 1, 1)`, `amdgpu_flat_work_group_size(1, ${threads})`]);
    const limit = pick(["", "", "", ", amdgpu_num_vgpr(32)", ", amdgpu_waves_per_eu(1, 4)"]);
    const floats = pick([0, 0, 1, 300, 1750, 3072, 5000, 8250, 16384]);
    const each = (line: (i: number) => string): string => range(values).map(line).join(" ");
    return `kernel __attribute__((${bounds}${limit})) void k${i}(global float *p, int n) {
  int t = __builtin_amdgcn_workitem_id_x();
  ${each((v) => `float v${v} = p[t + ${1024 * v}];`)}
  ${floats ? `volatile local float room[${floats}]; room[t] = v0; v0 = room[n];` : ""}
  _Pragma("nounroll") while (n--) { ${each((v) => `v${v} = v${v} * v${(v + 7) % values} + v${(v + 1) % values};`)} }
  ${each((v) => `p[t + ${1024 * v}] = v${v};`)}
}
`;
  }).join("");
}
