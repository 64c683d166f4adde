"""The only module that imports Numba, and only once a kernel is first called.

A *kernel* is a plain function marked `@kernel`. A *record* is a named tuple marked `@record`, whose methods are all
kernels. Called from Python, a kernel runs compiled if its arguments are numbers, arrays and records, and interpreted
if one is any other object. So one policy serves compiled beliefs and beliefs written with NumPy alike.

A record's arrays must be contiguous and of their declared types, which nothing checks.

Kernels do not allocate: their caller passes the arrays in. That frees them from reference counting, which otherwise
costs more than the arithmetic. `@allocating_kernel` is for those that must make arrays.
"""

import hashlib
import inspect
import logging
import re
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=type)

_log = logging.getLogger("nextbest")
_SHORT = 700  # bytes of bytecode
_PLAIN = (bool, int, float, np.bool_, np.number)
_records: set[type] = set()
_unannounced: list[tuple[Callable[..., Any], bool]] = []
_specialised: dict[tuple[Any, str], Callable[..., Any]] = {}
_dispatchers: list[Any] = []  # they own the compiled code
_arities: dict[str, int] = {}  # Numba holds one signature per method name


def kernel(function: Function) -> Function:
    """Mark a function that makes no arrays as compilable."""
    return _wrap(function, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """Mark a function that makes or returns arrays as compilable."""
    return _wrap(function, allocates=True)


def record(cls: Record) -> Record:
    """Make the methods of a named tuple kernels, callable on it from compiled code too."""
    _records.add(cls)
    for name, member in list(vars(cls).items()):
        if isinstance(member, FunctionType) and not name.startswith("_"):
            setattr(cls, name, kernel(member))
            if name not in _arities:
                _unannounced.append((getattr(cls, name), True))
            if _arities.setdefault(name, member.__code__.co_argcount) != member.__code__.co_argcount:
                raise TypeError(f"{cls.__name__}.{name} must take as many arguments as other records' {name}")
    return cls


def specialise(function: Function, *arguments: Any) -> Function:
    """Return the kernel as compiled for exactly these types of argument, to be called with no check of them.

    Working out the types of records takes several microseconds, which a hot loop should pay once.
    """
    key = function, ",".join(map(_describe, arguments))
    if key not in _specialised:
        _specialised[key] = _compile(*key, arguments)
    return cast(Function, _specialised[key])


def _wrap(function: Function, allocates: bool) -> Function:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        return specialise(call, *arguments)(*arguments)

    call.allocates = allocates  # type: ignore[attr-defined]
    _unannounced.append((call, False))
    return cast(Function, call)


def _allocates(function: Any) -> bool:
    return bool(function.allocates)


def _describe(value: Any) -> str:
    """Name a value's type as finely as Numba tells types apart; `?` marks what it cannot take."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        return f"{value.dtype.str}{value.ndim}{flags.c_contiguous:d}{flags.f_contiguous:d}{flags.writeable:d}"
    kind = type(value)
    if kind in _records:
        parts = [_describe(part) for part in value if type(part) is not np.ndarray]  # a record's arrays never vary
        return f"{kind.__module__}.{kind.__name__}({','.join(parts)})"
    return kind.__name__ if isinstance(value, _PLAIN) else "?"


def _compile(call: Any, described: str, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """Compile one copy of the function per signature, each with a cache file of its own.

    Numba's own index of signatures is not safe between processes, and it misses changes to callees in other files.
    A name made from the signature and from the source of every kernel within reach avoids both.
    """
    function: FunctionType = inspect.unwrap(call)
    if "?" in described:
        return function
    import numba
    from numba.core.compiler_lock import global_compiler_lock

    if numba.config.DISABLE_JIT:
        return function
    with global_compiler_lock:
        while _unannounced:
            _announce(*_unannounced.pop())
        _report_compiling()
    copy = FunctionType(function.__code__, function.__globals__, function.__name__)
    digest = hashlib.sha256(_sources(function.__module__, described) + described.encode()).hexdigest()[:16]
    copy.__qualname__ = f"{function.__qualname__}_{digest}"
    dispatcher = numba.njit(nogil=True, **_options(_allocates(call)))(copy)
    _dispatchers.append(dispatcher)
    # Records defined elsewhere may change or vanish without our sources changing.
    if function.__module__.startswith("nextbest.") and described.count("(") == described.count("nextbest."):
        try:
            dispatcher.enable_caching()
            dispatcher._cache.load_overload = partial(_load_lightly, dispatcher._cache)
        except RuntimeError:
            _log.debug("No folder can hold compiled code, so each process compiles afresh.")
    return cast(Callable[..., Any], dispatcher.compile(tuple(map(numba.typeof, arguments))))


def _load_lightly(files: Any, signature: Any, context: Any) -> Any:
    """Numba's own loader first sets up its whole compiler, which takes longer than all the rest of a warm start."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    return files._load_overload(signature, context)


def _options(allocates: bool) -> dict[str, Any]:
    return {"error_model": "numpy", "_nrt": allocates, "no_cfunc_wrapper": True}


def _sources(module: str, described: str) -> bytes:
    """A digest of the kernel's module, of its records' modules, and of all the modules that they import."""
    waiting, found = {module, *re.findall(r"(nextbest[\w.]*)\.\w+\(", described)}, {}
    while waiting:
        found[name], imported = _source(name := waiting.pop())
        waiting |= imported - found.keys()
    return b"".join(found[name] for name in sorted(found))


@cache
def _source(module: str) -> tuple[bytes, frozenset[str]]:
    file = Path(__file__).parents[2].joinpath(*module.split(".")).with_suffix(".py")
    text = file.read_text("utf-8") if module.startswith("nextbest.") and file.is_file() else ""
    imports = re.findall(r"from (nextbest[\w.]*) import (\([^)]*|.*)", text)
    names = {
        name for source, parts in imports for name in (source, *(f"{source}.{p}" for p in re.findall(r"\w+", parts)))
    }
    return hashlib.sha256(text.encode()).digest(), frozenset(names)


def _announce(call: Callable[..., Any], is_method: bool) -> None:
    """Teach Numba to call a kernel: as a function, or as the method of that name on any record."""
    from numba import types
    from numba.core.typing import templates

    function, name = inspect.unwrap(call), call.__name__

    @wraps(function)
    def implementation(*arguments: Any) -> Any:
        return inspect.unwrap(getattr(arguments[0].instance_class, name)) if is_method else function

    # Records are passed by value, and copying a large one costs more than a short method does.
    inline = is_method and len(function.__code__.co_code) < _SHORT
    options = _options(_allocates(call)) | {"forceinline": inline}
    _overload(implementation if is_method else call, implementation, options)
    if not is_method:
        return
    template = templates.make_overload_method_template(types.BaseNamedTuple, name, implementation, inline="never")
    resolve = template._resolve

    def resolve_on_records(self: Any, owner: Any, attribute: str) -> Any:
        """`overload_method` would also hide every field of this name, in anyone's named tuples."""
        is_ours = owner.instance_class in _records and attribute not in owner.fields
        return resolve(self, owner, attribute) if is_ours else None

    template._resolve = resolve_on_records
    templates.infer_getattr(template)


def _overload(callee: Callable[..., Any], implementation: Callable[..., Any], options: dict[str, Any]) -> None:
    """As Numba's `overload`, which would compile a callee again for each caller's options. Ours inherit none."""
    from numba import types
    from numba.core.typing import templates

    options = options | {"no_cpython_wrapper": True, "pipeline_class": _callee_compiler()}
    template = templates.make_overload_template(callee, implementation, options, strict=False, inline="never")
    build, built = template._get_impl, {}

    def build_once(self: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if (key := (*arguments, *keywords.items())) not in built:
            built[key] = build(self, arguments, keywords)
        return built[key]

    template._get_impl = build_once
    templates.infer(template)
    templates.infer_global(callee, types.Function(template))


@cache
def _callee_compiler() -> type:
    """A compiler that leaves the optimising, and the machine code, to the kernel that is called from Python.

    Numba's own does both for every function, each with a copy of all that it calls, which is most of the wait.
    """
    from numba.core import codegen, compiler

    class Unfinished(codegen.JITCodeLibrary):  # type: ignore[misc]
        codegen = SimpleNamespace(set_env=lambda name, environment: None)  # only for Python objects

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

        def get_pointer_to_function(self, name: str) -> int:
            self._ensure_finalized()
            return 0

    class CalleeCompiler(compiler.Compiler):  # type: ignore[misc]
        def compile_extra(self, function: FunctionType) -> Any:
            self.state.library = Unfinished(self.state.targetctx.codegen(), function.__qualname__)
            return super().compile_extra(function)

    return CalleeCompiler


@cache
def _report_compiling() -> None:
    """Say once, when it starts, that the wait is for compilation."""
    from numba.core import event

    @cache
    def say() -> None:
        _log.warning("nextbest is compiling code for this step. Each kind of step needs that only once.")

    def on_start(self: Any, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("nextbest."):
            say()

    listener = type("Listener", (event.Listener,), {"on_start": on_start, "on_end": lambda self, ended: None})
    event.register("numba:compile", listener())
