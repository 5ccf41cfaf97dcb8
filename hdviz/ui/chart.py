"""A chart that can be redrawn many times in one run without blanking or losing its zoom."""

import html
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from hdviz.charts import style
from hdviz.charts.style import Figure
from hdviz.ui.runtime.patches import component
from hdviz.ui.runtime.scheduler import first_chart_sent
from hdviz.ui.runtime.server import PLOTLY_SCRIPT
from hdviz.ui.state import PRESENTING

# Fills a laptop's screen below the title and the sentence.
TALL = "clamp(400px, 100vh - 290px, 760px)"
PRESENTER_MAGNIFICATION = 1.6

_SCRIPT = Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
_HTML = """<div class="hdviz-chart">
<div class="slider" hidden><button class="play">Play</button><input type="range" min="0">
<output></output></div><p class="caption" aria-live="polite"></p><div class="plot"></div>
<fieldset class="tools" disabled><button class="reset" hidden>Reset zoom</button>
<span class="size" hidden>
<input type="number" value="900" min="200" max="4000" required aria-label="Width in pixels"> ×
<input type="number" value="540" min="200" max="4000" required aria-label="Height in pixels"> px
</span><button class="sizing" title="Choose the size of a downloaded figure">Size</button>
<button data-format="svg" title="Download this figure as SVG">SVG</button>
<button data-format="png" title="Download this figure as PNG, at twice the size">PNG</button>
</fieldset></div>"""
_SHOWING_SECONDS = 0.075


@dataclass
class _Browser:
    """What the browser last told of a chart: its slider's latest move, and the figure it holds."""

    move: str = ""
    digest: str = ""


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
        self._browser = browser = st.session_state.setdefault(f"{key}-browser", _Browser())

        def event(kind: str) -> Any:
            return st.session_state.get(key, {}).get(kind)

        def moved() -> None:
            if on_frame and (move := event("frame")):
                browser.move, browser.digest = str(move["move"]), str(move["digest"])
                on_frame(move["frame"])

        def clicked() -> None:
            if on_click and (click := event("click")):
                on_click(click)

        options = {"name": name, "follows": follows, "height": height, "script": PLOTLY_SCRIPT}
        flags = {"downloads": downloads, "linked": bool(on_frame), "clickable": bool(on_click)}
        host = component("chart", html=_HTML, js=_SCRIPT)
        host(key=key, data=options | flags, on_frame_change=moved, on_click_change=clicked)
        self._carrier = st.html(self._carried(figure))
        if first_chart_sent():
            # The browser draws sooner when it has the cores, and no other message, for a moment.
            time.sleep(_SHOWING_SECONDS)

    def _carried(self, figure: Figure) -> str:
        """The figure as hidden text, which reaches the plot sooner than a component's data."""
        if PRESENTING.get():
            enlarged = {"template": style.template(PRESENTER_MAGNIFICATION)}
            figure = figure | {"layout": figure["layout"] | enlarged}
        text, meta = style.to_json(figure), figure["layout"].get("meta", {})
        # Where a slider stands is no part of what the browser has to hold.
        held = [figure.get("frames"), meta | {"start": ""}, figure["layout"]["template"]]
        digest = f"{hash(style.to_json(held) if 'frames' in figure else text):x}"
        if digest == self._browser.digest:
            text = ""
        else:
            self._browser.digest = ""
        marks = {"digest": digest, "start": meta.get("start", ""), "heard": self._browser.move}
        attributes = "".join(f' data-{name}="{html.escape(mark)}"' for name, mark in marks.items())
        body = html.escape(text, quote=False)
        return f'<div hidden{attributes} data-figure="{self.name}">{body}</div>'

    def redraw(self, figure: Figure) -> None:
        self._carrier.html(self._carried(figure))
