import os

import pytest

from benchmarks.serving import CHROMIUM, chromium, serve, settle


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


@pytest.fixture
def visit(browser, context, server):
    """Opens a link as a new visitor. Fails on a script error, a traceback or an outside request."""
    pages, faults = [], []

    def open_link(path="", width=1366, height=768, script="", **options):
        page = browser.new_page(**options) if options else context.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.add_init_script(script)
        page.on("pageerror", lambda error: faults.append(error))
        local = (server, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        pages.append(page)
        page.goto(path if path.startswith(server) else f"{server}/{path}")
        settle(page)
        return page

    yield open_link
    for page in pages:
        faults.extend(page.get_by_test_id("stException").all_inner_texts())
        page.close()
    assert not faults
