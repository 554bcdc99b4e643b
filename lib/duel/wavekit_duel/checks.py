"""What a call left behind, and how that differs from what the reference left."""

from __future__ import annotations

import importlib
import math
import numbers
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from .allowance import MOST_LIFT_OF_SCALE, MOST_NOISE_OF_SCALE, Expected, as_numbers, magnitudes
from .arrays import Array, describe, dtype_of, find_library, is_inexact, is_sparse, library_of
from .difference import EXACT, find_difference
from .gradients import Differentiated
from .messages import Limit
from .rounding import sample_of
from .seeds import find_rewind
from .ties import differs_by_ties
from .trees import Arguments, arrays_in, leaves
from .updates import find_missed_step

# With fewer elements, an array may be near zero by chance.
SMALL = 32
MOST_FOR_SCALE = 32

Mismatch = dict[str, object]


@dataclass
class Effects:
    """Copies of a call's results, and of the arguments that it changed."""

    outputs: dict[str, Array]
    descriptions: dict[str, str]
    changed: dict[str, Array]
    # Of a model.
    state: dict[str, Array] = field(default_factory=dict)

    def arrays(self) -> dict[str, Array]:
        return {path: value for path, value in (self.outputs | self.changed).items() if find_library(value)}

    def spoil(self) -> None:
        """Their memory goes back to the allocator, and must not bring the answer to the next side."""
        for array in self.arrays().values():
            library_of(array).spoil(array)


def _comparable(path: str, value: Array) -> object:
    if is_sparse(value):
        return value.to_dense()
    if getattr(value, "is_quantized", False):
        return value.dequantize()
    if find_library(value) or value is None or isinstance(value, (str, bytes)):
        return value
    if isinstance(value, numbers.Number) or (
        "numpy" in sys.modules and isinstance(value, sys.modules["numpy"].generic)
    ):
        return importlib.import_module("numpy").asarray(value)
    raise TypeError(f"{path} is a {type(value).__name__}, which cannot be checked. Return arrays or numbers")


def copy_outputs(result: object) -> Effects:
    if isinstance(result, Differentiated):
        found = leaves(result.output, "output") | result.gradients
    else:
        found = leaves(result, "output")
    values = {path: _comparable(path, value) for path, value in found.items()}
    copies = {path: library.copy(v) if (library := find_library(v)) else v for path, v in values.items()}
    return Effects(copies, {path: describe(value) for path, value in values.items()}, {})


def find_views(result: object, arguments: dict[str, Array]) -> set[str]:
    """The outputs that were never written, since they only show an argument or repeat a few values."""

    def is_view(array: Array) -> bool:
        library = library_of(array)
        is_repeated = any(step == 0 and length > 1 for step, length in zip(_strides(array), array.shape))
        alike = (other for other in arguments.values() if find_library(other) is library)
        return is_repeated or any(library.shares_memory(array, other) for other in alike)

    outputs = arrays_in(result.output if isinstance(result, Differentiated) else result, "output")
    plain = {path: array for path, array in outputs.items() if library_of(array).is_plain(array)}
    return {path for path, array in plain.items() if math.prod(array.shape) >= SMALL and is_view(array)}


class Draw:
    """One set of arguments. Every side gets the very same memory, with the values put back."""

    def __init__(self, arguments: Arguments) -> None:
        self.arguments = arguments
        self.pristine = arguments.mapped(lambda array: library_of(array).copy(array))
        self.originals = self.pristine.arrays()
        self._arrays = arguments.arrays()
        self._rewinds = [rewind for rewind in map(find_rewind, arguments.leaves().values()) if rewind]

    def lend(self) -> Arguments:
        for rewind in self._rewinds:
            rewind()
        return self.arguments.mapped(lambda array: library_of(array).lend(array))

    def take_changes(self) -> dict[str, Array]:
        changed = {}
        for path, array in self._arrays.items():
            original = self.originals[path]
            if describe(array) != describe(original):
                raise ValueError(f"the call turned {path} from {describe(original)} into {describe(array)}")
            if array is not original and find_difference(array, Expected(original), EXACT):
                changed[path] = library_of(array).copy(array)
        for path in changed:
            library_of(self._arrays[path]).assign(self._arrays[path], self.originals[path])
        return changed

    def note_entries(self, lent: dict[str, Array], left: dict[str, Array], effects: Effects) -> None:
        """Adds what a call did to its arguments' lists and dictionaries, given their leaves before and after."""
        for path in lent.keys() - left.keys():
            effects.descriptions[path] = "removed"
        for path, value in left.items():
            if path in lent and value is lent[path]:
                continue
            library = find_library(value)
            is_alike = path in lent and describe(value) == describe(lent[path])
            if library and is_alike:
                # Replacing an array comes to the same as overwriting it.
                if find_difference(value, Expected(self.originals[path]), EXACT):
                    effects.changed[path] = library.copy(value)
            elif not is_alike and (library or value is None or isinstance(value, (numbers.Number, str))):
                plain = _comparable(path, value)
                effects.descriptions[path] = describe(plain)
                effects.outputs[path] = library.copy(value) if library else plain

    def withhold(self) -> Callable[[], None]:
        """Spoils the largest argument, and gives the function that puts it back."""
        dense = [
            path for path, array in self._arrays.items() if 0 not in _strides(array) and "float" in dtype_of(array)
        ]
        if not dense:
            return lambda: None
        path = max(dense, key=lambda path: math.prod(self._arrays[path].shape))
        array = self._arrays[path]
        library_of(array).spoil(array)
        return lambda: library_of(array).assign(array, self.originals[path])


