"""What the web server adds to Streamlit's: Plotly's script, a warm start and tidying up."""

import asyncio
import gc
import importlib
import pkgutil
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from itertools import chain

from cachetools import cached
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from hdviz import ui
from hdviz.charts.plotly_js import plotly_script_path
from hdviz.ui.runtime.connection_help import ConnectionHelp
from hdviz.ui.runtime.patches import tidy_sessions

PLOTLY_SCRIPT = f"plotly-{version('plotly')}.js"
TIDY_SECONDS = 5
_LIBRARIES = ("scipy.linalg", "scipy.special", "scipy.fft")


async def _plotly_script(request: Request) -> FileResponse:
    # Naming the encoding stops the middleware from compressing 5 MB again for each visitor.
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(plotly_script_path(), headers=headers, media_type="text/javascript")


ROUTES = [Route("/{base:path}" + PLOTLY_SCRIPT, _plotly_script)]
MIDDLEWARE = [Middleware(ConnectionHelp)]


@cached({}, condition=threading.Condition())
def load_pages() -> None:
    """Import all that pages need, once. Threads that import side by side can get half a module."""
    modules = (each.name for each in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."))
    for name in chain(_LIBRARIES, modules):
        importlib.import_module(name)


def _warm_up() -> None:
    load_pages()
    # Visitors run side by side, so BLAS must not spread one of them over every core. The limit
    # reaches only libraries that are loaded, and SciPy brings a BLAS of its own.
    threadpool_limits(1, user_api="blas")
    sys.setswitchinterval(0.001)  # the server's own thread gets in sooner between busy visitors
    gc.freeze()  # or each full collection would walk all the libraries, for a tenth of a second


async def _forget_ended_sessions() -> None:
    left: set[str] = set()
    while True:
        await asyncio.sleep(TIDY_SECONDS)
        # These load the mathematics and Arrow, for which the server's start must not wait.
        await asyncio.to_thread(load_pages)
        from hdviz.ui.runtime.memory import give_back
        from hdviz.ui.runtime.results import KEPT

        before, left = left, tidy_sessions(KEPT)
        if left != before:
            give_back()  # a session refers to itself, and an idle server never collects


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    # The mathematics loads while the browser is still starting.
    threading.Thread(target=_warm_up, daemon=True).start()
    tidying = asyncio.create_task(_forget_ended_sessions())
    try:
        yield
    finally:
        tidying.cancel()
