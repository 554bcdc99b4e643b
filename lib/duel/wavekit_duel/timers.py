"""Times one call: by the host's clock, by the GPU's own records, or between two events."""

from __future__ import annotations

import ctypes
import sys
import threading
from collections.abc import Callable
from time import perf_counter_ns
from typing import TypedDict

from .arrays import Array, Jax, find_library, library_of
from .checks import Draw, Effects, copy_outputs
from .gpu import FLUSH_BYTES, Gpu, started_gpu, wait_for_gpu
from .gradients import Differentiated
from .messages import Request
from .trees import arrays_in

# Memsets of these sizes mark the start and the end of each call in CUPTI's log. gpu_time.ts knows them too.
START_BYTES = 4036
END_BYTES = 4052
# No GPU writes faster, so a delay that is reckoned by it is long enough.
BYTES_PER_NS = 8000
LONGEST_DELAY_NS = 5e6


class Timed(TypedDict, total=False):
    side: int
    hostNs: int
    wallNs: int
    eventNs: float
    window: int
    leftThread: bool


Call = Callable[[], object]


def _threads() -> set[threading.Thread]:
    # A native thread that has called into Python, as autograd's does, shows as a dummy.
    return {thread for thread in threading.enumerate() if type(thread).__name__ != "_DummyThread"}


def _wait_for_jax(result: object) -> None:
    for array in arrays_in(vars(result) if isinstance(result, Differentiated) else result).values():
        if isinstance(find_library(array), Jax):
            array.block_until_ready()


class Clock:
    """From the call until all its work is done."""

    name = "clock"

    def __init__(self, wait: Callable[[], None] = wait_for_gpu) -> None:
        self._wait = wait

    def _clocked(self, call: Call, after: Callable[[object], None]) -> tuple[object, Timed]:
        threads = _threads()
        start = perf_counter_ns()
        result = call()
        returned = perf_counter_ns()
        after(result)
        end = perf_counter_ns()
        return result, Timed(hostNs=returned - start, wallNs=end - start, leftThread=bool(_threads() - threads))

    def _finish(self, result: object) -> None:
        if "jax" in sys.modules:
            _wait_for_jax(result)
        self._wait()

    def time(self, call: Call, draw: Draw) -> tuple[object, Effects | None, Timed]:
        """Gives the result, a copy of it if the timer had to make one, and the times."""
        self._wait()
        result, timed = self._clocked(call, self._finish)
        return result, None, timed

    def flush(self) -> None:
        pass


class Records(Clock):
    """Marks the call in CUPTI's log. Nothing holds the GPU back, so a function that waits for it cannot deadlock."""

    name = "records"

    def __init__(self, gpu: Gpu, collector: ctypes.CDLL, is_cold: bool) -> None:
        super().__init__(gpu.wait)
        self._gpu = gpu
        self._collector = collector
        self._is_cold = is_cold
        self._windows = 0

    def time(self, call: Call, draw: Draw) -> tuple[object, Effects | None, Timed]:
        gpu = self._gpu
        gpu.wait()
        if self._is_cold:
            gpu.release_pinned_lines()
            gpu.write(FLUSH_BYTES)
        gpu.write(START_BYTES)
        self._windows += 1
        result, _, timed = super().time(call, draw)
        gpu.write(END_BYTES)
        gpu.wait()
        timed["window"] = self._windows - 1
        return result, None, timed

    def flush(self) -> None:
        self._gpu.wait()
        self._collector.wavekit_cupti_flush()


class Events(Clock):
    """
    Queues the call behind memsets, which hide its launch and end by themselves. Events see only one stream, so an input
    arrives just before the first and the result is copied just after the second: work outside them comes out wrong.
    """

    name = "events"

    def __init__(self, gpu: Gpu, stream: int, is_cold: bool) -> None:
        super().__init__(gpu.wait)
        self._gpu = gpu
        self._stream = stream
        self._is_cold = is_cold
        self._start, self._end = gpu.new_event(), gpu.new_event()
        self._host_ns = [0]

    def time(self, call: Call, draw: Draw) -> tuple[object, Effects | None, Timed]:
        gpu, stream = self._gpu, self._stream
        put_back = draw.withhold()
        gpu.wait()
        if self._is_cold:
            gpu.release_pinned_lines()
        delay_ns = min(2 * max(self._host_ns[-16:]) + 200_000, LONGEST_DELAY_NS)
        for _ in range(int(delay_ns * BYTES_PER_NS / FLUSH_BYTES) + 1):
            gpu.write(FLUSH_BYTES, stream)
        put_back()
        if self._is_cold:
            gpu.write(FLUSH_BYTES, stream)
        gpu.record(self._start, stream)
        result, timed = self._clocked(call, lambda _: gpu.record(self._end, stream))
        effects = copy_outputs(result)
        gpu.wait()
        self._host_ns.append(timed["hostNs"])
        timed["eventNs"] = gpu.between_ns(self._start, self._end)
        return result, effects, timed


class Timers:
    """Chooses the best way of timing that this machine has."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._is_cold = request["timing"] == "cold"
        self._records: Records | None = None
        self._has_tried = False

    def _start_records(self, gpu: Gpu) -> None:
        path = self._request["collector"]
        if self._has_tried or not path or not gpu.is_cuda:
            return
        self._has_tried = True
        try:
            collector = ctypes.CDLL(path)
        except OSError:
            return
        if collector.wavekit_cupti_start(self._request["cuptiLog"].encode()):
            self._records = Records(gpu, collector, self._is_cold)

    def choose(self, arrays: list[Array]) -> Clock:
        """`arrays` are those that the reference takes and gives."""
        gpu = started_gpu()
        on_gpu = [array for array in arrays if library_of(array).gpu_of(array) is not None]
        if not gpu or not on_gpu:
            return Clock(gpu.wait if gpu and gpu.has_context() else lambda: None)
        library = library_of(on_gpu[0])
        gpu.use(library.gpu_of(on_gpu[0]) or 0)
        if self._request["timing"] == "launch":
            return Clock(gpu.wait)
        self._start_records(gpu)
        stream = library.stream()
        return self._records or (Clock(gpu.wait) if stream is None else Events(gpu, stream, self._is_cold))
