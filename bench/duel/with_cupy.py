"""A formula in CuPy, operation by operation and as one kernel."""

import cupy

kernel = cupy.ElementwiseKernel("T x, T y", "T z", "z = sqrt(x * x + y * y)", "length")


def inputs(N: int = 2048) -> tuple[cupy.ndarray, cupy.ndarray]:
    return cupy.random.rand(N, N, dtype=cupy.float32), cupy.random.rand(N, N, dtype=cupy.float32)


def reference(x: cupy.ndarray, y: cupy.ndarray) -> cupy.ndarray:
    return cupy.sqrt(x * x + y * y)


def fused(x: cupy.ndarray, y: cupy.ndarray) -> cupy.ndarray:
    return kernel(x, y)
