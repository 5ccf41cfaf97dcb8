"""The phase diagram: a coarse picture at once, then the full one, its boundaries and other p."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from hdviz.charts.phase import phase_chart
from hdviz.charts.style import Figure, dimension_label, with_slider
from hdviz.errors import InputError
from hdviz.experiments import phase
from hdviz.experiments.phase import Axis, Boundary, Plane
from hdviz.model.parameters import Parameter, parameters
from hdviz.model.parts import LARGEST, Number
from hdviz.model.scenario import Scenario
from hdviz.ui.chart import Chart
from hdviz.ui.explore.settings import P_RANGE, frame_at, shown_p
from hdviz.ui.explore.sidebar import renamed
from hdviz.ui.runtime.work import Progress, checkpoint, recall, remember, shared
from hdviz.ui.state import SCENARIO, Linked, link_with, linked_choice, linked_numbers
from hdviz.ui.widgets import choose, control

SPIKE = "all.covariance.spikes.0.exponent"
SHOWS = {"error": "Error", "gap": "Normal − exact"}
SHOW = linked_choice("show", SHOWS)
COARSE_CELLS = 8
_END = Number("An end of the range", -LARGEST, LARGEST, (0, 1))


@dataclass(frozen=True)
class _AxisChoice:
    title: str
    parameter: Linked[str]
    span: Linked[tuple]

    def axis(self, offered: dict[str, Parameter], default: str) -> Axis:
        parameter = offered.get(self.parameter.get(), offered[default])
        try:
            low, high = sorted(parameter.number.read(end, "") for end in self.span.get())
        except (InputError, ValueError):  # there is none, or it was meant for another parameter
            low = high = 0
        return (
            Axis(parameter, low, high) if low < high else Axis(parameter, *parameter.number.usual)
        )

    def controls(self, offered: dict[str, Parameter], axis: Axis) -> None:
        def pick(key: str) -> None:
            self.parameter.set(key)
            self.span.set(())

        number, name = axis.parameter.number, self.parameter.name
        labels = {key: parameter.label for key, parameter in offered.items()}
        choose(self.title, name, labels, axis.parameter.key, pick)
        low, high = min(number.usual[0], axis.low), max(number.usual[1], axis.high)
        limits = {"min_value": float(low), "max_value": float(high), "step": float(number.step)}
        control(
            st.slider,
            f"{self.title}: range",
            f"{name}-range-{axis.parameter.key}",
            (float(axis.low), float(axis.high)),
            lambda ends: self.span.set(tuple(ends)),
            label_visibility="collapsed",
            format="%g",
            **limits,
        )


X, Y = (
    _AxisChoice(
        title, Linked(name, "", str), linked_numbers(f"{name}-range", (), _END, range(2, 3))
    )
    for name, title in (("x", "Across"), ("y", "Up"))
)


def _signal(offered: dict[str, Parameter]) -> str:
    """The last population's signal exponent or, failing that, something to plot."""
    exponents = [key for key in offered if key.endswith(("mean.exponent", "mean.support"))]
    return exponents[-1] if exponents else next(iter(offered))


