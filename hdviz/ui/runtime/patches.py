"""Every use of Streamlit's and Starlette's internals. A test fails if a target is gone."""

from collections.abc import Iterable
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile
from streamlit.web.server.starlette import starlette_websocket

_components: dict[str, tuple[object, Any]] = {}


def keep_private() -> None:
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


def drop_ended_sessions() -> bool:
    """True if there were any. Streamlit drops them only when another visitor leaves."""
    manager = Runtime.instance()._session_mgr
    with manager._storage_lock:  # type: ignore[attr-defined]
        return bool(manager._session_storage._cache.expire())  # type: ignore[attr-defined]


def is_host_allowed(host: str | None) -> bool:
    """Whether Streamlit will accept a connection to this name."""
    return starlette_websocket.is_host_allowed(host)


def component(name: str, **parts: Any) -> Any:
    """Registered once with each runtime, of which tests make many."""
    runtime = Runtime.instance() if Runtime.exists() else None
    if name not in _components or _components[name][0] is not runtime:
        _components[name] = runtime, st.components.v2.component(name, isolate_styles=False, **parts)
    return _components[name][1]
