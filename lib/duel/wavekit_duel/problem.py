"""The sides and their inputs, as plain functions or by KernelBench's convention."""

from __future__ import annotations

import copy
import functools
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from .gradients import Function
from .loading import Loader, find_function, keywords
from .messages import Request
from .scope import Scope
from .seeds import drawing, seed_all
from .states import States
from .trees import Arguments

# KernelBench seeds each constructor with this, so that weights which are drawn in the same order agree.
WEIGHT_SEED = 42


@dataclass
class Side:
    number: int
    function: Function
    scope: Scope
    # The settings that it was given, before it changed any.
    inherited: dict[str, object]

    @functools.cached_property
    def place(self) -> str | None:
        """Where it is defined, for a fault that has no traceback."""
        function = getattr(self.function, "func", self.function)
        function = getattr(function, "forward", function)
        code = getattr(inspect.unwrap(function), "__code__", None)
        return code and f"{code.co_filename}:{code.co_firstlineno}"


def _as_arguments(given: object) -> Arguments:
    if given is None:
        raise TypeError("the function for the inputs returned nothing. Return the arguments, as a tuple")
    if isinstance(given, dict):
        return Arguments([], given)
    return Arguments(list(given) if isinstance(given, (tuple, list)) else [given], {})


class Functions:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._loader = Loader()
        self._sides: dict[int, Side] = {}
        self.states = States()

    def _make(self, module: ModuleType, number: int) -> Function:
        wanted = self._request["sides"][number]
        function = find_function(module, str(wanted["source"]["name"]))
        return functools.partial(function, **keywords(wanted["values"])) if wanted["values"] else function

    def side(self, number: int) -> Side:
        if number not in self._sides:
            # What the reference's file sets holds for all.
            settings = self.side(0).inherited if number > 0 else None
            module, scope = self._loader.load(self._request["sides"][number]["source"], settings)
            inherited = settings or scope.settings
            with scope.entered():
                self._sides[number] = Side(number, self._make(module, number), scope, inherited)
        return self._sides[number]

    @functools.cached_property
    def _inputs(self) -> tuple[Callable[..., object], Scope]:
        source = self._request["inputs"]
        assert source is not None
        module, scope = self._loader.load(source, self.side(0).inherited)
        return find_function(module, str(source["name"])), scope

    def draw(self, values: dict[str, str], seed: int) -> Arguments:
        inputs, scope = self._inputs
        with scope.entered(), drawing(seed):
            return _as_arguments(inputs(**keywords(values)))

    def in_higher_precision(self, function: Function, arguments: Arguments) -> Function:
        return function


class KernelBench(Functions):
    """`Model`, `get_init_inputs` and `get_inputs` in the first file, and `ModelNew` in the others."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._draws_on_device = True

    @functools.cached_property
    def _device(self) -> str:
        return "cuda" if importlib.import_module("torch").cuda.is_available() else "cpu"

    def _moved(self, value: object) -> object:
        return value.to(self._device) if hasattr(value, "to") else value

    def _make(self, module: ModuleType, number: int) -> Function:
        torch = importlib.import_module("torch")
        torch.set_grad_enabled(False)
        problem, _ = self._loader.load(self._request["sides"][0]["source"])
        # A problem may stand against itself.
        build = find_function(module, "Model" if module is problem else "ModelNew")
        seed_all(WEIGHT_SEED)
        given = _as_arguments(find_function(problem, "get_init_inputs")()).positional
        seed_all(WEIGHT_SEED)
        model = self._moved(build(*map(self._moved, given), **keywords(self._request["sides"][number]["values"])))
        if isinstance(model, torch.nn.Module):
            self.states.add(number, model)
        assert callable(model)
        return model

    @functools.cached_property
    def _inputs(self) -> tuple[Callable[..., object], Scope]:
        problem, scope = self._loader.load(self._request["sides"][0]["source"])
        return find_function(problem, "get_inputs"), scope

    def draw(self, values: dict[str, str], seed: int) -> Arguments:
        if self._draws_on_device:
            # The problems draw gigabytes on the CPU, which takes seconds for each call.
            try:
                with importlib.import_module("torch").device(self._device):
                    return super().draw(values, seed).mapped(self._moved)
            except (RuntimeError, TypeError):
                self._draws_on_device = False
        return super().draw(values, seed).mapped(self._moved)

    def in_higher_precision(self, function: Function, arguments: Arguments) -> Function:
        is_double = any("float64" in str(array.dtype) for array in arguments.arrays().values())
        torch = importlib.import_module("torch")
        model: Function = torch.nn.Module.to(copy.deepcopy(function), torch.float64 if is_double else torch.float32)
        return model