class PhaseDiagram:
    def __init__(self, scenario: Scenario) -> None:
        spiked = phase.with_spikes(scenario)
        self.offered = {SPIKE: parameters(spiked)[SPIKE]} | parameters(scenario)
        x = X.axis(self.offered, SPIKE)
        self.adds_spike = spiked != scenario and x.parameter.key == SPIKE
        base, taken = spiked if self.adds_spike else scenario, set(x.parameter.paths)
        self.offered_up = {k: p for k, p in parameters(base).items() if not taken & set(p.paths)}
        self.plane = Plane(base, x, Y.axis(self.offered_up, _signal(self.offered_up)))
        self.exact = self.plane.has_exact(2)
        cheap = self.plane.middle.at(2).compressible
        self.cells = 40 if cheap and scenario.k == 2 else 20
        # Hundreds of exact errors that each need eigenvectors are affordable only at small p.
        self.dims = (
            (10, 100, 1000, 10**4, 10**6, 10**9) if cheap or not self.exact else (8, 32, 128)
        )
        self.gap = SHOW.get() == "gap" and self.exact

    def sentence(self) -> str:
        if self.gap:
            return (
                "Where the map is pale, the normal approximation (2.3) is right. As p grows the "
                "gap must vanish **only where a normality theorem applies**."
            )
        return (
            "Each cell is one scenario. As p grows, the error **falls to zero wherever the "
            "consistency theorem applies**. Click a cell to open its error curves."
        )

    def draw(self) -> None:
        self._start, on_frame = frame_at(self.dims)
        self.tables = {p: recall(self._key(p)) for p in self.dims}
        self.boundaries: dict[str, Boundary] = (
            recall((phase.boundaries, self.plane, checkpoint)) or {}
        )
        if self.tables[p := shown_p(self.dims)] is None:
            cells = COARSE_CELLS if self.cells == 40 else 3
            self.tables[p] = phase.phase_diagram(self.plane, p, cells)
        self.chart = Chart(
            "phase",
            self._figure(),
            "clamp(380px, 100vh - 290px, 760px)",
            on_frame=on_frame,
            on_click=self._open,
        )
        self.progress = Progress()

    def _key(self, p: int) -> tuple:
        return ("phase", self.plane, p, self.cells)

    def _open(self, click: dict[str, Any]) -> None:
        scenario = renamed(self.plane.at(click["x"], click["y"]))
        low, high = sorted(P_RANGE.get())
        p = next((p for p in self.dims if dimension_label(p) == click["frame"]), high)
        # Reach the p that was on show, where simulating it is quick.
        reach = (low, max(high, p) if self.exact else high)
        st.session_state["clicked cell"] = link_with((SCENARIO, scenario), (P_RANGE, reach))

    def _figure(self) -> Figure:
        frames = {
            dimension_label(p): phase_chart(self.plane, table, self.boundaries, self.gap)
            for p, table in self.tables.items()
        }
        return with_slider(frames, "p", start=self._start)

    def controls(self) -> None:
        X.controls(self.offered, self.plane.x)
        Y.controls(self.offered_up, self.plane.y)
        shown = "gap" if self.gap else "error"
        choose("Colour", "show", SHOWS, shown, SHOW.set, buttons=True, disabled=not self.exact)
        if self.adds_spike:
            st.caption(
                "Your scenario has no spike, so on this axis each Σ is replaced by "
                "diag(p^α, 1, …, 1) times its scale. Pick another axis to keep your own Σ."
            )

    def complete(self) -> None:
        shown = shown_p(self.dims)
        missing = [p for p in self.dims if recall(self._key(p)) is None]
        missing.sort(key=lambda p: abs(self.dims.index(p) - self.dims.index(shown)))
        for done, p in enumerate(missing):
            checkpoint()
            self.tables[p] = remember(self._key(p), self._table(p, done, len(missing)))
            self.boundaries = shared(phase.boundaries, self.plane, checkpoint)
            self.chart.redraw(self._figure())
        self.progress.finish(self._caption())

    def _table(self, p: int, done: int, total: int) -> pd.DataFrame:
        rows, step = [], 4 if self.cells == 40 else 1
        for block in phase.phase_rows(self.plane, p, self.cells, step):
            rows.append(block)
            self.progress.due((done + len(rows) * step / self.cells) / total, "Filling in each p.")
        return phase.phase_table(self.plane, self.cells, rows)

    def _caption(self) -> str:
        k = self.plane.scenario.k
        what = (
            "exact error"
            if self.exact
            else "bound (3.2)"
            if k > 2
            else "normal approximation (2.3)"
        )
        caption = f"Colour: the {what}, averaged over the populations."
        if self.gap:
            caption = "Colour: (2.3) less the exact error, averaged over the populations."
        if not self.exact:
            caption += " Exact errors need two Gaussian populations."
        elif len(self.dims) == 3:
            caption += " This Σ needs its eigenvectors in every cell, so p stops at 128."
        nowhere = [name for name, boundary in self.boundaries.items() if not boundary.inside]
        caption += " The boundaries come from the verdicts on the assumptions."
        return caption + "".join(f" No theorem gives {name} anywhere here." for name in nowhere)
