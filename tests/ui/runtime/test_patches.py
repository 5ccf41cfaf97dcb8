"""Each patch to Streamlit or Starlette still has its target, and still has its effect."""

import asyncio
import gc
import socket
import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import requests
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server import server_util

from hdviz.ui.runtime import patches, server


@pytest.fixture
def private(monkeypatch):
    """Fails if a target is gone, and undoes the patches afterwards."""
    monkeypatch.setattr(net_util, "get_external_ip", outside := Mock(return_value=None))
    monkeypatch.setattr(net_util, "get_internal_ip", outside)
    monkeypatch.setattr(MultiPartParser, "spool_max_size", 1024)
    return outside


def test_a_foreign_page_makes_the_server_ask_nobody_for_its_address(private, monkeypatch):
    # Stand-ins: nothing can leave this process, even if Streamlit finds another way to ask.
    monkeypatch.setattr(socket, "socket", network := Mock(side_effect=OSError))
    monkeypatch.setattr(requests, "get", network)
    assert not server_util.is_url_from_allowed_origins("http://foreign.test")
    assert private.call_count == 2
    patches.keep_private()
    assert not server_util.is_url_from_allowed_origins("http://foreign.test")
    assert private.call_count == 2 and not network.called


def test_a_large_upload_stays_off_the_disk(private):
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="x"\r\n\r\n'
        yield bytes(3 * 2**20) + b"\r\n--b--\r\n"

    async def in_memory():
        headers = Headers({"content-type": "multipart/form-data; boundary=b"})
        file = (await MultiPartParser(headers, body()).parse())["f"].file
        with file:
            return not file._rolled

    assert not asyncio.run(in_memory())
    patches.keep_private()
    assert asyncio.run(in_memory())


def test_a_released_upload_leaves_streamlit_s_store(monkeypatch):
    store = MemoryUploadedFileManager("/upload")
    store.add_file("visitor", file := UploadedFileRec("1", "study.csv", "text/csv", b"1,2"))
    context = {"session_id": "visitor", "uploaded_file_mgr": store}
    assert set(context) <= set(ScriptRunContext.__dataclass_fields__)
    monkeypatch.setattr(patches, "get_script_run_ctx", lambda: SimpleNamespace(**context))
    patches.release_uploads([file])
    assert store.get_files("visitor", ["1"]) == []


def test_an_idle_server_forgets_an_ended_session(monkeypatch):
    class Session:
        id = "visitor"

    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setattr(server, "TIDY_SECONDS", 0.01)
    monkeypatch.setattr(server, "_warm_up", lambda: None)
    storage = MemorySessionStorage(ttl_seconds=0.05)
    stores = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
    Runtime(RuntimeConfig("app.py", *stores, session_storage=storage))
    session = Session()
    session.itself, held = session, weakref.ref(session)
    storage.save(SimpleNamespace(session=session))
    del session

    async def idle():
        async with server.lifespan(None):
            assert held() is not None
            await asyncio.sleep(0.2)

    gc.disable()
    try:
        asyncio.run(idle())
    finally:
        gc.enable()
    assert held() is None


def test_a_run_says_which_page_it_is_for_and_whether_back_led_to_it():
    def script():
        import streamlit as st

        from hdviz.ui.runtime.patches import navigation

        st.session_state["seen"] = navigation()

    page, through_history = AppTest.from_function(script).run().session_state["seen"]
    assert page and through_history is False


def test_the_host_check_is_streamlit_s_own():
    with patch_config_options({"server.allowedHosts": ["localhost"]}):
        assert patches.is_host_allowed("localhost:8501")
        assert not patches.is_host_allowed("class.test")
