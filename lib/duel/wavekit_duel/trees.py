"""Arguments and results may be nested in tuples, lists, dictionaries and data classes."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Mapping

from .arrays import Array, find_library


def leaves(tree: object, path: str) -> dict[str, Array]:
    """Each leaf by a path such as `output[0]`."""
    if isinstance(tree, (tuple, list)):
        parts = {f"{path}[{i}]": part for i, part in enumerate(tree)}
    elif isinstance(tree, Mapping):
        parts = {f"{path}[{key!r}]": part for key, part in tree.items()}
    elif dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        parts = {f"{path}.{field.name}": getattr(tree, field.name) for field in dataclasses.fields(tree)}
    else:
        return {path: tree}
    return {name: leaf for within, part in parts.items() for name, leaf in leaves(part, within).items()}


def arrays_in(tree: object, path: str = "") -> dict[str, Array]:
    return {name: leaf for name, leaf in leaves(tree, path).items() if find_library(leaf)}


def mapped(change: Callable[[Array], object], tree: object) -> object:
    """The same structure in new containers, with each array changed."""
    if isinstance(tree, (tuple, list)):
        parts = [mapped(change, part) for part in tree]
        # A named tuple is made from a list by `_make`.
        return getattr(tree, "_make", type(tree))(parts)
    if isinstance(tree, dict):
        other = copy.copy(tree)
        other.update({key: mapped(change, part) for key, part in tree.items()})
        return other
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        record = copy.copy(tree)
        for field in dataclasses.fields(tree):
            object.__setattr__(record, field.name, mapped(change, getattr(tree, field.name)))
        return record
    return change(tree) if find_library(tree) else tree


@dataclasses.dataclass
class Arguments:
    positional: list[object]
    named: dict[str, object]

    def leaves(self) -> dict[str, Array]:
        parts = {str(i + 1): part for i, part in enumerate(self.positional)} | self.named
        return {path: leaf for key, part in parts.items() for path, leaf in leaves(part, f"argument {key}").items()}

    def arrays(self) -> dict[str, Array]:
        return {path: leaf for path, leaf in self.leaves().items() if find_library(leaf)}

    def mapped(self, change: Callable[[Array], object]) -> Arguments:
        """An array that stands in several places still does so afterwards."""
        changed: dict[int, object] = {}

        def once(array: Array) -> object:
            if id(array) not in changed:
                changed[id(array)] = change(array)
            return changed[id(array)]

        named = {key: mapped(once, part) for key, part in self.named.items()}
        return Arguments([mapped(once, part) for part in self.positional], named)
