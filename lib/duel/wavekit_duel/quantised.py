"""A value half way between two 8-bit integers goes to either, by the last bit of a division."""

from __future__ import annotations

import math
from collections.abc import Callable

from .arrays import Array, dtype_of, find_library, library_of, widened
from .trees import Arguments

# Many roundings in single precision, and under a hundredth of a step.
NUDGE = 1e-5


def differs_at_edges(got: Array, wanted: Array, arguments: Arguments, run: Callable[[Arguments], Array | None]) -> bool:
    """Whether the reference gives the side's integers too, once the values behind them are nudged up or down."""
    library = library_of(wanted)
    floats = (array for array in arguments.arrays().values() if "float" in dtype_of(array))
    size = math.prod(wanted.shape)
    source = next((array for array in floats if math.prod(array.shape) == size), None)
    if dtype_of(wanted) not in ("int8", "uint8") or find_library(source) is not library:
        return False
    differs = got != wanted

    def nudged(share: float) -> Arguments:
        def change(array: Array) -> Array:
            wide: Array = widened(array)
            if array is not source:
                return wide
            return wide * (1 + library.cast(differs.reshape(wide.shape), dtype_of(wide)) * share)

        return arguments.mapped(change)

    is_open = differs
    for share in (NUDGE, -NUDGE):
        with library.wide_types():
            other = run(nudged(share))
        if other is None or other.shape != got.shape:
            return False
        is_open = is_open & (got != other)
    return not bool(is_open.any())
