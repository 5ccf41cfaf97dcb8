import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, ROOT, chromium, serve, settle

expect.set_options(timeout=30_000)  # other tests share the cores

THRIFTY = (
    "--process-per-site",  # so that tabs share their compiled scripts
    "--js-flags=--no-turbofan --no-flush-bytecode",  # a page lives too briefly to optimise
    "--v8-cache-options=none",
    "--force-device-scale-factor=0.5",
    "--disable-gpu",
)
FROM_THE_WHEEL = """
import os, sys
sys.path.insert(0, os.path.abspath("site"))
from hdviz.ui.runtime import launch
assert launch.__file__.startswith(sys.path[0])
launch.main()
"""


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with chromium(THRIFTY) as browser:
        yield browser


@pytest.fixture(scope="package")
def installed(browser, tmp_path_factory):
    """The server as users get it: from the wheel, and started in a folder of their own."""
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    with serve([sys.executable, "-c", FROM_THE_WHEEL], folder) as server:
        yield server


@pytest.fixture(scope="package")
def server(installed):
    return installed.url


@pytest.fixture(scope="package")
def context(browser):
    """Visits share one, because its cache spares each of them compiling all the scripts."""
    context = browser.new_context()
    context.add_init_script("if (location.host) localStorage.clear()")
    return context


@pytest.fixture(scope="package")
def tab(context):
    """Used again from test to test, since a tab keeps its compiled scripts: half the cost."""
    return context.new_page()


@pytest.fixture
def visit(browser, context, tab, server):
    """Opens a link as a new visitor. Fails on a script error, a traceback or an outside request."""
    pages, faults = [], []

    def failed(error):
        faults.append(error)

    def requested(sent):
        if not sent.url.startswith((server, "data:", "blob:")):
            faults.append(sent.url)

    def open_link(path="", width=1366, height=768, script="", **options):
        page = browser.new_page(**options) if options else tab
        if page is tab and (pages or script):
            page = context.new_page()
            page.add_init_script(script)
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", failed)
        page.on("request", requested)
        pages.append(page)
        page.goto(path if path.startswith(server) else f"{server}/{path}")
        settle(page)
        return page

    yield open_link
    for page in pages:
        faults.extend(page.get_by_test_id("stException").all_inner_texts())
        page.remove_listener("pageerror", failed)
        page.remove_listener("request", requested)
        if page is not tab:
            page.close()
    assert not faults
