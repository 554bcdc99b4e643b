"""Makes the inputs follow from one number: new values for each call, and the same ones again to reproduce a failure."""

from __future__ import annotations

import contextlib
import functools
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

# NumPy's or PyTorch's, and neither need be installed.
Generator = Any

# The functions with which `inputs` may fix its own seed, and so give the same values every time.
SEEDERS = {
    "random": ["seed"],
    "torch": ["manual_seed"],
    "torch.cuda": ["manual_seed", "manual_seed_all"],
    "numpy.random": ["seed", "default_rng"],
    "cupy.random": ["seed", "default_rng"],
    "jax.random": ["key", "PRNGKey"],
}

_shift: int | None = None
_wrapped: set[str] = set()


def _shifting(seeder: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(seeder)
    def shifted(*positional: object, **named: object) -> object:
        seed = positional[0] if positional else named.get("seed")
        if _shift is None or not (seed is None or isinstance(seed, int)):
            return seeder(*positional, **named)
        named.pop("seed", None)
        own = random.getrandbits(31) if seed is None else (seed + _shift) % 2**31
        return seeder(own, *positional[1:], **named)

    return shifted


def wrap_seeders() -> None:
    """Call it before the user's files are imported too, since they may take these functions by name."""
    for name in (SEEDERS.keys() & sys.modules.keys()) - _wrapped:
        _wrapped.add(name)
        for function in SEEDERS[name]:
            setattr(sys.modules[name], function, _shifting(getattr(sys.modules[name], function)))


def seed_all(seed: int) -> None:
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed)
    if torch := sys.modules.get("torch"):
        # `torch.manual_seed` would format a traceback for each kind of device that has not started.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_initialized() or torch.cuda.is_available():
            torch.cuda.manual_seed(seed)


def find_rewind(value: Generator) -> Callable[[], object] | None:
    """For a generator of NumPy or PyTorch, the function that puts it back in its present state."""
    numpy, torch = sys.modules.get("numpy.random"), sys.modules.get("torch")
    if numpy and isinstance(value, numpy.Generator):
        return functools.partial(setattr, value.bit_generator, "state", value.bit_generator.state)
    if (numpy and isinstance(value, numpy.RandomState)) or (torch and isinstance(value, torch.Generator)):
        return functools.partial(value.set_state, value.get_state())
    return None


@contextlib.contextmanager
def drawing(seed: int) -> Iterator[None]:
    """Seeds every generator, and moves any seed that is set meanwhile by as much."""
    global _shift
    wrap_seeders()
    seed_all(seed)
    if "cupy.random" in sys.modules:
        sys.modules["cupy.random"].get_random_state().seed(seed)
    _shift = seed
    try:
        yield
    finally:
        _shift = None
