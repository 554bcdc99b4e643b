// `why` against ptxas, CUDA's occupancy calculator and LLVM, and its cost on a library of 10,000 kernels.
// Needs nvcc, clang-22 and lld-22. With nvdisasm on the PATH, its time counts too.
import { join } from "node:path";
import { Buffer } from "node:buffer";
import { sum } from "../lib/core/numbers.ts";
import { conclude, type Figure, race, scratchFolder, script } from "./support.ts";
import {
  type Agreement,
  type AskWhy,
  buildCalculator,
  checkAmd,
  checkNvidia,
  output,
  SM_VERSIONS,
} from "./why/agreement.ts";
import { ptxModule } from "./why/kernels.ts";

const AMD_TARGETS = [
  "906",
  "908",
  "90a",
  "942",
  "950",
  "1010",
  "1030",
  "1100",
  "1100 -mwavefrontsize64",
  "1201 -mcumode",
  "1250",
];
const EACH = 30;
const MODULES = 50;
const IN_MODULE = 200;

const cwd = scratchFolder();
const why: AskWhy = (args) => Promise.resolve(JSON.parse(output([...script("why"), ...args, "--json", "-"], cwd)));

function figuresOf(judge: string, checks: readonly Agreement[]): Figure[] {
  const faults = checks.flatMap((check) => check.faults);
  for (const fault of faults) console.error(fault);
  return [
    {
      name: `kernels checked against ${judge}`,
      value: sum(checks.map(({ kernels }) => kernels)),
      unit: "",
      atLeast: 200,
    },
    { name: "  of which spill", value: sum(checks.map(({ spilling }) => spilling)), unit: "", atLeast: 20 },
    { name: "  figures that differ", value: faults.length, unit: "", atMost: 0 },
  ];
}

/** Compiling 10,000 kernels would take many minutes, so one module is compiled, and its copies are renamed. */
function buildLibrary(name: string, moreValues: number): string {
  const kernels = Array.from({ length: IN_MODULE }, (_, i) => ({
    name:
      `_ZN7cutlass6KernelINS_4gemm6kernel13GemmUniversalINS1_11threadblock13MmaMultistageINS1_9GemmShapeILi${i + 1}E` +
      "Li7000ELi32EEENS_6half_tENS_6layout8RowMajorELi3EEENS_8epilogue17LinearCombinationIfLi8EEELb1EEEEEvNT_6ParamsE",
    values: 40 + i % 120 + moreValues,
  }));
  Deno.writeTextFileSync(join(cwd, "m.ptx"), ptxModule(kernels));
  output(["ptxas", "-arch=sm_90", "m.ptx", "-o", "m.cubin"], cwd);
  const cubin = Buffer.from(Deno.readFileSync(join(cwd, "m.cubin"))).toString("latin1");
  const lines = Array.from({ length: MODULES }, (_, i) => {
    Deno.writeFileSync(join(cwd, "c.cubin"), Buffer.from(cubin.replaceAll("Li7000E", `Li${1000 + i}E`), "latin1"));
    output(["fatbinary", `--create=${i}.fatbin`, "-64", "--compress-all", "--image3=kind=elf,sm=90,file=c.cubin"], cwd);
    return `.balign 8\n.incbin "${i}.fatbin"\n`;
  });
  Deno.writeTextFileSync(join(cwd, "library.s"), `.section .nv_fatbin, "a"\n${lines.join("")}`);
  output(["cc", "-shared", "-Wa,--noexecstack", "library.s", "-o", name], cwd);
  return name;
}

const calculator = buildCalculator(cwd);
const nvidia: Agreement[] = [];
for (const sm of SM_VERSIONS) nvidia.push(await checkNvidia(why, cwd, sm, EACH, calculator));
const amd: Agreement[] = [];
for (const target of AMD_TARGETS) amd.push(await checkAmd(why, cwd, `gfx${target}`.split(" "), EACH));

const argv = [...script("why"), buildLibrary("old.so", 0), buildLibrary("new.so", 8), "--json", "why.json"];
const { library } = race({ library: { argv, cwd, statuses: [1] } }, 3);
const { kernels } = JSON.parse(Deno.readTextFileSync(join(cwd, "why.json")));

conclude([
  ...figuresOf("ptxas -v and CUDA's calculator", nvidia),
  ...figuresOf("LLVM", amd),
  { name: "kernels in each library, compressed and all changed", value: kernels.length, unit: "", atLeast: 10_000 },
  { name: "  time", value: library.wallMs / 1000, unit: "s", atMost: 10 },
  { name: "  memory", value: library.peakMb, unit: "MB", atMost: 1000 },
]);
