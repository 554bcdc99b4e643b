from __future__ import annotations

import faulthandler
import gc
import json
import os
import random
import signal
import sys
from typing import NoReturn

from .binaries import save_binaries
from .messages import Report, Request
from .problem import Functions, KernelBench
from .timers import Timers
from .trials import run_case


def main() -> NoReturn:
    with open(sys.argv[1], encoding="utf-8") as file:
        request: Request = json.load(file)
    # The user's files may read the command line.
    del sys.argv[1:]
    # A crash, or the SIGTERM that ends a hang, then shows the user's line.
    faulthandler.enable(all_threads=False)
    faulthandler.register(signal.SIGTERM, all_threads=False, chain=True)
    # Forks share their parent's heap. Without this, a lucky place in memory would favour one side in every round.
    padding = [bytes(random.randrange(1 << size)) for size in range(4, 17) for _ in range(random.randrange(16))]
    # A collection would be charged to the side that it happened to interrupt.
    gc.disable()

    report = Report(request)
    problem = Functions(request) if request["inputs"] else KernelBench(request)
    timers = Timers(request)
    for case in request["cases"]:
        if not run_case(request, case, problem, timers, report):
            break
        gc.collect(1)
    del padding
    report.write("end")
    if request["binaries"]:
        save_binaries(request["binaries"])
    sys.stdout.flush()
    sys.stderr.flush()
    # Tearing the frameworks down takes longer than the timing did, and would wait for a side's threads.
    os._exit(0)
