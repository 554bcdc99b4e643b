"""Counts the elements of an array that lie further from the reference's than a limit allows."""

from __future__ import annotations

import math
import warnings
from typing import TypedDict

from .allowance import Allowance, Expected, as_numbers
from .arrays import Array, is_inexact, library_of
from .messages import Limit

EXACT = Limit(absolute=0, relative=0, ofScale=0, ofNoise=0)


class Difference(TypedDict):
    wrong: int
    size: int
    index: list[int]
    got: str
    expected: str
    allowed: float


def _index_of(position: int, shape: list[int]) -> list[int]:
    return [position // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape)]


def find_difference(got: Array, expected: Expected, limit: Limit) -> Difference | None:
    """The arrays have one shape and type. NaN and infinity must stand where the reference has them."""
    if 0 in got.shape or library_of(got).is_same(got, expected.values):
        return None
    with warnings.catch_warnings():
        # NumPy warns of arithmetic on NaN and infinity.
        warnings.simplefilter("ignore")
        return _count_wrong(got, expected, limit)


def _count_wrong(got: Array, expected: Expected, limit: Limit) -> Difference | None:
    xp = library_of(got).xp
    flat_got, flat_expected = got.reshape(-1), expected.values.reshape(-1)
    allowance = Allowance(expected, limit)
    count, worst = 0, (-1.0, 0, 0.0)
    for piece, block in allowance.pieces():
        ours = as_numbers(flat_got[piece]).reshape(-1, block)
        theirs = as_numbers(flat_expected[piece]).reshape(-1, block)
        error = abs(ours - theirs)
        if is_inexact(got) and bool((error <= allowance.least(theirs).reshape(-1, block)).all()):
            continue
        allowed = allowance.of(theirs, piece)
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
        size=math.prod(got.shape),
        index=_index_of(position, list(got.shape)),
        got=str(flat_got[position].item()),
        expected=str(flat_expected[position].item()),
        allowed=allowed_there,
    )
