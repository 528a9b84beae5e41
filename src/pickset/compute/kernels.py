"""Numba kernels that compile once into the user's cache folder.

Numba's own cache watches only a kernel's file, not the kernels and constants that it uses, and it runs whatever bytes
it finds. Here a file is named after all that went into its code, and carries a checksum.
"""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numba
import numba.extending
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from pickset.compute.cache import cache_root
from pickset.errors import PicksetError
from pickset.runs.files import write_whole

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_CHECKSUM_SIZE = hashlib.sha256().digest_size
wide = cast(Callable[[Any], int], np.int64)  # in a kernel, `int` leaves a byte a byte


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def cache_path(name: str) -> Path:
    return cache_root() / "compiled" / name


def load_compiled(path: Path) -> bytes | None:
    """What `save_compiled` stored, or None if it is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return content if checksum == hashlib.sha256(path.name.encode() + content).digest() else None


def save_compiled(path: Path, content: bytes) -> None:
    with contextlib.suppress(PicksetError):  # a cache that cannot be written costs a compile, not the run
        write_whole(path, hashlib.sha256(path.name.encode() + content).digest() + content)


@functools.cache
def ingredients(function: FunctionType) -> str:
    """A fingerprint of a function's code, and of every function and constant that it reaches by a global name."""
    reached, parts = [function], []
    for each in reached:  # which grows as it is walked
        names = sorted(_names_in(each.__code__))
        values = [each.__globals__[name] for name in names if name in each.__globals__]
        for module in [value for value in values if isinstance(value, ModuleType) and _is_ours(value.__name__)]:
            values += [vars(module)[name] for name in names if name in vars(module)]
        values += [cell.cell_contents for cell in each.__closure__ or ()]
        parts.append(_describe((each.__code__, each.__defaults__, values), reached))
    return fingerprint(parts)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] not in ("llvmlite", "numba", "numpy") and module not in sys.stdlib_module_names


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _describe(value: Any, reached: list[FunctionType]) -> object:
    """A value in terms that are the same in every process. Functions of ours that it holds are added to `reached`."""
    match value:
        case CodeType():  # less its file and line numbers, so that an edit elsewhere costs no compile
            return value.co_code, value.co_names, _describe(value.co_consts, reached)
        case np.ndarray():
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        case tuple() | list():
            return [_describe(item, reached) for item in value]
        case frozenset():
            return sorted(map(repr, value))
        case ModuleType():
            return value.__name__
        case type() if _is_ours(value.__module__):  # such as a type for Numba, whose module says what it does
            return inspect.getsource(sys.modules[value.__module__])
        case FunctionType():
            if _is_ours(value.__module__) and value not in reached:
                reached.append(value)
            return value.__module__, value.__qualname__
        case _ if isinstance(getattr(value, "__wrapped__", None), FunctionType):  # a kernel or an intrinsic
            return _describe(value.__wrapped__, reached)
    return repr(value)


class _CheckedCache(NullCache):
    def __init__(self, function: Any) -> None:
        self._function = function

    def _path(self, signature: Any, codegen: Any) -> Path:
        name = f"{self._function.__module__}.{self._function.__name__}"
        versions = sys.implementation.cache_tag, numba.__version__, np.__version__, codegen.magic_tuple()
        checks_bounds = cast(Any, numba.config).BOUNDSCHECK
        key = fingerprint(ingredients(self._function), str(signature), _OPTIONS, versions, checks_bounds)
        return cache_path(f"{name}-{key}")

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        content = load_compiled(self._path(signature, context.codegen()))
        return None if content is None else CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process only
            save_compiled(self._path(signature, result.codegen), serialize.dumps(result._reduce()))


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that allocates no arrays, and so needs no reference counting, which would dominate it."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _CheckedCache(function)
    # Numba would compile a kernel anew for every constant that another kernel passes to it.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(tuple(map(numba.types.unliteral, given)), named)
    return cast(F, dispatcher)


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator for code written as LLVM IR. Kernels call the result without the typing context."""
    return numba.extending.intrinsic(prefer_literal=True)(function)


def data_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """In an intrinsic: the pointer to an array's first item."""
    return context.make_array(kind)(context, builder, array).data
