"""Whether the reference's run in higher precision shows its rounding, or has computed something else."""

from __future__ import annotations

import math

from .allowance import LEAST_LOSS, MOST_NOISE_OF_SCALE, as_numbers, magnitudes
from .arrays import Array, is_inexact, library_of

ELEMENTS_IN_SAMPLE = 512


def sample_of(array: Array) -> Array:
    """On the host, so that the GPU need load no kernels to look at it."""
    step = math.prod(array.shape) // ELEMENTS_IN_SAMPLE | 1
    return library_of(array).to_host(array.reshape(-1)[::step])


def _size(numbers: Array) -> float:
    return float(magnitudes(numbers).sum())


def credible(precise: dict[str, Array], rough: dict[str, Array]) -> dict[str, Array]:
    """A raw kernel takes doubles for floats, and dropout may draw another mask. Neither must widen a limit."""
    agreeing, vanishing = {}, {}
    for path, array in rough.items():
        better = precise.get(path)
        if better is None or better.shape != array.shape or not is_inexact(array):
            continue
        ours, theirs = as_numbers(sample_of(array)), as_numbers(sample_of(better))
        if _size(ours - theirs) <= MOST_NOISE_OF_SCALE * _size(ours):
            agreeing[path] = better
        elif _size(theirs) * LEAST_LOSS < _size(ours):
            vanishing[path] = better
    # That a result is nothing but rounding is believed only if another shows that the run worked.
    return agreeing and agreeing | vanishing
