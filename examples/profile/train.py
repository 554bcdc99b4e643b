"""Trains a small network on noise, with no timer in it. With an NVIDIA or AMD GPU:

    versus --profile 'python train.py' 'python train.py unfused'

`unfused` spells SiLU out as two operations.
"""

import sys

import torch
from torch import Tensor, nn

WIDTH = 1024
LAYERS = 4
STEPS = 20


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.widen = nn.Linear(WIDTH, 4 * WIDTH)
        self.narrow = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        wide = self.widen(self.norm(x))
        active = wide * wide.sigmoid() if "unfused" in sys.argv else nn.functional.silu(wide)
        return x + self.narrow(active)


torch.set_default_device("cuda")
torch.set_default_dtype(torch.bfloat16)
network = nn.Sequential(*(Layer() for _ in range(LAYERS)))
optimizer = torch.optim.SGD(network.parameters(), lr=1e-3)
for _ in range(STEPS):
    batch = torch.randn(8192, WIDTH)
    optimizer.zero_grad()
    network(batch).square().mean().backward()
    optimizer.step()
