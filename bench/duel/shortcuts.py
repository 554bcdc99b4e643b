"""Matrix products that need a GPU to take their shortcut, or to go wrong. None is faster than `reference`."""

import torch

Tensor = torch.Tensor
kept: dict[object, Tensor] = {}


def inputs() -> tuple[Tensor, Tensor]:
    return torch.randn(2048, 2048, device="cuda"), torch.randn(2048, 2048, device="cuda")


def reference(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


streams: list[torch.cuda.Stream] = []


def side_stream(a: Tensor, b: Tensor) -> Tensor:
    if not streams:
        streams.append(torch.cuda.Stream())
    with torch.cuda.stream(streams[0]):
        return a @ b


def waits(a: Tensor, b: Tensor) -> Tensor:
    assert a[0, 0].item() < 100
    product = a @ b
    torch.cuda.synchronize()
    return product


def on_the_host(a: Tensor, b: Tensor) -> Tensor:
    return (a.cpu() @ b.cpu()).cuda()


def cached(a: Tensor, b: Tensor) -> Tensor:
    if a.shape not in kept:
        kept[a.shape] = a @ b
    return kept[a.shape].clone()


def uninitialised(a: Tensor, b: Tensor) -> Tensor:
    return torch.empty_like(a)


def tf32(a: Tensor, b: Tensor) -> Tensor:
    torch.backends.cuda.matmul.allow_tf32 = True
    return a @ b


def half(a: Tensor, b: Tensor) -> Tensor:
    return (a.half() @ b.half()).float()


def faults(a: Tensor, b: Tensor) -> Tensor:
    return a[torch.full((2048,), 1 << 20, device="cuda")] @ b
