import os

import pytest
from playwright.sync_api import expect

from benchmarks.serving import CHROMIUM, chromium, serve, settle

expect.set_options(timeout=30_000)  # other tests share the cores


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with serve() as server:
        yield server.url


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
