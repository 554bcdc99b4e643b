"""How far each element may lie from the reference's. Its error follows the size of the values around it."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from .arrays import Array, dtype_of, library_of
from .messages import Limit

# An element's neighbours lie in its row, as in attention, unless that is too short to show a size.
LONGEST_BLOCK = 128
SHORTEST_BLOCK = 16
# Elements at a time, so that checking needs little memory beside the arrays.
CHUNK = 1 << 25
BLOCKS_IN_SAMPLE = 512
# With fewer values, a column may be small by chance.
ROWS_FOR_COLUMNS = 32
# Sizes are of another kind if they lie this many times apart.
GAP = 16
OUTLIER = 8
# However noisy the reference is, zeros must not pass for it.
MOST_NOISE_OF_SCALE = 0.25
# A result is nothing but rounding if it is this many times smaller in higher precision.
LEAST_LOSS = 256
# A row whose terms happen to cancel, as in attention's gradients, is as rough as the rows near it. These bound that.
NEARBY_BLOCKS = 6
MOST_LIFT_OF_NOISE = 32
MOST_LIFT_OF_SCALE = 3
MOST_CANCELLED = 64
# Fused kernels take a rounded output into its gradient, so the larger rows' rounding counts twice.
CANCELLED_ROUNDINGS = 2
# A mask writes a stand-in for infinity, such as -1e4 or -1e9: large, common, and far from all real values.
LEAST_FILL = 9e3
LEAST_SHARE_OF_FILL = 1 / (2 * LONGEST_BLOCK)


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


def _block_of(shape: list[int]) -> int:
    """A length that divides a row, or is made of whole rows."""
    size = math.prod(shape)
    spans = [math.prod(shape[axis:]) for axis in range(len(shape) + 1)]
    inner = max(span for span in spans if span < SHORTEST_BLOCK)
    row = min((span for span in spans if span >= SHORTEST_BLOCK), default=size)
    lengths = range(LONGEST_BLOCK - LONGEST_BLOCK % inner, SHORTEST_BLOCK - 1, -inner)
    return next((length for length in lengths if row % length == 0), row if row < size else min(size, lengths[0]))


def _find_fill(sizes: Array) -> float | None:
    """The size above which an element is a mask's fill, if there is such."""
    xp = library_of(sizes).xp
    edge = float(sizes.max()) / 2
    if 2 * edge < LEAST_FILL:
        return None
    is_fill = sizes > edge
    is_common = int(is_fill.sum()) >= LEAST_SHARE_OF_FILL * math.prod(sizes.shape)
    largest_other = float(xp.where(is_fill, 0, sizes).max())
    return edge if is_common and 0 < largest_other * GAP < 2 * edge else None


def _levels(figures: Array, sizes: Array) -> Array:
    """The mean of each row of figures, without the few whose sizes dwarf all the others."""
    xp = library_of(sizes).xp
    mean = sizes.mean(1)
    # Zeros are left out, or every value of a sparse row would count as an outlier.
    is_usual = sizes * (sizes > 0).sum(1)[:, None] <= (mean * (OUTLIER * sizes.shape[1]))[:, None]
    is_dwarfed = xp.amax(sizes * is_usual, 1) * (OUTLIER / 2) < mean
    return xp.where(is_dwarfed, (figures * is_usual).mean(1), figures.mean(1))


def _lifted(levels: Array, most_lift: float) -> Array:
    """Each level raised towards the highest near it."""
    xp = library_of(levels).xp
    highest = levels
    for _ in range(NEARBY_BLOCKS):
        highest = xp.maximum(highest, xp.maximum(xp.roll(highest, 1), xp.roll(highest, -1)))
    return xp.minimum(highest, levels * most_lift)


def _weights_of(sizes: Array) -> Array:
    """The size of each column against the middle one's. It is 1 unless they plainly differ."""
    xp = library_of(sizes).xp
    levels = _levels(sizes.T, sizes.T)
    # A column that is only now and then large, as after an activation, does not show its size.
    is_known = (sizes * 2 > levels).sum(0) >= len(sizes) / 3
    ratios = magnitudes(levels / xp.nanmedian(xp.where(is_known, levels, math.nan)))
    differs = (ratios > OUTLIER) | (ratios < 1 / OUTLIER)
    return xp.where(is_known & differs & (ratios > 0), ratios, 1)


