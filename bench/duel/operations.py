"""Twelve PyTorch operations, from 6 µs to 3 ms."""

from collections.abc import Callable

import torch
import torch.nn.functional as F

# Each one's function, and the shapes of its arguments.
OPERATIONS: dict[str, tuple[Callable[..., object], list[tuple[int, ...]]]] = {
    "gemm_bf16_8192": (lambda a: a @ a, [(8192, 8192)]),
    "gemm_bf16_2048": (lambda a: a @ a, [(2048, 2048)]),
    "gemm_bf16_256": (lambda a: a @ a, [(256, 256)]),
    "gemm_fp32_4096": (lambda a: a @ a, [(4096, 4096)]),
    "gemv_16x4096": (lambda v, m: v @ m, [(16, 4096), (4096, 4096)]),
    "attention_2048": (lambda q: F.scaled_dot_product_attention(q, q, q, is_causal=True), [(4, 16, 2048, 128)]),
    "conv_3x3": (lambda x, w: F.conv2d(x, w, padding=1), [(64, 128, 56, 56), (128, 128, 3, 3)]),
    "softmax_8192": (lambda a: a.softmax(-1), [(8192, 8192)]),
    "layernorm_8192": (lambda a: F.layer_norm(a, (8192,)), [(8192, 8192)]),
    "gelu_2048": (lambda a: F.gelu(a), [(2048, 2048)]),
    "sum_8192": (lambda a: a.sum(), [(8192, 8192)]),
    "sort_4096": (lambda v: v.sort(), [(16, 4096)]),
}


def inputs(op: str) -> tuple[object, ...]:
    dtype = torch.float32 if "fp32" in op else torch.bfloat16
    return op, *(torch.randn(shape, device="cuda", dtype=dtype) for shape in OPERATIONS[op][1])


def run(op: str, *arrays: torch.Tensor) -> object:
    return OPERATIONS[op][0](*arrays)
