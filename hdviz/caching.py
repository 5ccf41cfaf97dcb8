"""Process-wide caches, each bounded, that can all be emptied at once."""

import functools
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache, cached

Function = TypeVar("Function", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def cache_arrays(megabytes: int) -> Callable[[Function], Function]:
    """Memoise a function that returns a tuple of arrays. Concurrent callers share one call."""

    def size(arrays: Iterable[np.ndarray]) -> int:
        return 1024 + sum(array.nbytes for array in arrays)

    def decorate(function: Function) -> Function:
        cache: LRUCache[Any, Any] = LRUCache(megabytes * 2**20, getsizeof=size)
        memoised = cached(cache, condition=threading.Condition())(function)
        _clearers.append(memoised.cache_clear)
        return cast(Function, memoised)

    return decorate


def cache_results(count: int) -> Callable[[Function], Function]:
    """Memoise a function whose results are small."""

    def decorate(function: Function) -> Function:
        memoised = functools.lru_cache(count)(function)
        _clearers.append(memoised.cache_clear)
        return cast(Function, memoised)

    return decorate


def clear_caches() -> None:
    for clear in _clearers:
        clear()
