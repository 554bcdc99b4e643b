"""Stands in for a process that parent.py forks: it lends its streams, passes on SIGTERM, and ends as that one does.

Usage: client.py SOCKET SCRIPT [ARGUMENT ...]
"""

import array
import contextlib
import marshal
import os
import signal
import socket
import sys

# Less than the runner waits before it kills this process, which could then pass on nothing.
GRACE_SECONDS = 1


def main() -> None:
    path, *argv = sys.argv[1:]
    request = marshal.dumps((argv, os.getcwd(), dict(os.environ)))
    os.chdir(os.path.dirname(path))
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.path.basename(path))
    replies = connection.makefile("rb")
    child = int(replies.readline())

    def pass_on(number: int, _frame: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGTERM if number == signal.SIGTERM else signal.SIGKILL)
        signal.alarm(GRACE_SECONDS)

    signal.signal(signal.SIGTERM, pass_on)
    signal.signal(signal.SIGALRM, pass_on)
    connection.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [0, 1, 2]))])
    connection.sendall(request)
    connection.shutdown(socket.SHUT_WR)

    status = int(replies.readline() or -signal.SIGKILL)
    if status >= 0:
        os._exit(status)
    if status != -signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    os.kill(os.getpid(), -status)


if __name__ == "__main__":
    main()
