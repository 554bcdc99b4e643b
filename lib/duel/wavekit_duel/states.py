"""The parameters and buffers of KernelBench's models. Those that the reference updates are outputs."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from .allowance import Expected, as_numbers, magnitudes
from .arrays import Array, Torch, describe, find_library, library_of
from .difference import EXACT, find_difference
from .sharing import SharedWeights

# A `torch.nn.Module`. PyTorch need not be installed.
Module = Any

# BatchNorm's count of its calls. Where it has any effect, that shows in the running statistics.
COUNTER = "num_batches_tracked"


def _is_tensor(value: object) -> bool:
    library = find_library(value)
    return isinstance(library, Torch) and library.is_plain(value)


def _is_equal(value: object, tensor: Array) -> bool:
    return describe(value) == describe(tensor) and not find_difference(value, Expected(tensor), EXACT)


def _copy(value: Array) -> Array:
    return library_of(value).copy(value) if _is_tensor(value) else value


def _path(name: str) -> str:
    return f"the model's {name}"


@dataclass
class _Model:
    module: Module
    # For each of the reference's tensors, the own ones that may stand for it.
    twins: dict[str, list[str]]
    parameters: set[str] = field(default_factory=set)
    # It has tensors that stand for none of the reference's, and so may keep its state in another form.
    has_others: bool = False
    # The twin of each tensor that the reference updates. None where there can be none.
    updated: dict[str, str | None] = field(default_factory=dict)
    was_called: bool = False
    # A call has come to its end.
    has_run: bool = False
    # The parts and names of the tensors that it was made with, other than parameters.
    kept: list[tuple[Module, str]] = field(default_factory=list)

    def get(self, name: str | None) -> Array:
        return name and attrgetter(name)(self.module)

    def drop_graphs(self) -> None:
        """A hidden state that a call leaves behind would lead the next backward pass into this call's freed graph."""
        for part, name in self.kept:
            tensor: Array = getattr(part, name, None)
            if _is_tensor(tensor) and tensor.grad_fn is not None:
                setattr(part, name, tensor.detach())

    def weights_for(self, name: str) -> list[str]:
        """The twins that surely stand for a tensor. Scratch space may start from the same zeros as a bias."""
        return [twin for twin in self.twins[name] if twin == name or twin in self.parameters]


