"""A server and a browser on this computer, for the benchmarks and the browser tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parent.parent
# The shell is Chromium without its windows. It loads a page for a fifth less.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
CHROMIUM = next(filter(None, map(shutil.which, _PROGRAMS)), None)
STREAMLIT = (sys.executable, "-m", "streamlit", "run")


class Server(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def serve(command: Sequence[str] = (*STREAMLIT, "app.py"), folder: Path = ROOT) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true", "--logger.level", "warning"]
    process = subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process)
    finally:
        process.kill()
        process.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium(flags: Sequence[str] = ()) -> Iterator[Browser]:
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*quiet, *flags])
        yield browser
        browser.close()


def settle(page: Page) -> None:
    """Wait until a chart is drawn and the page has stayed idle for a moment."""
    page.wait_for_selector("[data-drawn], .stPlotlyChart .main-svg", timeout=90_000)
    idle = page.locator("[data-test-script-state=notRunning]")
    while True:
        idle.wait_for(timeout=90_000)
        page.wait_for_timeout(350)
        if idle.count():
            return
