"""The one way in which kernels are compiled."""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import event

# No `parallel=True`: kernels release the GIL, and `parallel.thread_map` spreads them over cores.
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}

# Once glibc has freed a block this large, it reuses the memory of image-sized arrays instead of
# asking the system for fresh pages each time (mallopt(3), "dynamic mmap threshold").
np.empty(31 * 2**20, np.uint8)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and cache on disk. The cache misses edits to a callee in another
    file, so a kernel calls only kernels of its own module."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """As `kernel`, but sums may be reordered and fused, so that reductions use SIMD."""
    return cast(Function, numba.njit(fastmath={"reassoc", "contract", "nsz"}, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait of a first run. Loading a cached kernel raises no such event."""

    told = False

    def on_start(self, compiling: Any) -> None:
        if not self.told and compiling.data["dispatcher"].py_func.__module__.startswith("seglab"):
            self.told = True
            logging.getLogger("seglab").warning("seglab is compiling. This happens only once.")

    def on_end(self, compiled: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
