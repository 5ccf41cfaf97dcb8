"""What the web server adds to Streamlit's: Plotly's script, and a warm start."""

import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import distribution

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit import net_util

_PLOTLY = distribution("plotly")
PLOTLY_SCRIPT = f"plotly-{_PLOTLY.version}.js"


async def _plotly_script(request: Request) -> FileResponse:
    # Naming the encoding stops the middleware from compressing 5 MB again for each visitor.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    path = _PLOTLY.locate_file("plotly/package_data/plotly.min.js")
    return FileResponse(str(path), headers=headers, media_type="text/javascript")


ROUTES = [Route("/{base:path}" + PLOTLY_SCRIPT, _plotly_script)]


def _warm_up() -> None:
    importlib.import_module("hdviz.ui.curves")
    importlib.import_module("hdviz.ui.controls")


def stay_offline() -> None:
    """Streamlit asks an outside service for our address when a foreign page connects."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # The mathematics loads while the browser is still starting.
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
