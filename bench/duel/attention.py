"""Causal attention as the textbook has it, and PyTorch's fused kernel, which rounds differently."""

import torch
from torch import Tensor


def inputs(dtype: str) -> list[Tensor]:
    return [torch.randn(2, 8, 1024, 64, device="cuda", dtype=getattr(torch, dtype)) for _ in range(3)]


def reference(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q @ k.transpose(-1, -2) / q.shape[-1] ** 0.5
    future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).triu(1)
    return scores.masked_fill(future, -torch.inf).softmax(-1) @ v


def fused(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
