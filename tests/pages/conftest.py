from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture
def open_page():
    """Runs a page as a new visitor with the given link, and checks that nothing was raised."""

    def run(name="curves", **link):
        app = AppTest.from_file(APP, default_timeout=120)
        app.query_params.update(link)
        app.switch_page(f"pages/{name}.py").run()
        assert not app.exception
        assert app.title
        return app

    return run
