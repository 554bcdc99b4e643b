import assert from "node:assert/strict";
import { demangle } from "../../lib/core/kernel_names/demangle.ts";
import { labelKernels } from "../../lib/core/kernel_names/labels.ts";
import { run, test, writeFiles } from "../support/harness.ts";
import { damaged, fc, forAll } from "../support/property.ts";

const labelsOf = (names, most) => [...labelKernels(names, most).values()];

const SOURCE = `
#include <array>
#include <type_traits>
namespace lib { template <int M, int N> struct Shape {}; template <class... T> struct Tuple {}; enum class Mode { a, b }; }
namespace { template <class T> void hidden(T const*, T*) {} }
template <class F> void each(int, F) {}
template <class T, class... Rest> void pack(T&&, Rest const*...) {}
template <lib::Mode M, bool B, long L, unsigned U> void values(float (*)[4], void (*)(int)) {}
template <template <int, int> class S> void shaped(S<1, 2>, std::array<char*, 3>) {}
template <class T> void outer(T x) { each(0, [](T) {}); [&] { each(1, [=](float, T*) { return x; }); }(); }
void use() {
  hidden<double>(0, 0);
  pack<lib::Tuple<lib::Shape<128, 64>, lib::Tuple<>>, int, lib::Shape<1, -2>>({}, 0, 0);
  pack<int>(1);
  values<lib::Mode::b, true, -7, 9>(0, 0);
  shaped<lib::Shape>({}, {});
  outer(short(1));
}`;

for (const compiler of ["g++", "clang++-22"]) {
  test(`demangle agrees with c++filt on what ${compiler} makes`, async (cwd) => {
    writeFiles(cwd, { "a.cpp": SOURCE });
    await run([compiler, "-std=c++17", "-c", "a.cpp"], { cwd });
    const symbols = (await run(["nm", "a.o"], { cwd })).stdout.match(/_Z\S+/g);
    const wanted = (await run(["c++filt", ...symbols])).stdout.trim().split("\n");
    assert.ok(symbols.length >= 10);
    assert.deepEqual(symbols.map(demangle), wanted);
  }, { needs: [compiler, "nm", "c++filt"] });
}

Deno.test("demangle drops what changes from build to build", () => {
  const name = "_ZN36_GLOBAL__N__22f14990_4_a_cu_09d379b94anonILi3EEEvPf";
  for (const symbol of [name, `${name}.kd`, `__nv_static_25__22f14990_4_a_cu_09d379b9_${name}`]) {
    assert.equal(demangle(symbol), "void (anonymous namespace)::anon<3>(float*)");
  }
});

Deno.test("a damaged or endless name is never an error", () => {
  forAll(damaged("_Z4eachIZZ5outerIsEvT_ENKUlvE_clEvEUlfPsE_EviS1_"), (name) => labelsOf([name]).length === 1);
  const deep = `_Z1kI${"1aI".repeat(50_000)}i${"E".repeat(50_001)}vv`;
  assert.equal(demangle(deep), deep);
});

Deno.test("a label has no return type, namespaces or parameters, whether the name is mangled or not", () => {
  const mangled = "_ZN2at6native11elementwiseILi4ENS0_4FillIfEESt5arrayIPcLm1EEEEviT0_T1_";
  for (const name of [mangled, demangle(mangled)]) {
    assert.deepEqual(labelsOf([name]), ["elementwise<4, Fill<float>, array<char*, 1>>"]);
  }
  const plain = ["Memcpy HtoD (Pageable -> Device)", "triton_poi_fused_add_0"];
  assert.deepEqual(labelsOf(plain), plain);
});

Deno.test("labels keep what differs deep inside", () => {
  const shapes = ["128, 128, 32", "128, 64, 32", "64, 64, 32", "256, 128, 32", "128, 256, 32", "128, 128, 64"];
  const names = shapes.map((shape) =>
    "void cutlass::Kernel<cutlass::gemm::kernel::GemmUniversal<cutlass::gemm::threadblock::MmaMultistage<" +
    "cutlass::layout::RowMajorTensorOpMultiplicandCrosswise<16, 32>, cutlass::arch::CacheOperation::Global, " +
    `cutlass::gemm::GemmShape<${shape}>, cutlass::half_t>, cutlass::epilogue::threadblock::Epilogue<` +
    `cutlass::gemm::GemmShape<${shape}>, float>, true> >(Params)`
  );
  labelsOf(names).forEach((label, i) => {
    assert.ok(label.startsWith("Kernel<") && label.includes(`GemmShape<${shapes[i]}>`) && label.length <= 72, label);
  });
  const tensile = (tile) => `Cijk_Ailk_Bljk_HHS_BH_${"AF0EM1_ASEM1_".repeat(9)}${tile}_${"WG32_8_1_".repeat(9)}WGM8`;
  const [first, second] = labelsOf([tensile("MT128x64x16"), tensile("MT64x64x16")], 40);
  assert.match(first, /^Cijk.*MT128x64x16/);
  assert.match(second, /^Cijk.*MT64x64x16/);
});

Deno.test("overloads, namespaces and lambdas are told apart by a word", () => {
  assert.deepEqual(labelsOf(["_Z3addPf", "_Z3addPd"]), ["add [float*]", "add [double*]"]);
  assert.deepEqual(labelsOf(["_ZN2v14scanEv", "_ZN2v24scanEv"]), ["scan [v1]", "scan [v2]"]);
  const lambda = (n, type) => `void each<exp(It&)::{lambda()#${n}}::operator()() const::{lambda(${type})#1}>(int)`;
  assert.deepEqual(labelsOf([lambda(1, "float"), lambda(2, "double")]), ["each<exp> [float]", "each<exp> [double]"]);
});

Deno.test("no two names get the same label, and none is more than twice too long", () => {
  const word = fc.constantFrom(
    "a",
    "b::",
    "<",
    ">",
    ", ",
    "(",
    ")",
    "1",
    "_",
    "void ",
    "long_word".repeat(4),
    "…",
    " (2)",
  );
  const name = fc.array(word, { maxLength: 30 }).map((words) => words.join(""));
  forAll(fc.uniqueArray(name, { maxLength: 12 }), (names) => {
    const labels = labelsOf(names, 24);
    assert.equal(new Set(labels).size, names.length);
    for (const label of labels) assert.ok(label.length <= 48 + " (12)".length, label);
  });
});
