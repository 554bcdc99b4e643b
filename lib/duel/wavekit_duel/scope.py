"""Keeps what a side does to the process to that side: its imports, its settings, and the functions that it replaces."""

from __future__ import annotations

import contextlib
import functools
import operator
import os
import sys
from collections.abc import Iterator
from types import ModuleType

# Newer PyTorch refuses to read the older flags once the newer ones disagree with them, so the older are set first.
SETTINGS = [
    "torch.float32_matmul_precision",
    "torch.backends.cudnn.allow_tf32",
    "torch.backends.fp32_precision",
    "torch.backends.cuda.matmul.fp32_precision",
    "torch.backends.cudnn.conv.fp32_precision",
    "torch.backends.mkldnn.matmul.fp32_precision",
    "torch.backends.cuda.matmul.allow_fp16_accumulation",
    "torch.backends.cudnn.benchmark",
    "torch.backends.cudnn.deterministic",
    "torch.backends.cudnn.enabled",
    "torch.backends.mkldnn.enabled",
    "torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction",
    "torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction",
    "torch.default_dtype",
    "torch.deterministic_debug_mode",
    "torch.num_threads",
    "jax.config.jax_default_matmul_precision",
]
# Switches of PyTorch that are read by one function and set by another. A word after a name is its first argument.
SWITCHES = {
    "torch.is_grad_enabled": "torch.set_grad_enabled",
    "torch.is_anomaly_enabled": "torch.set_anomaly_enabled",
    "torch.is_autocast_enabled cpu": "torch.set_autocast_enabled cpu",
    "torch.is_autocast_enabled cuda": "torch.set_autocast_enabled cuda",
} | {
    f"torch.backends.cuda.{kind}_sdp_enabled": f"torch.backends.cuda.enable_{kind}_sdp"
    for kind in ["flash", "mem_efficient", "cudnn", "math"]
}
WATCHED = ["time", "numpy", "cupy", "jax.numpy", "torch", "torch.Tensor", "torch.cuda", "torch.nn.functional"]


@functools.cache
def _resolve(path: str) -> object:
    """A module, or a function or class of one. They are looked up around every call."""
    module, *names = path.split(".")
    return functools.reduce(getattr, names, sys.modules[module])


def _invoke(words: str, *arguments: object) -> object:
    path, *first = words.split()
    function = _resolve(path)
    assert callable(function)
    return function(*first, *arguments)


def _read(setting: str) -> object:
    """None where the library is not loaded, or its version has no such setting."""
    owner, _, name = setting.rpartition(".")
    try:
        if setting in SWITCHES:
            return _invoke(setting)
        return _invoke(f"torch.get_{name}") if owner == "torch" else getattr(_resolve(owner), name)
    except (KeyError, AttributeError, RuntimeError, TypeError):
        return None


def _write(setting: str, value: object) -> None:
    owner, _, name = setting.rpartition(".")
    if setting in SWITCHES:
        _invoke(SWITCHES[setting], value)
    elif owner == "torch":
        _invoke(f"torch.set_{name}", value)
    elif owner == "jax.config":
        sys.modules["jax"].config.update(name, value)
    else:
        setattr(_resolve(owner), name, value)


def read_settings() -> dict[str, object]:
    return {setting: _read(setting) for setting in [*SETTINGS, *SWITCHES]}


def _apply(settings: dict[str, object]) -> None:
    for setting, value in settings.items():
        if (value is not None or setting.startswith("jax")) and _read(setting) != value:
            _write(setting, value)


def is_installed(file: str) -> bool:
    return "-packages/" in file or file.startswith((os.path.dirname(os.__file__), os.path.dirname(__file__), "<frozen"))


def _is_users(value: object) -> bool:
    """Libraries replace each other's functions too, and count on that to last."""
    code = getattr(value, "__code__", None)
    return not is_installed(code.co_filename) if code else callable(value)


class Folder:
    """The modules that were imported from beside some sides. Another folder's may have the same names."""

    def __init__(self, path: str) -> None:
        self._paths = [path]
        self._modules: dict[str, ModuleType] = {}

    def _owns(self, name: str, module: ModuleType) -> bool:
        spec = getattr(module, "__spec__", None)
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or []), None))
        starts = tuple(os.path.join(os.path.abspath(path), name.partition(".")[0]) for path in self._paths)
        return bool(place) and os.path.abspath(str(place)).startswith(starts) and not is_installed(str(place))

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        outside = list(sys.path)
        sys.path[:0] = self._paths
        sys.modules.update(self._modules)
        known = len(sys.modules)
        try:
            yield
        finally:
            self._paths = [path for path in sys.path if path not in outside or path in self._paths]
            self._paths = list(dict.fromkeys(self._paths))
            if len(sys.modules) != known:
                self._modules |= {name: one for name, one in list(sys.modules.items())[known:] if self._owns(name, one)}
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.path[:] = outside


folder_at = functools.cache(Folder)


class _Process:
    """The process as the last side left it. Looking at all of it before each call would cost more than most calls."""

    def __init__(self) -> None:
        self.settings: dict[str, object] = {}
        self._attributes: dict[str, dict[str, object]] = {}

    def watch(self) -> None:
        for path in WATCHED:
            if path not in self._attributes and path.partition(".")[0] in sys.modules:
                self._attributes[path] = dict(vars(_resolve(path)))

    def take_back(self) -> dict[tuple[str, str], object]:
        """Undoes the user's replacements, and gives them."""
        replaced = {}
        for path, before in self._attributes.items():
            owner = _resolve(path)
            now = vars(owner)
            if len(now) == len(before) and all(map(operator.is_, now.values(), before.values())):
                continue
            # A class inherits methods, which a new attribute hides.
            base = super(owner, owner) if isinstance(owner, type) else None
            for name, value in list(now.items()):
                old = before.get(name, getattr(base, name, None) if base else None)
                if value is not old and callable(old) and _is_users(value):
                    replaced[path, name] = value
                    setattr(owner, name, old)
            self._attributes[path] = dict(now)
        return replaced


_process = _Process()


class Scope:
    def __init__(self, folder: Folder, settings: dict[str, object]) -> None:
        self.folder = folder
        self.settings = settings
        self.replaced: dict[tuple[str, str], object] = {}

    def copy(self) -> Scope:
        other = Scope(self.folder, self.settings)
        other.replaced = dict(self.replaced)
        return other

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        _process.watch()
        if self.settings != _process.settings:
            _apply(self.settings)
        for (path, name), value in self.replaced.items():
            setattr(_resolve(path), name, value)
        try:
            with self.folder.entered():
                yield
        finally:
            self.settings = _process.settings = read_settings()
            self.replaced = _process.take_back()
