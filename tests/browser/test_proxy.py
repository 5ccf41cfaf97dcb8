"""Behind a proxy of our own, on loopback. Chromium takes any name under localhost for loopback."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.serving import STREAMLIT, serve, settle

NAME = "class.localhost"
NO_WAIT = "#hdviz-unreachable { animation-delay: 0s !important }"


@contextmanager
def proxy(url, rewrite=lambda request: request):
    """Passes bytes both ways, and each piece of a request through `rewrite`. Yields its port."""

    def pipe(source, target, change):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(change(data))
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as app:
                threading.Thread(target=pipe, args=(app, self.request, bytes), daemon=True).start()
                pipe(self.request, app, rewrite)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay.server_address[1]
        finally:
            relay.shutdown()


def test_a_visitor_who_cannot_connect_is_told_why(context, server):
    page = context.new_page()
    with proxy(server) as port:
        page.goto(f"http://{NAME}:{port}/plan")
        expect(page.get_by_role("alert").last).to_contain_text(f"--server.allowedHosts {NAME}.")
    with proxy(server, lambda data: re.sub(rb"Upgrade: websocket\r\n", b"", data)) as port:
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#hdviz-unreachable")).to_be_hidden()
        page.add_style_tag(content=NO_WAIT)
        expect(page.get_by_text("pass on WebSockets")).to_be_visible()
    page.close()


def test_the_recipe_for_a_proxy_works_under_a_sub_path(context):
    flags = ("--server.allowedHosts", NAME, "--server.baseUrlPath", "hdviz")
    with serve((*STREAMLIT, "app.py", *flags)) as server, proxy(server.url) as port:
        page = context.new_page()
        page.goto(f"http://{NAME}:{port}/hdviz/assumptions")
        settle(page)
        page.add_style_tag(content=NO_WAIT)
        expect(page.get_by_role("heading", name="Which theorems apply?")).to_be_visible()
        expect(page.locator("#hdviz-unreachable")).to_be_hidden()
        page.close()
