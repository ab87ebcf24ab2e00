"""The one way that kernels are compiled."""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event, runtime

_PACKAGES = Path(__file__).parent.parent
# A test holds the package to this form for its own imports.
_OWN_IMPORT = re.compile(rb"^from (spamglove[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

intrinsic: Any = numba.extending.intrinsic  # its type stubs count an argument that no caller passes


class _FirstCompilation(event.Listener):
    """Tells the user, once, why this run is slow."""

    told = False

    def on_start(self, compiling: event.Event) -> None:
        module = compiling.data["dispatcher"].py_func.__module__
        if not self.told and module.startswith("spamglove"):
            self.told = True
            logging.getLogger("spamglove").info(
                "Compiling for this machine; later runs start at once."
            )

    def on_end(self, compiling: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


class _QuickCache(caching.FunctionCache):
    """Loads a kernel without first importing all that Numba can compile, a sixth of a short run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        runtime.rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache the result on disk."""
    # Numba only notices changes to a kernel's own file, yet it compiles in the helpers and
    # constants of others. It names the cache after the function, so that name covers them all.
    function.__qualname__ += f"_{_sources_digest(function.__module__)}"
    # nogil kernels on ordinary threads survive a fork, which Numba's own thread pools do not.
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # a read-only install and no home folder: nowhere to cache
        compiled._cache = _QuickCache(function)
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, so it counts no references."""
    options = {"_nrt": False, "forceinline": True, "error_model": "numpy"}
    return numba.extending.register_jitable(**options)(function)


@cache
def _sources_digest(module: str) -> str:
    """A hash of a module's source and, in turn, of all that it imports from this package."""
    path = _PACKAGES / f"{module.replace('.', '/')}.py"
    if not path.is_file():  # a package, or a name inside a module
        return ""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for parent, names in _OWN_IMPORT.findall(source):
        children = (parent + b"." + name for name in re.findall(rb"\w+", names))
        for imported in (parent, *children):
            digest.update(_sources_digest(imported.decode()).encode())
    return digest.hexdigest()[:10]
