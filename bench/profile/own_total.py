"""Runs a script under PyTorch's profiler, and prints the milliseconds of all its kernels and copies."""

import runpy
import sys

import torch
from torch.profiler import ProfilerActivity, profile

del sys.argv[0]
with profile(activities=[ProfilerActivity.CUDA]) as profiler:
    runpy.run_path(sys.argv[0], run_name="__main__")
    torch.cuda.synchronize()
on_gpu = [event for event in profiler.events() if event.device_type.name == "CUDA" and not event.is_user_annotation]
print(sum(event.device_time for event in on_gpu) / 1000)
