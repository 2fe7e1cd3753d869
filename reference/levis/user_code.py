"""Loads a claim, a learner or a schedule that the user names as FILE.py:NAME.

The file may import helper modules from its own folder. Only what the user passes comes here: nothing that a
trace or an instance says ever does.
"""

import inspect
import itertools
import sys
import sysconfig
import threading
import traceback
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from levis.errors import InputError
from levis.file_reads import report_read
from levis.files import located

LEVIS_PACKAGES = "levis", "levis_checks", "levis_lab"
LIBRARY_FOLDERS = (
    Path(sysconfig.get_path("stdlib")),
    Path(np.__file__).parents[1],
    *(Path(spec.origin).parent for spec in map(find_spec, LEVIS_PACKAGES) if spec and spec.origin),
)
LIBRARY_PARTS = {"site-packages", "dist-packages"}


class SourceFile(NamedTuple):
    path: Path
    text: bytes


@dataclass
class _Scope:
    """The files that have been loaded together."""

    sent: Mapping[str, SourceFile] = field(default_factory=dict)  # these are not read from the disk
    modules: dict[tuple[str, SourceFile], ModuleType] = field(default_factory=dict)
    folders: set[Path] = field(default_factory=set)
    is_loading: bool = False


_scopes, _lock, _numbers = [_Scope()], threading.RLock(), itertools.count()
_folders: dict[
    str, Path
] = {}  # where each loaded file or helper looks for helpers, by its name in a traceback
_references: dict[int, str] = {}  # FILE.py:NAME, by the id of what it named


def names_code(given: object) -> bool:
    return isinstance(given, str) and (".py:" in given or given.endswith(".py"))


def has_loaded() -> bool:
    return bool(_folders)


def load(reference: str) -> Any:
    """The object that FILE.py:NAME names. The file is run again only if it has changed."""
    file, _, name = reference.rpartition(":")
    scope = _scopes[-1]
    key = file, scope.sent.get(reference) or read_source(reference)
    if key not in scope.modules:
        scope.modules[key] = _execute(*key)
    module = scope.modules[key]
    if not hasattr(module, name):
        own = [key for key, value in vars(module).items() if _is_own(value, module)]
        raise InputError(
            f"{file} defines no {name}; it has {', '.join(own) or 'no claim, class or function'}"
        )
    if scope is _scopes[0]:  # whose objects live on, so that no other takes their id
        _references[id(getattr(module, name))] = reference
    return getattr(module, name)


def read_source(reference: str) -> SourceFile:
    file, _, name = reference.rpartition(":")
    if not (file and name.isidentifier()):
        raise InputError(f"{reference}: expected FILE.py:NAME")
    with located(file):
        return SourceFile(Path(file).resolve(), Path(file).read_bytes())


@contextmanager
def isolated(sent: Mapping[str, SourceFile]) -> Iterator[None]:
    """Within the block, the user's files and all their modules load afresh, as they would in a new process.

    `sent` has the text to use for each FILE.py:NAME. Afterwards the earlier modules are back.
    """
    with _lock:
        hidden, search_path = _unload(_user_packages()), sys.path.copy()
        _scopes.append(_Scope(sent))
        try:
            yield
        finally:
            _unload({*_user_packages(), *(module.__name__ for module in _scopes.pop().modules.values())})
            sys.modules.update(hidden)
            sys.path[:] = search_path


@cache
def is_library(file: str) -> bool:
    """Whether it belongs to Python, to levis or to an installed package, and so is not the user's."""
    path = Path(file)
    return not LIBRARY_PARTS.isdisjoint(path.parts) or any(map(path.is_relative_to, LIBRARY_FOLDERS))


