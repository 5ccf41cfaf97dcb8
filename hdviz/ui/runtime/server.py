"""What the web server adds to Streamlit's: Plotly's script, privacy and a warm start."""

import gc
import importlib
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from streamlit import net_util

from hdviz.charts.plotly_js import plotly_script_path

PLOTLY_SCRIPT = f"plotly-{version('plotly')}.js"
_HOME_MODULES = ("shell", "explore.curves", "explore.sidebar", "explore.model_card")


async def _plotly_script(request: Request) -> FileResponse:
    # Naming the encoding stops the middleware from compressing 5 MB again for each visitor.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(plotly_script_path(), headers=headers, media_type="text/javascript")


ROUTES = [Route("/{base:path}" + PLOTLY_SCRIPT, _plotly_script)]


def _warm_up() -> None:
    for name in _HOME_MODULES:
        importlib.import_module(f"hdviz.ui.{name}")
    sys.setswitchinterval(0.001)  # the server's own thread gets in sooner between busy visitors
    gc.freeze()  # or each full collection would walk all the libraries, for a tenth of a second


def keep_private() -> None:
    # Streamlit asks an outside service for our address when a foreign page connects.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # Starlette moves an upload to a temporary file once it passes this size; 0 means never.
    MultiPartParser.spool_max_size = 0


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # The mathematics loads while the browser is still starting.
    threading.Thread(target=_warm_up, daemon=True).start()
    yield
