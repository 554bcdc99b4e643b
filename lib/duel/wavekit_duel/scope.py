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
    "torch.default_dtype",
    "torch.num_threads",
    "jax.config.jax_default_matmul_precision",
]
WATCHED = ["time", "numpy", "cupy", "jax.numpy", "torch", "torch.Tensor", "torch.cuda", "torch.nn.functional"]


def _resolve(path: str) -> object:
    module, _, rest = path.partition(".")
    return operator.attrgetter(rest)(sys.modules[module]) if rest else sys.modules[module]


def _read(setting: str) -> object:
    """None where the library is not loaded, or its version has no such setting."""
    owner, _, name = setting.rpartition(".")
    try:
        return getattr(sys.modules["torch"], f"get_{name}")() if owner == "torch" else _resolve(setting)
    except (KeyError, AttributeError, RuntimeError):
        return None


def _write(setting: str, value: object) -> None:
    owner, _, name = setting.rpartition(".")
    if owner == "torch":
        getattr(sys.modules["torch"], f"set_{name}")(value)
    elif owner == "jax.config":
        sys.modules["jax"].config.update(name, value)
    else:
        setattr(_resolve(owner), name, value)


def read_settings() -> dict[str, object]:
    return {setting: _read(setting) for setting in SETTINGS}


def _apply(settings: dict[str, object]) -> None:
    for setting, value in settings.items():
        if (value is not None or setting.startswith("jax")) and _read(setting) != value:
            _write(setting, value)


def _watched() -> dict[str, dict[str, object]]:
    return {path: dict(vars(_resolve(path))) for path in WATCHED if path.partition(".")[0] in sys.modules}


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


class Scope:
    def __init__(self, folder: Folder, settings: dict[str, object]) -> None:
        self.folder = folder
        self.settings = settings
        self.replaced: dict[tuple[str, str], object] = {}

    def copy(self) -> Scope:
        other = Scope(self.folder, self.settings)
        other.replaced = dict(self.replaced)
        return other

    def _take_back(self, before: dict[str, dict[str, object]]) -> None:
        for path, attributes in before.items():
            owner = _resolve(path)
            now = vars(owner)
            if len(now) == len(attributes) and all(map(operator.is_, now.values(), attributes.values())):
                continue
            for name, value in list(now.items()):
                # A class inherits methods, which a new attribute hides.
                old = attributes.get(
                    name, getattr(super(owner, owner), name, None) if isinstance(owner, type) else None
                )
                if value is not old and callable(old) and _is_users(value):
                    self.replaced[path, name] = value
                    setattr(owner, name, old)

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        before = _watched()
        _apply(self.settings)
        for (path, name), value in self.replaced.items():
            setattr(_resolve(path), name, value)
        try:
            with self.folder.entered():
                yield
        finally:
            self.settings = read_settings()
            self._take_back(before)
