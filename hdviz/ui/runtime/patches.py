"""Every use of another library's internals. A test fails if a target is gone."""

import os
import socket
import threading
import time
from asyncio import base_events
from collections.abc import Iterable
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.safe_session_state import SafeSessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web.server.starlette import starlette_websocket

_components: dict[str, tuple[object, Any]] = {}
_hearing: WeakValueDictionary[int, Any] = WeakValueDictionary()  # a lock for each session
_held_until: dict[str, float] = {}  # by session
_flush = AppSession.flush_browser_queue


def apply_patches() -> None:
    """Before the server takes its first connection."""
    _keep_private()
    # Arrow's own allocator keeps an upload's memory in the heaps of threads that have ended.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    base_events._set_nodelay = _send_without_delay  # type: ignore[attr-defined]
    AppSession.flush_browser_queue = _flush_unless_held  # type: ignore[method-assign, assignment]
    SafeSessionState.on_script_will_rerun = _hear_whole  # type: ignore[method-assign, assignment]


def _send_without_delay(connection: socket.socket) -> None:
    """A run sends many short messages, and TCP would hold the later ones back for 40 ms.

    asyncio prevents that only if a socket names its protocol, which Streamlit's does not.
    """
    if connection.family in (socket.AF_INET, socket.AF_INET6):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _flush_unless_held(session: AppSession) -> list[Any]:
    return [] if time.monotonic() < _held_until.get(session.id, 0) else _flush(session)


def hold_messages(seconds: float) -> None:
    """Keep this visitor's messages back for that long, or until the next call."""
    if run := get_script_run_ctx():
        _held_until.pop(run.session_id, None)
        if seconds:
            _held_until[run.session_id] = time.monotonic() + seconds


def _hear_whole(state: SafeSessionState, *arguments: Any, **options: Any) -> None:
    """A quick second action would end the first one's callbacks midway, and lose its edit."""
    with _hearing.setdefault(id(state._state), threading.Lock()), state._lock:
        stop_if_abandoned = state._yield_callback
        stop_if_abandoned()  # the next run then hears all that this one would have
        vars(state)["_yield_callback"] = lambda: None
        try:
            state._state.on_script_will_rerun(*arguments, **options)
        finally:
            vars(state)["_yield_callback"] = stop_if_abandoned


def _keep_private() -> None:
    # When a foreign page connects, Streamlit turns to outside hosts to learn our addresses.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Starlette moves an upload to a temporary file once it passes this size; 0 means never.
    MultiPartParser.spool_max_size = 0


def release_uploads(files: Iterable[UploadedFile]) -> None:
    """Streamlit would otherwise hold every upload until the session ends."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def navigation() -> tuple[str, bool]:
    """A token for this run's page, and whether Back or Forward led to it."""
    run = get_script_run_ctx()
    assert run
    return run.page_script_hash, run.is_history_navigation


def tidy_sessions(unfinished_work: str) -> set[str]:
    """Takes that key from visitors who have left, and erases those who are too late to return.

    Gives the ids of those who may still return.
    """
    manager: Any = Runtime.instance()._session_mgr
    with manager._storage_lock:
        # Streamlit expires them only when another visitor leaves, and its loop holds the last.
        for _, ended in manager._session_storage._cache.expire():
            ended.session.session_state.clear()
            ended.session.shutdown()
        waiting = [each.session for each in manager._session_storage.list()]
    for session in waiting:
        if unfinished_work in session.session_state:
            session.session_state[unfinished_work].clear()
    return {session.id for session in waiting}


def is_host_allowed(host: str | None) -> bool:
    """Whether Streamlit will accept a connection to this name."""
    return starlette_websocket.is_host_allowed(host)


def component(name: str, **parts: Any) -> Any:
    """Registered once with each runtime, of which tests make many."""
    runtime = Runtime.instance() if Runtime.exists() else None
    if name not in _components or _components[name][0] is not runtime:
        _components[name] = runtime, st.components.v2.component(name, isolate_styles=False, **parts)
    return _components[name][1]
