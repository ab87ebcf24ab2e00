"""The one way that kernels are compiled.

Numba's cache only notices changes to a kernel's own file, so a kernel and what it calls share one.
"""

import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


class _FirstCompilation(event.Listener):
    """Explains the one slow run."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and compiling.data["dispatcher"].py_func.__module__.startswith(
            "spamglove"
        ):
            self.told = True
            logging.getLogger("spamglove").info(
                "Compiling for this machine; later runs start at once."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    # nogil kernels on ordinary threads survive a fork, which Numba's own thread pools do not.
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    except RuntimeError:  # a read-only install and no home folder: nowhere to cache
        return numba.njit(nogil=True, error_model="numpy")(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It cannot allocate, so it counts no references."""
    return numba.extending.register_jitable(_nrt=False, forceinline=True, error_model="numpy")(
        function
    )
