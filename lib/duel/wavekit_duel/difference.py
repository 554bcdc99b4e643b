"""Counts the elements of an array that lie further from the reference's than a limit allows."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

from .arrays import Array, dtype_of, is_inexact, library_of
from .messages import Limit

# An element's error follows the size of its neighbours, as in a row of attention, and not that of a far outlier.
BLOCK = 128
# Elements at a time, so that checking needs little memory beside the arrays.
CHUNK = 1 << 25
MOST_BLOCKS_FOR_MEDIAN = 1024
# However noisy the reference is, zeros must not pass for it.
MOST_NOISE_OF_SCALE = 0.25
# A mask writes a stand-in for infinity, such as -1e4 or -1e9: large, common, and far from all real values.
LEAST_FILL = 9e3
LEAST_SHARE_OF_FILL = 1 / (2 * BLOCK)
GAP_BELOW_FILL = 16

EXACT = Limit(absolute=0, relative=0, ofScale=0, ofNoise=0)


class Difference(TypedDict):
    wrong: int
    size: int
    index: list[int]
    got: str
    expected: str
    allowed: float


@dataclass
class Expected:
    values: Array
    # The same from a run in higher precision, which shows the reference's own rounding.
    precise: Array | None = None
    # For an array too small to show its scale: the size of each element, from other inputs.
    scale: Array | None = None


def as_numbers(array: Array) -> Array:
    """Flat, and in a type that holds differences."""
    dtype = dtype_of(array)
    is_narrow = "float" in dtype and dtype != "float64"
    wanted = dtype if "complex" in dtype else "float32" if is_narrow else "float64"
    return library_of(array).cast(array.reshape(-1), wanted)


def magnitudes(numbers: Array) -> Array:
    """NaN and infinity count as 0, so that they widen no limit."""
    return library_of(numbers).xp.nan_to_num(abs(numbers), nan=0.0, posinf=0.0)


def _pieces(size: int) -> Iterator[tuple[slice, int]]:
    """Parts of a flat array, each with the length of its blocks."""
    whole = size - size % BLOCK
    for start in range(0, whole, CHUNK):
        yield slice(start, min(start + CHUNK, whole)), BLOCK
    if whole < size:
        yield slice(whole, size), size - whole


def _sample(array: Array) -> Array:
    """Blocks from all over an array."""
    flat = array.reshape(-1)
    block = min(BLOCK, len(flat))
    blocks = flat[: len(flat) - len(flat) % block].reshape(-1, block)
    # An odd step does not keep to one place in rows whose length is a power of two.
    return as_numbers(blocks[:: len(blocks) // MOST_BLOCKS_FOR_MEDIAN | 1]).reshape(-1, block)


def _find_fill(sizes: Array) -> float | None:
    """The size above which an element is a mask's fill, if there is such."""
    xp = library_of(sizes).xp
    edge = float(sizes.max()) / 2
    if 2 * edge < LEAST_FILL:
        return None
    is_fill = sizes > edge
    is_common = int(is_fill.sum()) >= LEAST_SHARE_OF_FILL * math.prod(sizes.shape)
    largest_other = float(xp.where(is_fill, 0, sizes).max())
    return edge if is_common and 0 < largest_other * GAP_BELOW_FILL < 2 * edge else None


def _typical(sizes: Array) -> float:
    means = [mean for mean in sizes.mean(1).tolist() if mean > 0]
    return float(statistics.median(means)) if means else 0.0


class _Allowance:
    """How far each element may lie from the reference's."""

    def __init__(self, expected: Expected, limit: Limit) -> None:
        self._limit = limit
        self._scale = expected.scale
        self._precise = None if expected.precise is None else expected.precise.reshape(-1)
        sample = _sample(expected.values)
        sizes = magnitudes(sample)
        self._fill = _find_fill(sizes)
        self._typical = _typical(self._unfilled(sizes, sizes))
        self._typical_noise = 0.0
        if self._precise is not None:
            self._typical_noise = _typical(self._unfilled(magnitudes(sample - _sample(self._precise)), sizes))

    def _unfilled(self, figures: Array, sizes: Array) -> Array:
        """Like infinity, a fill must not widen its neighbours' limits."""
        return figures if self._fill is None else library_of(sizes).xp.where(sizes > self._fill, 0, figures)

    def of(self, blocks: Array, piece: slice) -> Array:
        xp, limit = library_of(blocks).xp, self._limit
        sizes = magnitudes(blocks)
        scale = self._scale
        if scale is None:
            scale = xp.clip(self._unfilled(sizes, sizes).mean(1), self._typical, None)[:, None]
        allowed = sizes * limit["relative"] + (scale * limit["ofScale"] + limit["absolute"])
        if self._precise is None:
            return allowed
        noise = magnitudes(blocks - as_numbers(self._precise[piece]).reshape(blocks.shape))
        usual = xp.clip(self._unfilled(noise, sizes).mean(1), self._typical_noise, None)[:, None]
        return allowed + xp.minimum(noise + usual * limit["ofNoise"], scale * MOST_NOISE_OF_SCALE)


def _index_of(position: int, shape: list[int]) -> list[int]:
    return [position // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape)]


def find_difference(got: Array, expected: Expected, limit: Limit) -> Difference | None:
    """The arrays have one shape and type. NaN and infinity must stand where the reference has them."""
    library = library_of(got)
    size = math.prod(got.shape)
    if size == 0 or library.is_same(got, expected.values):
        return None
    xp = library.xp
    flat_got, flat_expected = got.reshape(-1), expected.values.reshape(-1)
    allowance = _Allowance(expected, limit)
    count, worst = 0, (-1.0, 0, 0.0)
    for piece, block in _pieces(size):
        ours = as_numbers(flat_got[piece]).reshape(-1, block)
        theirs = as_numbers(flat_expected[piece]).reshape(-1, block)
        allowed = allowance.of(theirs, piece)
        error = abs(ours - theirs)
        is_right = error <= allowed
        if not is_inexact(got) and limit == EXACT:
            # Large integers differ by less than a float can show.
            is_right = (flat_got[piece] == flat_expected[piece]).reshape(-1, block)
        if bool(is_right.all()):
            continue
        is_wrong = ~(is_right | (xp.isinf(theirs) & (ours == theirs)) | (xp.isnan(ours) & xp.isnan(theirs)))
        count += int(is_wrong.sum())
        excess = xp.where(is_wrong, xp.nan_to_num(error - allowed, nan=3e38), -1.0).reshape(-1)
        at = int(excess.argmax())
        worst = max(worst, (float(excess[at]), piece.start + at, float(allowed.reshape(-1)[at])))
    if count == 0:
        return None
    _, position, allowed_there = worst
    return Difference(
        wrong=count,
        size=size,
        index=_index_of(position, list(got.shape)),
        got=str(flat_got[position].item()),
        expected=str(flat_expected[position].item()),
        allowed=allowed_there,
    )
