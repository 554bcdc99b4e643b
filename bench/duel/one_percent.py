"""A kernel whose time follows its number of steps, and the same with 1% more."""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def chain(source: tl.tensor, target: tl.tensor, steps: int, factor: float, BLOCK: tl.constexpr) -> None:
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(source + places)
    for _ in range(steps):
        values *= factor
    tl.store(target + places, values)


def inputs() -> torch.Tensor:
    return torch.randn(1 << 22, device="cuda")


def before(x: torch.Tensor, steps: int = 1600) -> torch.Tensor:
    y = torch.empty_like(x)
    chain[(len(x) // BLOCK,)](x, y, steps, 1.0, BLOCK)
    return y


def after(x: torch.Tensor) -> torch.Tensor:
    return before(x, 1616)
