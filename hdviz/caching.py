"""Process-wide caches, each bounded, that can all be emptied at once. And an object's own."""

import functools
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from cachetools import LRUCache, cached

Function = TypeVar("Function", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: TID251
        """In Python 3.11 all instances share one lock, so visitors would wait for each other."""

        def __init__(self, function: Callable[[Any], Any]) -> None:
            super().__init__(function)
            self.lock = nullcontext()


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
