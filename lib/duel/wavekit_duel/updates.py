"""An optimiser's step may be smaller than the tolerance of the weights. Leaving it out must not pass."""

from __future__ import annotations

import math
from collections.abc import Callable

from .allowance import MOST_NOISE_OF_SCALE, Expected, as_numbers, magnitudes
from .arrays import Array, describe, is_inexact, library_of
from .difference import EXACT, Difference, find_difference
from .messages import Limit
from .rounding import sample_of

# Fewer changed elements do not show the size of a step or of its rounding.
LEAST_CHANGED = 16


def _distances(first: Array, second: Array) -> Array:
    return magnitudes(as_numbers(sample_of(first)) - as_numbers(sample_of(second)))


def find_missed_step(
    path: str, got: Array, wanted: Array, arguments: list[Array], limit: Limit, precise: Callable[[], dict[str, Array]]
) -> Difference | None:
    """Where a result lies near an argument, its mean error must be small against the way from there."""
    if not limit["ofNoise"] or not is_inexact(wanted) or math.prod(wanted.shape) < LEAST_CHANGED:
        return None
    starts = [array for array in arguments if describe(array) == describe(wanted)]
    if not starts or library_of(got).is_same(got, wanted):
        return None
    error = float(_distances(got, wanted).mean())
    for start in starts:
        steps = _distances(wanted, start)
        allowed = limit["absolute"] + MOST_NOISE_OF_SCALE * float(steps.mean())
        if error <= allowed or int((steps > 0).sum()) < LEAST_CHANGED:
            continue
        # The step may be nothing but rounding, as after a transform and its inverse.
        better = precise().get(path)
        with library_of(got).wide_types():
            noise = 0 if better is None else float(_distances(wanted, better).mean())
        rounding = limit["ofNoise"] * noise
        if 0 < rounding < float(steps.mean()) and error > allowed + rounding:
            return find_difference(got, Expected(wanted), {**EXACT, "absolute": allowed + rounding})
    return None
