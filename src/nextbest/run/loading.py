"""The user's function, named as `ward.py:simulate` or `package.module:name`."""

import atexit
import importlib
import importlib.util
import shutil
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from nextbest.errors import InputError, nearest
from nextbest.run.outcomes import describe

_importing = threading.RLock()
_functions: dict[str, Callable[..., object]] = {}
_users_modules: set[str] = set()


def load_function(reference: str) -> "LoadedFunction":
    """Import the function at `FILE.py:NAME` or `MODULE:NAME`, in a form that can be sent to any worker."""
    origin, _, name = reference.rpartition(":")
    if not origin or not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{reference!r} does not name a function. Write FILE.py:NAME, as in ward.py:simulate.")
    if origin.endswith(".py") or not all(part.isidentifier() for part in origin.split(".")):
        file = Path(origin).expanduser().resolve()
        if not file.is_file():
            neighbours = (path.name for path in file.parent.glob("*.py"))
            raise InputError(f"There is no file {origin!r} (looked in {file.parent}).{nearest(file.name, neighbours)}")
        function = LoadedFunction(str(file.parent), file.name, name, is_file=True)
    else:
        function = LoadedFunction(str(Path.cwd()), origin, name, is_file=False)
    with _importing:
        function.load()
        function.sources.update(_read_sources(Path(function.folder)))
    return function


@dataclass(eq=False)
class LoadedFunction:
    """A function that each process imports for itself, so nothing in its module needs to be picklable.

    It carries the source of the user's modules, for workers on machines that lack `folder`.
    """

    folder: str
    origin: str
    name: str
    is_file: bool
    sources: dict[str, bytes] = field(default_factory=dict, repr=False)
    # A cluster's workers outlive edits to the file, so each load is a new function to them.
    key: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)

    @property
    def __name__(self) -> str:
        return self.name

    def __call__(self, *arguments: Any) -> object:
        return (_functions.get(self.key) or self.load())(*arguments)

    def load(self) -> Callable[..., object]:
        """Return the function itself, importing it if this process has not yet."""
        with _importing:
            if self.key not in _functions:
                _functions[self.key] = self._find(self._import(self._local_folder()))
            return _functions[self.key]

    def _local_folder(self) -> Path:
        if all(Path(self.folder, file).is_file() for file in self.sources):
            return Path(self.folder)
        copy = Path(tempfile.mkdtemp(prefix="nextbest-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        for file, source in self.sources.items():
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            (copy / file).write_bytes(source)
        return copy

    def _import(self, folder: Path) -> ModuleType:
        while _users_modules:
            sys.modules.pop(_users_modules.pop(), None)
        before = set(sys.modules)
        try:
            with _searched_first(str(folder)):
                return _import_file(folder / self.origin) if self.is_file else importlib.import_module(self.origin)
        except (Exception, SystemExit) as error:
            is_script = isinstance(error, SystemExit)
            hint = ' Put the code that runs it as a script under `if __name__ == "__main__":`.' if is_script else ""
            raise InputError(f"Importing {self.origin} failed: {describe(error)}.{hint}") from error
        finally:
            _users_modules.update(name for name in set(sys.modules) - before if _source_file(name, folder))

    def _find(self, module: ModuleType) -> Callable[..., object]:
        try:
            function: Callable[..., object] = attrgetter(self.name)(module)
        except AttributeError:
            known = (name for name, member in vars(module).items() if callable(member))
            raise InputError(f"{self.origin} has no function {self.name!r}.{nearest(self.name, known)}") from None
        if not callable(function):
            raise InputError(f"{self.name!r} in {self.origin} is of type {type(function).__name__}. Name a function.")
        return function


@contextmanager
def _searched_first(folder: str) -> Iterator[None]:
    """Put `folder` first, as for a script, and then last, where a `queue.py` in it cannot break our own imports."""
    if folder not in sys.path:
        sys.path.append(folder)
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(folder)


def _import_file(file: Path) -> ModuleType:
    is_taken = file.stem in sys.modules or file.stem in sys.stdlib_module_names
    name = f"{file.stem}_{uuid.uuid4().hex}" if is_taken else file.stem
    loader = SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _source_file(module_name: str, folder: Path) -> Path | None:
    """Return the module's file relative to `folder`, if it was found there and not in an environment inside it."""
    file = Path(getattr(sys.modules.get(module_name), "__dict__", {}).get("__file__") or "")
    if not file.is_relative_to(folder):
        return None
    relative = file.relative_to(folder)
    return relative if len(relative.parts) == 1 or relative.parts[0] == module_name.partition(".")[0] else None


def _read_sources(folder: Path) -> dict[str, bytes]:
    files = (_source_file(name, folder) for name in _users_modules)
    return {file.as_posix(): (folder / file).read_bytes() for file in files if file and file.suffix == ".py"}
