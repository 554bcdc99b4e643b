"""The few operations in which NumPy, CuPy, PyTorch and JAX differ."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from typing import Any

# The four libraries share no type, and none of them need be installed.
Array = Any

WIDER = {"float16": "float32", "bfloat16": "float32", "float32": "float64", "complex64": "complex128"}


def dtype_of(array: Array) -> str:
    return str(array.dtype).replace("torch.", "")


def is_inexact(array: Array) -> bool:
    return "float" in dtype_of(array) or "complex" in dtype_of(array)


def is_sparse(value: object) -> bool:
    return "sparse" in str(getattr(value, "layout", ""))


class NumPy:
    module = "numpy"

    def __init__(self) -> None:
        self.xp = importlib.import_module(self.module)

    def is_plain(self, array: Array) -> bool:
        """A subclass could put its work off until it is looked at."""
        return type(array) is self.xp.ndarray

    def gpu_of(self, array: Array) -> int | None:
        return None

    def stream(self) -> int | None:
        """The stream that the library's next operation goes to, where that can be known."""
        return None

    def copy(self, array: Array) -> Array:
        return array.copy(order="K")

    def lend(self, array: Array) -> Array:
        """What a side gets for an argument."""
        return array

    def assign(self, target: Array, value: Array) -> None:
        target[...] = value

    def cast(self, array: Array, dtype: str) -> Array:
        return array.astype(dtype)

    def to_host(self, array: Array) -> Array:
        return importlib.import_module("numpy").asarray(array)

    def is_same(self, first: Array, second: Array) -> bool:
        return bool(self.xp.array_equal(first, second))

    def shares_memory(self, first: Array, second: Array) -> bool:
        return bool(self.xp.may_share_memory(first, second))

    def spoil(self, array: Array) -> None:
        self.assign(array, float("nan") if is_inexact(array) else 113)

    def spoil_freed(self, like: Array) -> None:
        """The allocator hands out the block that was freed last, which may hold another side's answer."""
        self.spoil(self.xp.empty_like(like))

    def wide_types(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()


class CuPy(NumPy):
    module = "cupy"

    def gpu_of(self, array: Array) -> int | None:
        return int(array.device.id)

    def stream(self) -> int | None:
        return int(self.xp.cuda.get_current_stream().ptr)

    def to_host(self, array: Array) -> Array:
        return array.get()


class Torch(NumPy):
    module = "torch"

    def is_plain(self, array: Array) -> bool:
        return type(array) in (self.xp.Tensor, self.xp.nn.Parameter)

    def gpu_of(self, array: Array) -> int | None:
        return int(array.device.index) if array.is_cuda else None

    def stream(self) -> int | None:
        return int(self.xp.cuda.current_stream().cuda_stream)

    def copy(self, array: Array) -> Array:
        return array.detach().clone()

    def assign(self, target: Array, value: Array) -> None:
        target.detach()[...] = value

    def cast(self, array: Array, dtype: str) -> Array:
        return array.detach().to(getattr(self.xp, dtype))

    def to_host(self, array: Array) -> Array:
        return array.cpu()

    def is_same(self, first: Array, second: Array) -> bool:
        if first.element_size() == 1:
            # The 8-bit floats have no comparison of their own.
            first, second = first.view(self.xp.uint8), second.view(self.xp.uint8)
        return bool(self.xp.equal(first, second))

    def shares_memory(self, first: Array, second: Array) -> bool:
        return bool(first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr())


class Jax(NumPy):
    """Its arrays never change, and none can be had uninitialised."""

    module = "jax.numpy"

    def is_plain(self, array: Array) -> bool:
        return True

    def gpu_of(self, array: Array) -> int | None:
        device = next(iter(array.devices()))
        return int(device.local_hardware_id) if device.platform == "gpu" else None

    def copy(self, array: Array) -> Array:
        return array

    def lend(self, array: Array) -> Array:
        # A function may take an argument's memory for its result.
        return array.copy().block_until_ready()

    def shares_memory(self, first: Array, second: Array) -> bool:
        return first is second

    def spoil(self, array: Array) -> None:
        pass

    def spoil_freed(self, like: Array) -> None:
        pass

    def wide_types(self) -> contextlib.AbstractContextManager[object]:
        jax = sys.modules["jax"]
        owner = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
        context: contextlib.AbstractContextManager[object] = owner.enable_x64(True)
        return context


LIBRARIES = [("torch", "Tensor", Torch), ("cupy", "ndarray", CuPy), ("numpy", "ndarray", NumPy), ("jax", "Array", Jax)]


@functools.cache
def _instance(kind: type[NumPy]) -> NumPy:
    return kind()


def find_library(value: object) -> NumPy | None:
    """None for what is no array, or a sparse one."""
    for module, name, kind in LIBRARIES:
        if module in sys.modules and isinstance(value, getattr(sys.modules[module], name)):
            return None if is_sparse(value) else _instance(kind)
    return None


def library_of(array: Array) -> NumPy:
    library = find_library(array)
    assert library is not None
    return library


def widened(value: object) -> object:
    """An array in the next higher precision. Anything else stays as it is."""
    library = find_library(value)
    if library is None:
        return value
    wider = WIDER.get(dtype_of(value))
    return library.cast(value, wider) if wider else library.lend(library.copy(value))


def describe(value: Array) -> str:
    """All that two results must share before their values are compared."""
    library = find_library(value)
    if library is None:
        return repr(value)
    kind = library.module.split(".")[0] if library.is_plain(value) else f"{type(value).__name__}, a subclass, of"
    place = "" if library.gpu_of(value) is None else " on the GPU"
    return f"{kind} {dtype_of(value)}{list(value.shape)}{place}"
