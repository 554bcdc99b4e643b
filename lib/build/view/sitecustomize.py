"""Turns editable installs from the live project to a side's copy, where there is no mount namespace to do that.

Python imports this once it has read its .pth files. It imports nothing that takes time to load.
"""

import _posixsubprocess
import atexit
import os
import sys

TYPE_CHECKING: bool = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

HERE: str = os.path.dirname(__file__)
TREE: str = os.environ.get("WAVEKIT_TREE", "")
LIVE: "tuple[str, ...]" = tuple(root + "/" for root in os.environ.get("WAVEKIT_LIVE", "").splitlines())
KEPT: "tuple[str, ...]" = tuple(root + "/" for root in os.environ.get("WAVEKIT_KEPT", "").splitlines())
ESCAPED: int = 125


def live_root(path: str) -> str:
    """The live folder whose code a path is, or nothing."""
    path += "/"
    if path.startswith(KEPT) or "/site-packages/" in path or "/lib/python3" in path:
        return ""
    # An environment in the project has its commands there, such as pytest.
    if path.startswith(sys.prefix + "/bin/"):
        return ""
    return max((root for root in LIVE if path.startswith(root)), key=len, default="")


def turned(path: str) -> str:
    real = os.path.realpath(path)
    root = live_root(real)
    return os.path.normpath(os.path.join(TREE, real[len(root) :])) if root else path


def turn_installs() -> None:
    sys.path[:] = [turned(path) if os.path.isabs(path) else path for path in sys.path]
    # The import hooks of setuptools, and that of the editables package, which hatch and pdm use.
    hooks = [vars(module) for name, module in sys.modules.items() if name.startswith("__editable__")]
    tables = [hook.get(name, {}) for hook in hooks for name in ("MAPPING", "NAMESPACES")]
    for table in tables + [getattr(finder, "_redirections", {}) for finder in sys.meta_path]:
        for name, where in table.items():
            table[name] = turned(where) if isinstance(where, str) else [turned(path) for path in where]


def fail_if_escaped() -> None:
    """A script may build a path that no reading of it shows."""
    for module in list(sys.modules.values()):
        file = vars(module).get("__file__") if type(module) is type(sys) else None
        if isinstance(file, str) and live_root(file):
            sys.stderr.write(f"{file} is of the live project, and not of this side. Import it by a relative path.\n")
            sys.stderr.flush()
            os._exit(ESCAPED)


def hook_children() -> None:
    """A script may start another Python with variables of its own choice, which would lack this hook."""
    ours = {name: os.environb.get(name, b"") for name in (b"WAVEKIT_TREE", b"WAVEKIT_LIVE", b"WAVEKIT_KEPT")}
    here = os.fsencode(HERE)
    fork_exec: Callable[..., int] = _posixsubprocess.fork_exec

    def with_hook(env: "Mapping[bytes, bytes]") -> "dict[bytes, bytes]":
        others = [path for path in env.get(b"PYTHONPATH", b"").split(b":") if path not in (here, b"")]
        return {**ours, **env, b"PYTHONPATH": b":".join([here, *others])}

    def hooked_fork_exec(*args: object) -> int:
        env = dict(pair.split(b"=", 1) for pair in args[5]) if isinstance(args[5], list) else os.environb
        return fork_exec(*args[:5], [b"=".join(pair) for pair in with_hook(env).items()], *args[6:])

    def hooked_posix_spawn(path: object, argv: object, env: "Mapping[str, str] | None", **options: object) -> int:
        pairs = (os.environ if env is None else env).items()
        return posix_spawn(path, argv, with_hook({os.fsencode(k): os.fsencode(v) for k, v in pairs}), **options)

    vars(_posixsubprocess)["fork_exec"] = hooked_fork_exec
    if hasattr(os, "posix_spawn"):
        posix_spawn: Callable[..., int] = os.posix_spawn
        vars(os)["posix_spawn"] = hooked_posix_spawn


def run_the_hidden_one() -> None:
    """This file stands before any sitecustomize of the environment's own."""
    sys.path[:] = [path for path in sys.path if path != HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours


turn_installs()
hook_children()
atexit.register(fail_if_escaped)
run_the_hidden_one()
