import html
import json
import re
from pathlib import Path

import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from hdviz.ui import chart

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture(autouse=True)
def without_a_browser(monkeypatch):
    monkeypatch.setattr(chart, "_SHOWING_SECONDS", 0)
    # Each AppTest would read every installed package's metadata, for components that go unused.
    monkeypatch.setattr(manifest_scanner, "scan_component_manifests", list)


@pytest.fixture
def open_page(monkeypatch):
    """Runs a page as a new visitor with the given link, and checks that nothing was raised."""
    create = PagesManager.__init__

    def ignoring_the_pages_folder(*arguments, **options):
        """As st.App does. AppTest would otherwise run a sub-page without the shell around it."""
        create(*arguments, **options)
        PagesManager.uses_pages_directory = False

    monkeypatch.setattr(PagesManager, "__init__", ignoring_the_pages_folder)

    def run(name="curves", **link):
        app = AppTest.from_file(APP, default_timeout=120)
        app.switch_page(f"pages/{name}.py")
        app.query_params = link
        app.run()
        assert not app.exception
        assert app.title
        return app

    return run


@pytest.fixture
def figures():
    """The latest figure of each chart on a page, by the chart's name."""

    def read(app):
        bodies = "\n".join(each.proto.body for each in app.get("html"))
        carried = re.findall(r'data-figure="(.*?)">(.*)</div>', bodies)
        return {name: json.loads(html.unescape(text)) for name, text in carried}

    return read
