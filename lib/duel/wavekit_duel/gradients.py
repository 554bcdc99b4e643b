"""Turns a function into its forward and backward pass."""

from __future__ import annotations

import importlib
import random
from collections.abc import Callable
from dataclasses import dataclass

from .arrays import Array, Jax, Torch, dtype_of, is_inexact, library_of
from .trees import Arguments, arrays_in, mapped

Function = Callable[..., object]


@dataclass
class Differentiated:
    output: object
    gradients: dict[str, Array]


class Backward:
    """Gives every side the same gradients of the outputs. They are drawn anew with the inputs, outside the timing."""

    def __init__(self) -> None:
        self._upstream: dict[str, Array] = {}
        # Of the reference's parameters, since it is called first.
        self._names: list[str] | None = None

    def redraw(self) -> None:
        self._upstream = {key: _random_like(array) for key, array in self._upstream.items()}

    def _upstream_of(self, path: str, output: Array) -> Array:
        key = f"{path} {output.shape}"
        if key not in self._upstream:
            self._upstream[key] = _random_like(output)
        upstream = self._upstream[key]
        return upstream if upstream.dtype == output.dtype else library_of(upstream).cast(upstream, dtype_of(output))

    def _in_order(self, weights: dict[str, Array]) -> list[Array]:
        """A model may make the reference's parameters in another order, or under other names."""
        if self._names is None:
            self._names = list(weights)
        return [weights[name] for name in (self._names if weights.keys() == set(self._names) else weights)]

    def bind(self, function: Function, arguments: Arguments) -> Callable[[], object]:
        inexact = {path: array for path, array in arguments.arrays().items() if is_inexact(array)}
        libraries = {type(library_of(array)) for array in arguments.arrays().values()}
        if libraries == {Torch}:
            return self._bind_torch(function, arguments, inexact)
        if libraries == {Jax}:
            return self._bind_jax(function, arguments, inexact)
        raise TypeError("--backward needs arguments that are all PyTorch's or all JAX's")

    def _bind_torch(self, function: Function, given: Arguments, inexact: dict[str, Array]) -> Callable[[], object]:
        torch = importlib.import_module("torch")
        chosen = [array for array in inexact.values() if array.requires_grad] or inexact.values()
        wanted = {id(array) for array in chosen}
        arguments = given.mapped(lambda array: array.detach().requires_grad_(id(array) in wanted))
        sources = {path: array for path, array in arguments.arrays().items() if array.requires_grad}
        if isinstance(function, torch.nn.Module):
            weights = self._in_order({name: one for name, one in function.named_parameters() if one.requires_grad})
            sources |= {f"parameter {i + 1}": weight for i, weight in enumerate(weights)}

        def call() -> object:
            with torch.enable_grad():
                output = function(*arguments.positional, **arguments.named)
            ends = {path: array for path, array in arrays_in(output).items() if array.requires_grad}
            if not ends:
                raise ValueError("no output has a gradient. Wrap the kernel in a torch.autograd.Function")
            upstream = [self._upstream_of(path, array) for path, array in ends.items()]
            found = torch.autograd.grad(list(ends.values()), list(sources.values()), upstream, allow_unused=True)
            return Differentiated(output, {f"the gradient of {path}": one for path, one in zip(sources, found)})

        return call

    def _bind_jax(self, function: Function, arguments: Arguments, inexact: dict[str, Array]) -> Callable[[], object]:
        jax = importlib.import_module("jax")

        def of_inexact(*traced: Array) -> object:
            replacements = {id(array): tracer for array, tracer in zip(inexact.values(), traced)}
            own = arguments.mapped(lambda array: replacements.get(id(array), array))
            return function(*own.positional, **own.named)

        def call() -> object:
            output, pull_back = jax.vjp(of_inexact, *inexact.values())
            paths = {id(array): path for path, array in arrays_in(output).items()}
            found = pull_back(mapped(lambda array: self._upstream_of(paths[id(array)], array), output))
            return Differentiated(output, {f"the gradient of {path}": one for path, one in zip(inexact, found)})

        return call


def _random_like(array: Array) -> Array:
    library = library_of(array)
    if isinstance(library, Torch):
        return library.xp.randn_like(array)
    drawing = importlib.import_module("jax.random")
    return drawing.normal(drawing.key(random.getrandbits(31)), array.shape).astype(array.dtype).block_until_ready()
