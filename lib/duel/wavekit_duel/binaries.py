"""Hands over the machine code of the Triton kernels that this process has loaded. The sides share Triton's cache."""

from __future__ import annotations

import gc
import sys
from pathlib import Path


def save_binaries(folder: str) -> None:
    kind = getattr(sys.modules.get("triton.compiler.compiler"), "CompiledKernel", None)
    # Each instance refers to its class. A hook would slow every launch, and each version has another.
    for number, kernel in enumerate(gc.get_referrers(kind) if kind else []):
        if type(kernel) is kind and getattr(kernel, "module", None) is not None:
            Path(folder, f"{number}.cubin").write_bytes(kernel.kernel)
