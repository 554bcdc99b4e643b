"""Gives all models the same memory for equal weights. A weight's place alone can change a kernel's time by 1%."""

from __future__ import annotations

from dataclasses import dataclass

from .arrays import Array, library_of

# Smaller tensors are not worth a look before every call.
LEAST_ELEMENTS = 1 << 14


@dataclass
class _Weight:
    memory: Array
    initial: Array
    # By side.
    users: dict[int, Array]


def _is_packed(tensor: Array) -> bool:
    """Part of a larger buffer, where it must stay. cuDNN would copy an RNN's weights together again in every call."""
    return bool(tensor.untyped_storage().nbytes() > tensor.numel() * tensor.element_size())


class SharedWeights:
    def __init__(self) -> None:
        self._weights: dict[str, _Weight] = {}
        self._caller = 0

    def join(self, name: str, initial: Array, reference: Array, number: int, own: Array) -> None:
        """`own` and `reference` both have the values of `initial`."""
        if own.numel() < LEAST_ELEMENTS or own.stride() != reference.stride():
            return
        if _is_packed(own) or _is_packed(reference):
            return
        weight = self._weights.setdefault(name, _Weight(reference.detach(), initial, {0: reference}))
        own.data = weight.memory
        weight.users[number] = own

    def hand_to(self, number: int) -> None:
        """Call it before each call. A weight that the last caller changed stays its own, and the others get copies."""
        for name, weight in list(self._weights.items()):
            library = library_of(weight.memory)
            if library.is_same(weight.memory, weight.initial):
                continue
            for side, tensor in weight.users.items():
                if side != self._caller:
                    tensor.data = library.copy(weight.initial)
            del self._weights[name]
        self._caller = number
