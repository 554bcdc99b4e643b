"""Imports the user's functions and KernelBench's models."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from types import ModuleType

from .messages import Source
from .scope import Scope, folder_at, read_settings
from .seeds import wrap_seeders

WORDS = {"true": True, "True": True, "false": False, "False": False, "None": None}


def _typed(text: str) -> object:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return WORDS.get(text, text)


def keywords(values: dict[str, str]) -> dict[str, object]:
    return {name: _typed(text) for name, text in values.items()}


def _place_of(file: str) -> tuple[str, str]:
    """The folder from which a file is imported, and its name from there, which has dots within a package."""
    folder, name = os.path.split(os.path.splitext(file)[0])
    name = name.replace(".", "_")
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    return folder, name.removesuffix(".__init__")


def _import_file(file: str, name: str) -> ModuleType:
    if "." in name:
        importlib.import_module(name.rpartition(".")[0])
    known = sys.modules.get(name)
    if known and getattr(known, "__file__", None) == file:
        return known
    # The file may be named as a module that is in use, such as `select`.
    spec = importlib.util.spec_from_file_location(f"{name}_{len(sys.modules)}" if known else name, file)
    if spec is None or spec.loader is None:
        raise ImportError(f"{file} is no Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[spec.name]
        raise
    return module


@functools.cache
def _name_extensions_by_content(extensions: ModuleType) -> None:
    """Candidates often give their extensions one name, and each would then throw the other's build away."""
    load_inline = extensions.load_inline

    @functools.wraps(load_inline)
    def load(name: str, *positional: object, **named: object) -> object:
        # Only with `functions` does PyTorch write the module's entry itself, and so allow any name.
        if named.get("functions"):
            name += "_" + hashlib.sha256(repr((positional, named)).encode()).hexdigest()[:12]
        return load_inline(name, *positional, **named)

    vars(extensions)["load_inline"] = load


class Loader:
    """Imports each file once, and remembers what that did to the process."""

    def __init__(self) -> None:
        self._loaded: dict[str, tuple[ModuleType, Scope] | BaseException] = {}

    def _import(self, source: Source, settings: dict[str, object]) -> tuple[ModuleType, Scope]:
        wrap_seeders()
        if extensions := sys.modules.get("torch.utils.cpp_extension"):
            _name_extensions_by_content(extensions)
        file = source["file"]
        folder, name = _place_of(file) if file else (os.getcwd(), str(source["module"]))
        scope = Scope(folder_at(folder), settings)
        with scope.entered():
            return _import_file(file, name) if file else importlib.import_module(name), scope

    def load(self, source: Source, settings: dict[str, object] | None = None) -> tuple[ModuleType, Scope]:
        key = str(source["file"] or source["module"])
        if key not in self._loaded:
            try:
                self._loaded[key] = self._import(source, settings or read_settings())
            except (Exception, SystemExit) as error:
                self._loaded[key] = error
        found = self._loaded[key]
        if isinstance(found, BaseException):
            raise found
        return found[0], found[1].copy()


def find_function(module: ModuleType, name: str) -> Callable[..., object]:
    found: object = module
    for part in name.split("."):
        found = getattr(found, part, None)
    if callable(found):
        return found
    own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
    hint = f". It has {', '.join(own[:8])}" if own else ""
    raise LookupError(f"{os.path.basename(module.__file__ or module.__name__)} defines no {name}{hint}")
