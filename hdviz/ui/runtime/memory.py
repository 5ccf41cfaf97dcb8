"""Returning freed memory to the system, which the allocators would otherwise keep for reuse."""

import ctypes
import gc
import sys
import threading

import pyarrow as pa

_AFTER_THE_RUN_SECONDS = 1.0


def give_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def give_back_soon() -> None:
    """Streamlit lets go of the last run's downloads only when the present run has ended."""
    timer = threading.Timer(_AFTER_THE_RUN_SECONDS, give_back)
    timer.daemon = True
    timer.start()
