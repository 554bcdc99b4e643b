"""PyTorch's softmax and two in Triton. With an NVIDIA or AMD GPU:

    duel softmax.py:reference softmax.py:one_pass --case N=1024,4096,16384 --bytes '8*4096*N'
    duel softmax.py:reference softmax.py:three_passes --case N=16384 --param PIECE=512,2048,8192

`one_pass` holds a whole row in registers. `three_passes` reads it in pieces, three times over.
"""

import torch
import triton
import triton.language as tl

ROWS = 4096


def inputs(N: int) -> torch.Tensor:
    return torch.randn(ROWS, N, device="cuda")


def reference(x: torch.Tensor) -> torch.Tensor:
    return torch.softmax(x, dim=1)


@triton.jit
def one_pass_kernel(source: tl.tensor, target: tl.tensor, N: tl.constexpr) -> None:
    places = tl.program_id(0) * N + tl.arange(0, N)
    row = tl.load(source + places)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(target + places, weights / tl.sum(weights, 0))


def one_pass(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    one_pass_kernel[(ROWS,)](x, y, x.shape[1], num_warps=8)
    return y


@triton.jit
def three_passes_kernel(source: tl.tensor, target: tl.tensor, N: tl.constexpr, PIECE: tl.constexpr) -> None:
    places = tl.program_id(0) * N + tl.arange(0, PIECE)
    largest = tl.load(source + places)
    for start in range(PIECE, N, PIECE):
        largest = tl.maximum(largest, tl.load(source + places + start))
    peak = tl.max(largest, 0)
    sums = tl.zeros([PIECE], tl.float32)
    for start in range(0, N, PIECE):
        sums += tl.exp(tl.load(source + places + start) - peak)
    total = tl.sum(sums, 0)
    for start in range(0, N, PIECE):
        tl.store(target + places + start, tl.exp(tl.load(source + places + start) - peak) / total)


def three_passes(x: torch.Tensor, PIECE: int = 512) -> torch.Tensor:
    y = torch.empty_like(x)
    three_passes_kernel[(ROWS,)](x, y, x.shape[1], PIECE, num_warps=8)
    return y