class States:
    """A candidate may name its tensors as it likes. They are then known by their values, before and after a call."""

    def __init__(self) -> None:
        self._models: dict[int, _Model] = {}
        self._initial: dict[str, Array] = {}
        # Of the tensors that the reference updates: what its first call left, and what each next call starts from.
        self._first: dict[str, Array] | None = None
        self._start: dict[str, Array] = {}
        self._shared = SharedWeights()

    def add(self, number: int, module: Module) -> None:
        """Takes a model that has not been called yet, the reference first."""
        own = {
            f"{prefix}.{name}".lstrip("."): value
            for prefix, part in module.named_modules(remove_duplicate=False)
            for name, value in (vars(part) | part._parameters | part._buffers).items()
            if _is_tensor(value)
        }
        if number == 0:
            self._initial = {name: _copy(own[name]) for name in module.state_dict() if name in own}
        twins = {}
        for name, tensor in self._initial.items():
            is_named = name in own and _is_equal(own[name], tensor)
            others = (other for other in own if other not in self._initial and _is_equal(own[other], tensor))
            twins[name] = [name] if is_named else list(others)
        parameters = {name for name, _ in module.named_parameters()}
        self._models[number] = _Model(module, twins, parameters, has_others=bool(set(own).difference(*twins.values())))
        self._models[number].kept = [
            (part, name)
            for part in module.modules()
            for name, value in (vars(part) | part._buffers).items()
            if _is_tensor(value) and value.grad_fn is None
        ]
        if number > 0:
            self._share(number)

    def _share(self, number: int) -> None:
        """The reference has been called by now, so it is known which tensors it leaves alone."""
        model = self._models[number]
        self._shared.hand_to(number)
        taken = set()
        for name, initial in self._initial.items():
            theirs = self._models[0].get(name)
            free = [tensor for tensor in map(model.get, model.weights_for(name)) if id(tensor) not in taken]
            if free and name not in self._start and _is_equal(theirs, initial):
                taken.add(id(free[0]))
                self._shared.join(name, initial, theirs, number, free[0])

    def restart(self) -> None:
        """Each case starts from new models."""
        self._start = {name: self._initial[name] for name in self._start}
        self._first = None

    def advance(self, reference: dict[str, Array]) -> None:
        """Lets the next calls start from what `take` gave for the reference."""
        self._start = {name: reference[_path(name)] for name in self._start}

    def load(self, number: int, copy: Module = None) -> None:
        """The sides are not called equally often, so each is given the same state for each call."""
        model = self._models.get(number)
        if model is None:
            return
        self._shared.hand_to(number)
        if model.was_called and not model.has_run:
            self._undo(model)
        model.was_called = True
        for name, twin in model.updated.items():
            if twin:
                target = attrgetter(twin)(model.module if copy is None else copy)
                library_of(target).assign(target, self._start[name])

    def _undo(self, model: _Model) -> None:
        """A first call that failed in another case, as in its backward pass, may have updated some tensors."""
        model.drop_graphs()
        for name, initial in self._initial.items():
            for tensor in map(model.get, model.twins[name]):
                if describe(tensor) == describe(initial) and not _is_equal(tensor, initial):
                    library_of(tensor).assign(tensor, initial)

    def _pair(self, model: _Model, first: dict[str, Array]) -> None:
        """New statistics are all zeros or ones, so only the first call shows which is which."""
        for name, wanted in first.items():
            free = [twin for twin in model.twins[name] if twin not in model.updated.values()]
            alike = [twin for twin in free if describe(model.get(twin)) == describe(wanted)]
            errors = {twin: magnitudes(as_numbers(model.get(twin)) - as_numbers(wanted)).sum() for twin in alike}
            twin = min(errors, key=lambda twin: float(errors[twin]), default=None)
            is_found = twin == name or (twin and not _is_equal(model.get(twin), self._initial[name]))
            if is_found or not model.has_others:
                model.updated[name] = twin

    def take(self, number: int, copy: Module = None) -> dict[str, Array]:
        """Copies what a call has left in the tensors that the reference updates."""
        model = self._models.get(number)
        if model is None:
            return {}
        model.drop_graphs()
        if self._first is None:
            self._first = self._find_updates(model)
        if not model.has_run:
            self._pair(model, self._first)
            model.has_run = True
        source = model if copy is None else _Model(copy, {})
        wanted = (name for name in model.updated if number == 0 or not name.endswith(COUNTER))
        return {_path(name): _copy(source.get(model.updated[name])) for name in wanted}

    def _find_updates(self, reference: _Model) -> dict[str, Array]:
        if not reference.has_run:
            alike = {name: old for name, old in self._initial.items() if describe(reference.get(name)) == describe(old)}
            self._start = {name: old for name, old in alike.items() if not _is_equal(reference.get(name), old)}
        return {name: _copy(reference.get(name)) for name in self._start}

    def find_unseen(self, number: int) -> str | None:
        """A tensor that the reference updates, where it cannot be known whether this side does."""
        model = self._models.get(number)
        unseen = (name for name in self._start if model and name not in model.updated and not name.endswith(COUNTER))
        return next(unseen, None)

    def find_damage(self, number: int) -> dict[str, object] | None:
        """A change to a tensor that the reference leaves alone. It lasts, so one look after all the calls finds it."""
        model = self._models.get(number)
        if model is None:
            return None
        self._shared.hand_to(0)
        for name, old in self._initial.items():
            own = [twin for twin in model.weights_for(name) if twin not in model.updated.values()]
            changed = next((twin for twin in own if not _is_equal(model.get(twin), old)), None)
            if changed is None or not _is_equal(self._models[0].get(name), old):
                continue
            now, path = model.get(changed), _path(changed)
            if describe(now) != describe(old):
                return {"kind": "structure", "path": path, "got": describe(now), "expected": describe(old)}
            return {"kind": "touched", "path": path, **(find_difference(now, Expected(old), EXACT) or {})}
        return None