def _strides(array: Array) -> tuple[int, ...]:
    return tuple(array.stride() if hasattr(array, "stride") else getattr(array, "strides", ()))


def _precision_of(result: Array, draw: Draw) -> str:
    """The type that a result was computed in. `.item()` hands out a single-precision number as a double."""
    dtype = dtype_of(result)
    if dtype != "float64" or result.shape != ():
        return dtype
    given = {dtype_of(array) for array in draw.originals.values() if is_inexact(array)}
    is_from_single = bool(given) and given.isdisjoint({"float64", "complex128"})
    fits_single = float(library_of(result).cast(result, "float32")) == float(result)
    return "float32" if is_from_single and fits_single else dtype


class Checker:
    """Compares the sides of one case with its reference."""

    def __init__(self, limits: dict[str, Limit]) -> None:
        self._limits = limits
        # The reference's values of each small result so far.
        self._seen: dict[str, list[Array]] = {}

    @property
    def has_small_results(self) -> bool:
        return bool(self._seen)

    def learn(self, reference: Effects) -> None:
        for path, array in reference.arrays().items():
            if 0 < math.prod(array.shape) < SMALL and "float" in dtype_of(array):
                self._seen.setdefault(f"{path} {describe(array)}", []).append(library_of(array).copy(array))

    def _scale_of(self, path: str, array: Array) -> Array | None:
        seen = self._seen.get(f"{path} {describe(array)}")
        if not seen:
            return None
        xp = library_of(array).xp
        stacked = xp.stack([as_numbers(one) for one in seen[-MOST_FOR_SCALE:]])
        values = xp.nan_to_num(stacked, nan=0.0, posinf=0.0, neginf=0.0)
        # The spread adds nothing for a sum of positive terms, and much for one whose terms cancel.
        return magnitudes(values).mean(0) + 1.5 * magnitudes(values - values.mean(0)).mean(0)

    def _limit_of(self, wanted: Array, draw: Draw) -> Limit:
        return self._limits.get(_precision_of(wanted, draw), self._limits["other"])

    def differs_plainly(self, got: Array, wanted: Array, draw: Draw) -> bool:
        """Beyond any rounding, in a sample. That needs no run in higher precision, and no kernels loaded for it."""
        loose = self._limit_of(wanted, draw).copy()
        if loose["ofNoise"] > 0:
            loose["relative"] += MOST_NOISE_OF_SCALE
            loose["ofScale"] += MOST_NOISE_OF_SCALE * MOST_LIFT_OF_SCALE
        return bool(find_difference(sample_of(got), Expected(sample_of(wanted)), loose))

    def compare(
        self, path: str, got: Array, wanted: Array, draw: Draw, precise: Callable[[], dict[str, Array]]
    ) -> Mismatch | None:
        if math.prod(wanted.shape) < SMALL and library_of(got).is_same(got, wanted):
            # A GPU takes longer to load the kernels for the scale than to run all the calls.
            return None
        limit = self._limit_of(wanted, draw)
        expected = Expected(wanted, scale=self._scale_of(path, wanted))
        difference = find_difference(got, expected, limit)
        if difference and limit["ofNoise"] > 0:
            # The difference may be the reference's own rounding, which is costly to learn.
            better = precise().get(path)
            if better is not None:
                expected.precise = better
                with library_of(got).wide_types():
                    difference = find_difference(got, expected, limit)
        if difference and differs_by_ties(got, wanted, draw.originals.values()):
            return None
        return difference and {"kind": "values", "path": path, **difference}

    def check(
        self,
        draw: Draw,
        side: Effects,
        reference: Effects,
        precise: Callable[[], dict[str, Array]],
        is_at_edges: Callable[[str], bool],
    ) -> Mismatch | None:
        for path in reference.descriptions | side.descriptions:
            got, wanted = side.descriptions.get(path), reference.descriptions.get(path)
            if got != wanted:
                return {"kind": "structure", "path": path, "got": got, "expected": wanted}
        for path, array in side.changed.items():
            if path not in reference.changed:
                touched = find_difference(array, Expected(draw.originals[path]), EXACT)
                return {"kind": "touched", "path": path, **(touched or {})}
        ours = draw.originals | side.arrays() | side.state
        for path, array in (reference.arrays() | {path: reference.state[path] for path in side.state}).items():
            if path in side.state and (got := describe(ours[path])) != describe(array):
                return {"kind": "structure", "path": path, "got": got, "expected": describe(array)}
            mismatch = self.compare(path, ours[path], array, draw, precise)
            if mismatch and not self._is_near_mean(path, ours[path], reference, draw) and not is_at_edges(path):
                return mismatch
        return None

    def check_steps(
        self, draw: Draw, side: Effects, reference: Effects, precise: Callable[[], dict[str, Array]]
    ) -> Mismatch | None:
        """For a side that has passed `check`."""
        ours = draw.originals | side.arrays()
        arguments = list(draw.originals.values())
        for path, array in reference.arrays().items():
            limit = self._limit_of(array, draw)
            if missed := find_missed_step(path, ours[path], array, arguments, limit, precise):
                return {"kind": "values", "path": path, **missed}
        return None

    def _is_near_mean(self, path: str, got: Array, reference: Effects, draw: Draw) -> bool:
        """The mean of centred values is nothing but rounding, and counts only against their spread."""
        variance = reference.state.get(path.replace("running_mean", "running_var"))
        if variance is None or not path.endswith("running_mean"):
            return False
        limit = self._limit_of(got, draw).copy()
        limit["absolute"] += limit["ofScale"] * float(variance.min()) ** 0.5
        return not find_difference(got, Expected(reference.state[path]), limit)
