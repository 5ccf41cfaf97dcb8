"""Each patch to Streamlit or Starlette still has its target, and still has its effect."""

import asyncio
import socket
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import requests
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server import server_util
from streamlit.web.server.starlette import starlette_server

from hdviz.ui.runtime import patches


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
    patches._keep_private()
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
    patches._keep_private()
    assert asyncio.run(in_memory())


def test_a_released_upload_leaves_streamlit_s_store(monkeypatch):
    store = MemoryUploadedFileManager("/upload")
    store.add_file("visitor", file := UploadedFileRec("1", "study.csv", "text/csv", b"1,2"))
    context = {"session_id": "visitor", "uploaded_file_mgr": store}
    assert set(context) <= set(ScriptRunContext.__dataclass_fields__)
    monkeypatch.setattr(patches, "get_script_run_ctx", lambda: SimpleNamespace(**context))
    patches.release_uploads([file])
    assert store.get_files("visitor", ["1"]) == []


def test_the_server_s_connections_send_without_delay():
    async def accepted_without_delay():
        listening, _ = starlette_server._bind_server_socket("127.0.0.1", "127.0.0.1", 0, 1)
        writers = asyncio.Queue()
        async with await asyncio.start_server(lambda _, out: writers.put(out), sock=listening):
            with (
                socket.create_connection(listening.getsockname()),
                closing(await writers.get()) as out,
            ):
                return out.get_extra_info("socket").getsockopt(
                    socket.IPPROTO_TCP, socket.TCP_NODELAY
                )

    patches.apply_patches()
    assert asyncio.run(accepted_without_delay())


def test_held_messages_wait_and_are_not_lost(monkeypatch):
    patches.apply_patches()
    session = SimpleNamespace(id="visitor", _browser_queue=Mock(flush=lambda: ["frame"]))
    monkeypatch.setattr(patches, "get_script_run_ctx", lambda: Mock(session_id="visitor"))
    patches.hold_messages(60)
    assert AppSession.flush_browser_queue(session) == []
    patches.hold_messages(0)
    assert AppSession.flush_browser_queue(session) == ["frame"]


def test_a_second_action_does_not_cut_the_first_one_s_callback_short():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        def edit():
            get_script_run_ctx().script_requests.request_stop()  # as the next message does
            st.session_state["edited"] = True

        st.button("Edit", on_click=edit)

    patches.apply_patches()
    app = AppTest.from_function(script).run()
    assert app.button[0].click().run().session_state["edited"]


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