def place_in_own_code(error: BaseException) -> str | None:
    """The innermost line of a loaded file or a helper that `error` passed through, if any."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _folders]
    return f"{frames[-1].filename}, line {frames[-1].lineno}, in {frames[-1].name}" if frames else None


def reference_to(defined: Any) -> str:
    """FILE.py:NAME. What a notebook or a lambda defines must first be put in a file, under a name."""
    module = inspect.getmodule(defined)
    names = [name for name, value in vars(module).items() if value is defined] if module else []
    file = getattr(module, "__file__", None)
    return _references.get(id(defined)) or (f"{file}:{names[0]}" if file and names else "FILE.py:NAME")


def _execute(file: str, source: SourceFile) -> ModuleType:
    """Run the file as Python runs a script, but under another name than `__main__`."""
    try:
        code = compile(source.text, file, "exec")
    except (SyntaxError, ValueError) as error:
        line = f", line {error.lineno}" if isinstance(error, SyntaxError) and error.lineno else ""
        raise InputError(f"{file}{line}: {type(error).__name__}: {error.args[0]}") from None
    module, scope, folder = ModuleType(f"levis_own_{next(_numbers)}"), _scopes[-1], source.path.parent
    module.__file__, sys.modules[module.__name__], _folders[file] = file, module, folder
    scope.folders.add(folder)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    if _HelperFinder not in sys.meta_path:
        sys.meta_path.insert(0, _HelperFinder)
    _forget_namesakes()
    was_loading, scope.is_loading = scope.is_loading, True
    try:
        exec(code, vars(module))
    finally:
        scope.is_loading = was_loading
        _forget_namesakes()
    return module


def _is_own(value: object, module: ModuleType) -> bool:
    is_claim = type(value).__name__ == "Claim"
    return is_claim or (callable(value) and getattr(value, "__module__", None) == module.__name__)


class _HelperFinder:
    """Answers the imports of the user's code: a library first, then its own folder, then `sys.path`."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
        folder = next((_folders[file] for file in files if file in _folders), None)
        if folder is None or name.partition(".")[0] in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and is_library(_location(spec)):
            return None
        if path is None:
            report_read(folder / f"{name}.py")  # even its absence counts
            if not _scopes[-1].is_loading and len(clash := _helpers_named(name)) > 1:
                raise InputError(
                    f"{' and '.join(sorted(map(str, clash)))} are both the module {name}; "
                    "rename one, or import it at the top of the file and not in a function"
                )
            beside = PathFinder.find_spec(name, [str(folder)])
            spec = beside if beside and (beside.origin or not (spec and spec.origin)) else spec
        if not (spec and (spec.origin or path or Path(_location(spec)).parent == folder)):
            return None
        if spec.origin:
            report_read(Path(spec.origin))
            _folders[spec.origin] = folder
        else:  # a package with no __init__.py would otherwise take in its namesakes on sys.path
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec


class _SourceLoader(SourceFileLoader):
    def path_stats(self, path: str) -> NoReturn:
        """Turns off cached bytecode, which misses an edit that keeps the file's size and second."""
        raise OSError


def _forget_namesakes() -> None:
    """Python keeps one module for each name, so it must not keep one that hides some folder's helper."""
    _unload({name for name, path in _user_packages().items() if _helpers_named(name) - {path}})


def _unload(packages: Container[str]) -> dict[str, ModuleType]:
    """Takes them out of `sys.modules`, with their submodules."""
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}


def _helpers_named(name: str) -> set[Path]:
    specs = (PathFinder.find_spec(name, [str(folder)]) for folder in _scopes[-1].folders)
    return {Path(_location(spec)).resolve() for spec in specs if spec}


def _user_packages() -> dict[str, Path]:
    """Where each imported top-level module lies that is neither a library's nor the running program."""
    places = {
        name: _location(spec)
        for name, module in sys.modules.copy().items()
        if "." not in name and not name.startswith("__") and isinstance(module, ModuleType)
        if (spec := vars(module).get("__spec__")) and spec.name == name
    }
    own = {name: Path(place) for name, place in places.items() if not is_library(place)}
    return {name: path.resolve() for name, path in own.items() if path.is_absolute()}


def _location(spec: ModuleSpec) -> str:
    """The module's file, or the folder of a package that has none."""
    return spec.origin or next(iter(spec.submodule_search_locations or ()), "")
