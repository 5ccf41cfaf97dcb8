"""A chart that can be redrawn many times in one run without blanking or losing its zoom."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from hdviz.charts import style
from hdviz.charts.style import Figure
from hdviz.ui.server import PLOTLY_SCRIPT
from hdviz.ui.state import PRESENTING

# Fills a laptop's screen below the title and the sentence.
TALL = "clamp(400px, 100vh - 290px, 760px)"
PRESENTER_MAGNIFICATION = 1.6

_SCRIPT = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
_HTML = """<div class="hdviz-chart">
<div class="slider" hidden><button class="play">Play</button><input type="range" min="0">
<output></output></div><p class="caption" aria-live="polite"></p><div class="plot"></div>
<div class="tools"><button class="reset" hidden>Reset zoom</button>
<button data-format="svg" title="Download this figure as SVG">SVG</button>
<button data-format="png" title="Download this figure as PNG">PNG</button></div></div>"""
_components: dict[Runtime | None, tuple[Any, Any]] = {}


def _host_and_feed() -> tuple[Any, Any]:
    """The host holds the plot. A feed is invisible, and hands the host a newer figure."""
    runtime = Runtime.instance() if Runtime.exists() else None  # each has its own registry
    if runtime not in _components:
        _components.clear()
        _components[runtime] = (
            st.components.v2.component("chart", html=_HTML, js=_SCRIPT, isolate_styles=False),
            st.components.v2.component("chart_feed", js=_SCRIPT, isolate_styles=False),
        )
    return _components[runtime]


class Chart:
    """Draws `figure` here and now; `redraw` replaces it later in the same run.

    `on_frame` hears the name of the frame at which the slider was left, and `on_click` a dict of
    x, y and frame. A chart that `follows` another shows the frame of that one's slider.
    """

    def __init__(
        self,
        name: str,
        figure: Figure,
        height: str = TALL,
        follows: str | None = None,
        downloads: bool = True,
        on_frame: Callable[[str], None] | None = None,
        on_click: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        self.name, key = name, f"chart-{name}"
        host, self._feed = _host_and_feed()

        def relay(event: str, listener: Callable[[Any], None] | None) -> Callable[[], None]:
            def callback() -> None:
                if listener and (value := st.session_state.get(key, {}).get(event)) is not None:
                    listener(value)

            return callback

        options = {"follows": follows, "downloads": downloads}
        options |= {"linked": bool(on_frame), "clickable": bool(on_click)}
        host(
            key=key,
            data=self._message(figure)
            | {"script": PLOTLY_SCRIPT, "height": height, "options": options},
            on_frame_change=relay("frame", on_frame),
            on_click_change=relay("click", on_click),
        )
        self._slot = st.empty()

    def _message(self, figure: Figure) -> dict[str, Any]:
        if PRESENTING.get():
            enlarged = {"template": style.template(PRESENTER_MAGNIFICATION)}
            figure = figure | {"layout": figure["layout"] | enlarged}
        # The serial number lets the browser ignore a figure that a newer one has overtaken.
        return {
            "name": self.name,
            "serial": time.time_ns() // 1000,
            "figure": style.to_json(figure),
        }

    def redraw(self, figure: Figure) -> None:
        message = self._message(figure)
        with self._slot:
            self._feed(key=f"feed-{self.name}-{message['serial']}", data=message)
