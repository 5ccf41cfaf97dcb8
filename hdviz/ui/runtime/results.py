"""What is not worked out twice: results for all visitors, and each one's unfinished work."""

import pickle
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from hdviz.model.scenario import Scenario

Result = TypeVar("Result")
KEPT = "kept work"  # in the session's state
_ENTRY_BYTES = 8000  # for a key and a table's own objects, which outweigh a small result


class Store:
    def __init__(self, megabytes: int) -> None:
        self._lock = threading.Lock()
        self._cache = LRUCache[Hashable, tuple[Any, int]](megabytes * 2**20, lambda held: held[1])

    def recall(self, key: Hashable) -> Any:
        with self._lock:
            return self._cache.get(key, (None,))[0]

    def remember(self, key: Hashable, result: Result) -> Result:
        size = _ENTRY_BYTES + len(pickle.dumps(result))
        if size <= self._cache.maxsize / 4:
            with self._lock:
                self._cache[key] = result, size
        return result


_everyones = Store(64)


def store_for(scenario: Scenario) -> Store:
    """Moments at one p come from an upload, so what follows from them stays in that session."""
    if not scenario.fixed_p:
        return _everyones
    own = st.session_state.setdefault("own results", LRUCache(2))  # the page's, and a pinned one
    return own.setdefault(scenario, Store(16))


def shared(function: Callable[[Scenario], Result], scenario: Scenario) -> Result:
    """`function(scenario)`, for one that is quick."""
    store, key = store_for(scenario), (function, scenario)
    known = store.recall(key)
    return store.remember(key, function(scenario)) if known is None else known


def kept(slot: str, key: Hashable, make: Callable[[], Result]) -> Result:
    """This visitor's work in `slot`, while `key` stays equal and they stay on the page."""
    slots = st.session_state.setdefault(KEPT, {})
    if slot not in slots or slots[slot][0] != key:
        slots.pop(slot, None)  # so that the old work and the new are not in memory together
        slots[slot] = key, make()
    return slots[slot][1]


def let_go_of_other_pages(page: str) -> None:
    if st.session_state.get("page at work") != page:
        st.session_state.update({"page at work": page, KEPT: {}})
