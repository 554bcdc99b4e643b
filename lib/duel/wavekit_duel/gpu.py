"""CUDA's driver or HIP, called directly: the same for every framework, and out of reach of a patched one."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import byref, c_float, c_int, c_size_t, c_ubyte, c_void_p

FLUSH_BYTES = 256 << 20

HIP_NAMES = {
    "cuCtxSynchronize": "hipDeviceSynchronize",
    "cuMemAlloc_v2": "hipMalloc",
    "cuMemsetD8Async": "hipMemsetD8Async",
    "cuEventCreate": "hipEventCreateWithFlags",
    "cuEventRecord": "hipEventRecord",
    "cuEventElapsedTime": "hipEventElapsedTime",
}


class GpuFault(RuntimeError):
    pass


class Gpu:
    def __init__(self, library: ctypes.CDLL, is_cuda: bool) -> None:
        self._library = library
        self.is_cuda = is_cuda

    def _call(self, name: str, *arguments: object) -> None:
        status = getattr(self._library, name if self.is_cuda else HIP_NAMES[name])(*arguments)
        if status == 0:
            return
        text = ctypes.c_char_p()
        if self.is_cuda:
            self._library.cuGetErrorString(status, byref(text))
        raise GpuFault(text.value.decode() if text.value else f"error {status} of the GPU")

    def use(self, device: int) -> None:
        """Makes the context that the frameworks share the current one. JAX leaves none current."""
        if self.is_cuda:
            context = c_void_p()
            self._call("cuDevicePrimaryCtxRetain", byref(context), device)
            self._call("cuCtxSetCurrent", context)

    def has_context(self) -> bool:
        context = c_void_p()
        return not self.is_cuda or (self._library.cuCtxGetCurrent(byref(context)) == 0 and bool(context))

    def wait(self) -> None:
        """For all streams."""
        self._call("cuCtxSynchronize")

    @functools.cached_property
    def _buffer(self) -> c_void_p:
        buffer = c_void_p()
        self._call("cuMemAlloc_v2", byref(buffer), c_size_t(FLUSH_BYTES))
        return buffer

    def write(self, size: int, stream: int = 0) -> None:
        self._call("cuMemsetD8Async", self._buffer, c_ubyte(0), c_size_t(size), c_void_p(stream))

    def release_pinned_lines(self) -> None:
        """Lines that were marked as persisting would outlast any flush. Older GPUs have none, and refuse."""
        if self.is_cuda and hasattr(self._library, "cuCtxResetPersistingL2Cache"):
            self._library.cuCtxResetPersistingL2Cache()

    def new_event(self) -> c_void_p:
        event = c_void_p()
        self._call("cuEventCreate", byref(event), c_int(0))
        return event

    def record(self, event: c_void_p, stream: int) -> None:
        self._call("cuEventRecord", event, c_void_p(stream))

    def between_ns(self, start: c_void_p, end: c_void_p) -> float:
        elapsed_ms = c_float()
        self._call("cuEventElapsedTime", byref(elapsed_ms), start, end)
        return elapsed_ms.value * 1e6


@functools.cache
def _open(path: str) -> Gpu:
    return Gpu(ctypes.CDLL(path), is_cuda="libcuda" in path)


def started_gpu() -> Gpu | None:
    """The driver, once a framework has started it."""
    try:
        ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
        return _open("libcuda.so.1")
    except OSError:
        if not os.path.exists("/dev/kfd"):
            return None
    # Each ROCm wheel brings its own copy, under its own name.
    with open("/proc/self/maps") as maps:
        paths = [line.split(maxsplit=5)[-1].strip() for line in maps if "/libamdhip64" in line]
    return _open(paths[0]) if paths else None


def wait_for_gpu() -> None:
    gpu = started_gpu()
    if gpu and gpu.has_context():
        gpu.wait()
