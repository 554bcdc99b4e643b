export const SHAPES = ["128, 128, 32", "128, 64, 32", "64, 64, 32", "256, 128, 32", "128, 256, 32", "128, 128, 64"];

/** A name in CUTLASS's manner, whose shape stands some 300 letters in. */
export const gemmName = (shape) =>
  "void cutlass::Kernel<cutlass::gemm::kernel::GemmUniversal<cutlass::gemm::threadblock::MmaMultistage<" +
  "cutlass::transform::threadblock::PredicatedTileAccessIterator<cutlass::half_t, cutlass::layout::RowMajor>, " +
  "cutlass::layout::RowMajorTensorOpMultiplicandCrosswise<16, 32>, cutlass::arch::CacheOperation::Global, " +
  `cutlass::gemm::GemmShape<${shape}>, cutlass::half_t>, cutlass::epilogue::threadblock::Epilogue<` +
  `cutlass::gemm::GemmShape<${shape}>, float>, true> >(Params)`;
