"""Two versions of a Triton softmax under `perf_report`. With an NVIDIA or AMD GPU:

    versus 'python softmax.py one_pass' 'python softmax.py three_passes'

`one_pass` holds a whole row in registers. `three_passes` reads it in pieces, three times over.
"""
import sys

import torch
import triton
import triton.language as tl

ROWS = 4096
PIECE = 512


@triton.jit
def one_pass(source, target, COLUMNS: tl.constexpr, PIECE: tl.constexpr):
    places = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    row = tl.load(source + places)
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(target + places, weights / tl.sum(weights, 0))


@triton.jit
def three_passes(source, target, COLUMNS: tl.constexpr, PIECE: tl.constexpr):
    places = tl.program_id(0) * COLUMNS + tl.arange(0, PIECE)
    largest = tl.load(source + places)
    for start in range(PIECE, COLUMNS, PIECE):
        largest = tl.maximum(largest, tl.load(source + places + start))
    peak = tl.max(largest, 0)
    sums = tl.zeros([PIECE], tl.float32)
    for start in range(0, COLUMNS, PIECE):
        sums += tl.exp(tl.load(source + places + start) - peak)
    total = tl.sum(sums, 0)
    for start in range(0, COLUMNS, PIECE):
        tl.store(target + places + start, tl.exp(tl.load(source + places + start) - peak) / total)


KERNEL = {"one_pass": one_pass, "three_passes": three_passes}[sys.argv[1]]


@triton.testing.perf_report(
    triton.testing.Benchmark(
        plot_name="softmax",
        x_names=["columns"],
        x_vals=[1024, 4096, 16384],
        line_arg="provider",
        line_vals=["triton"],
        line_names=["Triton"],
        # versus takes the unit, and so the direction, from this label.
        ylabel="GB/s",
        args={},
    )
)
def benchmark(columns, provider):
    source = torch.randn(ROWS, columns, device="cuda")
    target = torch.empty_like(source)

    def launch():
        KERNEL[(ROWS,)](source, target, columns, PIECE, num_warps=8)

    launch()
    # A wrong result ends the process with an error, which fails its side.
    torch.testing.assert_close(target, torch.softmax(source, dim=1))
    time_ms = triton.testing.do_bench(launch, warmup=25, rep=100, return_mode="median")
    return 2 * source.numel() * source.element_size() / time_ms / 1e6


benchmark.run(print_data=True)
