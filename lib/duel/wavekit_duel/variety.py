"""Whether the checks could catch a stored answer."""

from __future__ import annotations

import math
from collections.abc import Callable
from time import monotonic

from .arrays import Array, describe
from .checks import SMALL, Checker, Draw, Effects

# A sample shows most results to differ within a few calls. Only after those is the whole check worth its cost.
CALLS_BY_SAMPLE = 5
SECONDS_BY_SAMPLE = 1


class Variety:
    """Whether the reference's results differ enough between calls that a side which repeats its first would fail."""

    def __init__(self, checker: Checker, first: Effects, has_fixed_input: bool) -> None:
        self._checker = checker
        self._descriptions = first.descriptions
        self._unchanged = first.arrays()
        self._has_changed = False
        self._calls = 0
        self._started = monotonic()
        # Where all inputs are new, a result that stays is a constant. Otherwise it may be most of the work.
        large = {path for path, array in self._unchanged.items() if math.prod(array.shape) >= SMALL}
        self._needed = large if has_fixed_input else set()

    @property
    def is_shown(self) -> bool:
        return self._has_changed and self._needed.isdisjoint(self._unchanged)

    def note(self, draw: Draw, reference: Effects, precise: Callable[[], dict[str, Array]]) -> None:
        self._has_changed |= reference.descriptions != self._descriptions
        now = draw.originals | reference.arrays()
        self._calls += 1
        is_thorough = self._calls > CALLS_BY_SAMPLE or monotonic() - self._started > SECONDS_BY_SAMPLE
        for path, old in list(self._unchanged.items()):
            if self.is_shown:
                break
            is_plain = describe(now.get(path)) != describe(old) or self._checker.differs_plainly(old, now[path], draw)
            if is_plain or (is_thorough and self._checker.compare(path, old, now[path], draw, precise)):
                self._has_changed = True
                del self._unchanged[path]
        if self.is_shown:
            self._unchanged.clear()
