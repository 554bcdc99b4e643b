"""The least that a round can cost: forks that time two equal sides with events, and check nothing.

Prints the seconds of each round.
"""

import ctypes
import os
import time

import torch
from operations import OPERATIONS, inputs, run

ROUNDS = 5
CALLS = 32


def one_round() -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    flush = torch.empty(128 << 20, dtype=torch.uint8, device="cuda")
    gate = torch.zeros(1, dtype=torch.int32).pin_memory()
    flag = ctypes.c_int.from_address(gate.data_ptr())
    for op in OPERATIONS:
        arguments = inputs(op)
        flush.zero_()
        run(*arguments)
        torch.cuda.synchronize()
        for before, after in [(torch.cuda.Event(True), torch.cuda.Event(True)) for _ in range(CALLS)]:
            assert driver.cuStreamWaitValue32_v2(None, ctypes.c_uint64(gate.data_ptr()), flag.value + 1, 0) == 0
            flush.zero_()
            before.record()
            run(*arguments)
            after.record()
            flag.value += 1
        torch.cuda.synchronize()


for _ in range(ROUNDS):
    start = time.perf_counter()
    if os.fork() == 0:
        one_round()
        os._exit(0)
    assert os.wait()[1] == 0
    print(time.perf_counter() - start, flush=True)
