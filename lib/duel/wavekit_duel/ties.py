"""Sorting, top-k and argmax may name any one of several equal values. Among random floats, some are equal by chance."""

from __future__ import annotations

import importlib
from collections.abc import Iterable

from .allowance import as_numbers
from .arrays import Array, dtype_of, is_inexact, library_of


def _on_host(array: Array) -> Array:
    """As NumPy's, which lacks PyTorch's short floats."""
    near = library_of(array).to_host(array)
    return importlib.import_module("numpy").asarray(as_numbers(near) if is_inexact(near) else near).reshape(array.shape)


def _shape_along(indices: Array, keys: Array, axis: int) -> tuple[int, ...] | None:
    """The shape in which indices pick from the keys along an axis, if they can."""
    shape = tuple(indices.shape)
    if indices.ndim == keys.ndim - 1:
        shape = (*shape[:axis], 1, *shape[axis:])
    fits = len(shape) == keys.ndim and all(shape[i] == keys.shape[i] for i in range(keys.ndim) if i != axis)
    return shape if fits and shape[axis] <= keys.shape[axis] else None


def _is_tie(got: Array, wanted: Array, arguments: list[Array], axis: int) -> bool:
    numpy = importlib.import_module("numpy")

    def lines_of(array: Array) -> Array:
        return numpy.moveaxis(array, axis, -1).reshape(-1, array.shape[axis])

    differs = lines_of(got != wanted).any(1)
    ours, theirs = (lines_of(indices)[differs].astype("int64") for indices in (got, wanted))
    if min(ours.min(), theirs.min()) < 0 or max(ours.max(), theirs.max()) >= arguments[0].shape[axis]:
        return False
    if (numpy.diff(numpy.sort(ours)) == 0).any():
        return False
    is_ranking = False
    for argument in arguments:
        keys = lines_of(_on_host(argument))[differs]
        picked = numpy.take_along_axis(keys, theirs, 1)
        # A mask or a bias beside the keys must tie too.
        if not numpy.array_equal(numpy.take_along_axis(keys, ours, 1), picked):
            return False
        ranked, count = numpy.sort(keys), picked.shape[1]
        is_end = any(numpy.array_equal(numpy.sort(picked), end) for end in (ranked[:, :count], ranked[:, -count:]))
        is_ranking |= is_end and "float" in dtype_of(argument) and bool(keys.min() < keys.max())
    return is_ranking


def differs_by_ties(got: Array, wanted: Array, arguments: Iterable[Array]) -> bool:
    """Whether the reference's are the indices of an argument's least or greatest values, and these name equal ones."""
    if dtype_of(wanted) not in ("int16", "int32", "int64", "uint32"):
        return False
    real = [array for array in arguments if "complex" not in dtype_of(array) and not dtype_of(array).startswith("key")]
    for keys in real:
        alike = [array for array in real if array.shape == keys.shape]
        for axis in reversed(range(keys.ndim)):
            shape = _shape_along(wanted, keys, axis)
            if shape and _is_tie(_on_host(got).reshape(shape), _on_host(wanted).reshape(shape), alike, axis):
                return True
    return False