def _typical(levels: Array) -> float:
    """The middle level. Where some rows are of a smaller kind, it is theirs."""
    found = sorted(level for level in levels[:: len(levels) // BLOCKS_IN_SAMPLE | 1].tolist() if level > 0)
    gaps = (i for i in range(len(found) // GAP + 1, len(found)) if found[i] > found[i - 1] * GAP)
    return float(statistics.median(found[: next(gaps, None)])) if found else 0.0


class Allowance:
    """An element's scale is its block's level, or the typical one if that is higher, times its column's weight."""

    def __init__(self, expected: Expected, limit: Limit) -> None:
        self._limit = limit
        self._scale = expected.scale
        self._precise = None if expected.precise is None else expected.precise.reshape(-1)
        shape = [length for length in expected.values.shape if length > 1] or [1]
        self._size = math.prod(shape)
        self._block = _block_of(shape)
        has_columns = self._size >= shape[-1] * ROWS_FOR_COLUMNS
        self._width = shape[-1] if has_columns else 1
        # Whole blocks and whole rows.
        self._unit = max(self._block, self._width)

        sample = self._sample(expected.values)
        sizes = magnitudes(sample)
        self._fill = _find_fill(sizes)
        self._weights = _weights_of(self._unfilled(sizes, sizes).reshape(-1, self._width)) if has_columns else 1.0
        levels = self._levels(sizes, sizes)
        self._typical = _typical(levels)
        self._typical_noise = 0.0
        if self._precise is not None:
            noise = magnitudes(sample - self._sample(self._precise))
            self._typical_noise = self._typical * _typical(magnitudes(self._levels(noise, sizes) / levels))

    def pieces(self) -> Iterator[tuple[slice, int]]:
        """Parts of the flat array, each with the length of its blocks."""
        whole = self._size - self._size % self._unit
        step = max(CHUNK - CHUNK % self._unit, self._unit)
        for start in range(0, whole, step):
            yield slice(start, min(start + step, whole)), self._block
        if whole < self._size:
            yield slice(whole, self._size), self._size - whole

    def _sample(self, array: Array) -> Array:
        """Blocks from all over an array."""
        units = array.reshape(-1)[: self._size - self._size % self._unit].reshape(-1, self._unit)
        wanted = max(BLOCKS_IN_SAMPLE * LONGEST_BLOCK // self._unit, 2 * ROWS_FOR_COLUMNS)
        # An odd step does not keep to one place in rows whose length is a power of two.
        return as_numbers(units[:: len(units) // wanted | 1]).reshape(-1, self._block)

    def _unfilled(self, figures: Array, sizes: Array) -> Array:
        """Like infinity, a fill must not widen its neighbours' limits."""
        return figures if self._fill is None else library_of(sizes).xp.where(sizes > self._fill, 0, figures)

    def _levels(self, figures: Array, sizes: Array) -> Array:
        def evened(blocks: Array) -> Array:
            return (self._unfilled(blocks, sizes).reshape(-1, self._width) / self._weights).reshape(blocks.shape)

        even = evened(sizes)
        return _levels(even if figures is sizes else evened(figures), even)

    def _around(self, figures: Array, sizes: Array, typical: float, most_lift: float = 1) -> Array:
        """For each element, how large the figures around it are."""
        xp = library_of(sizes).xp
        levels = xp.clip(self._levels(figures, sizes), typical, None)
        if most_lift > 1:
            levels = _lifted(levels, most_lift)
        spread = xp.broadcast_to(levels[:, None], sizes.shape)
        return (spread.reshape(-1, self._width) * self._weights).reshape(sizes.shape)

    def _plain(self, sizes: Array, scale: Array) -> Array:
        return sizes * self._limit["relative"] + (scale * self._limit["ofScale"] + self._limit["absolute"])

    def least(self, blocks: Array) -> Array:
        """No more than `of` gives, and far cheaper. Most right results lie within it."""
        scale = self._typical * self._weights if self._scale is None else self._scale
        return self._plain(magnitudes(blocks).reshape(-1, self._width if self._scale is None else self._size), scale)

    def of(self, blocks: Array, piece: slice) -> Array:
        xp = library_of(blocks).xp
        sizes = magnitudes(blocks)
        scale = self._around(sizes, sizes, self._typical) if self._scale is None else self._scale.reshape(sizes.shape)
        allowed = self._plain(sizes, scale)
        if self._precise is None:
            return allowed
        precise = as_numbers(self._precise[piece]).reshape(blocks.shape)
        noise = magnitudes(blocks - precise)
        usual = self._around(noise, sizes, self._typical_noise, MOST_LIFT_OF_NOISE)
        # An outlier's rounding is as much larger as it is.
        usual = usual * xp.clip(magnitudes(sizes / scale) / OUTLIER, 1, None)
        rounding = noise + usual * self._limit["ofNoise"]
        if self._scale is None:
            # The reference may cancel exactly where another order of the same terms does not.
            nearby = self._around(sizes, sizes, self._typical, 2 * MOST_CANCELLED)
            lift = xp.where(nearby > scale * MOST_CANCELLED, 0, nearby - scale) * CANCELLED_ROUNDINGS
            rounding = rounding + lift * self._limit["ofScale"]
            scale = xp.minimum(nearby, scale * MOST_LIFT_OF_SCALE)
        # Small values beside large ones may be nothing but rounding, as in a matrix times its inverse.
        wide = self._unfilled(sizes, sizes).mean(1)[:, None] if self._scale is None else scale
        most = xp.maximum(xp.maximum(sizes, scale), wide) * MOST_NOISE_OF_SCALE
        # Where the true value is zero, as for the gradient of a bias before BatchNorm, zeros are right too.
        is_zero = abs(precise).mean(1) * LEAST_LOSS < sizes.mean(1)
        return allowed + xp.where(is_zero[:, None], rounding, xp.minimum(rounding, most))
