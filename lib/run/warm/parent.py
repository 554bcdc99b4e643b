"""Imports some modules once, and then forks a process for each script that client.py asks for.

Usage: parent.py SOCKET [MODULE[:FUNCTION] ...]. It prints `ready`, or exits if a fork would not be safe.
"""

from __future__ import annotations

import array
import atexit
import contextlib
import ctypes
import gc
import importlib
import marshal
import os
import runpy
import signal
import socket
import sys
import threading
import traceback
from typing import NoReturn

CUDA_NOT_INITIALIZED = 3


def preload(name: str) -> None:
    """What cannot be imported here is left for the script to import, and to complain of."""
    module, _, function = name.partition(":")
    with contextlib.suppress(Exception):
        loaded = importlib.import_module(module)
        if function:
            getattr(loaded, function)()


def has_started_gpu() -> bool:
    if any(os.path.realpath(f"/proc/self/fd/{fd}") == "/dev/kfd" for fd in os.listdir("/proc/self/fd")):
        return True
    try:
        driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return bool(driver.cuCtxGetCurrent(ctypes.byref(ctypes.c_void_p())) != CUDA_NOT_INITIALIZED)


def shadows_a_module(folder: str) -> bool:
    """A script's folder comes first on its path, so a module there would have been imported in place of ours."""
    names = [entry.removesuffix(".py") for entry in os.listdir(folder)]
    ends = (".py", "/__init__.py")
    return any(os.path.isfile(f"{folder}/{name}{end}") for name in names if name in sys.modules for end in ends)


def run_script(argv: list[str]) -> int:
    sys.argv = argv
    own, sys.path[0] = sys.path[0], os.path.dirname(os.path.realpath(argv[0]))
    if sys.path[0] != own and shadows_a_module(sys.path[0]):
        os.execv(sys.executable, [sys.executable, *argv])
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def become_client(connection: socket.socket) -> NoReturn:
    """Takes over the client's streams, folder and environment, and runs its script."""
    os.setpgid(0, 0)
    _, ((_, _, rights),), _, _ = connection.recvmsg(1, socket.CMSG_SPACE(12))
    for number, stream in enumerate(array.array("i", rights)):
        os.dup2(stream, number)
        os.close(stream)
    with connection, connection.makefile("rb") as request:
        argv, folder, environment = marshal.loads(request.read())
    os.chdir(folder)
    os.environ.update(environment)
    if "numpy.random" in sys.modules:
        # Otherwise every fork would draw the same numbers.
        sys.modules["numpy.random"].seed()

    status = run_script(argv)
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    # C's exit runs the handlers of native libraries, and skips Python's slow tear-down.
    ctypes.CDLL(None).exit(status)
    os._exit(status)


def serve(listener: socket.socket) -> NoReturn:
    while True:
        connection, _ = listener.accept()
        child = os.fork()
        if child == 0:
            listener.close()
            become_client(connection)
        with connection, contextlib.suppress(BrokenPipeError):
            connection.sendall(b"%d\n" % child)
            _, status = os.waitpid(child, 0)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)
            connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))


def main() -> None:
    path, *modules = sys.argv[1:]
    if sys.platform != "linux":
        sys.exit("only Linux forks safely")
    for name in modules:
        preload(name)
    if has_started_gpu() or threading.active_count() > 1:
        sys.exit("an import started the GPU or a thread")
    # A child's collector would otherwise touch, and so copy, every page of these modules.
    gc.freeze()

    # A socket's whole path may be too long for it.
    os.chdir(os.path.dirname(path))
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(os.path.basename(path))
    listener.listen()
    print("\nready", flush=True)
    serve(listener)


if __name__ == "__main__":
    main()
