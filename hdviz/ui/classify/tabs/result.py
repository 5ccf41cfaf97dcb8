"""How well the classes separate, and the threshold between two of them."""

import math

import numpy as np
import streamlit as st

from hdviz.analysis.validation import Validation
from hdviz.report.case import Case
from hdviz.report.panels.results import result_panels
from hdviz.simulation import runner
from hdviz.ui.classify.downloads import offer_csv
from hdviz.ui.classify.placeholders import Placeholders, halves
from hdviz.ui.classify.session import current_reading, set_positive, set_threshold
from hdviz.ui.classify.tabs.data import show_warnings
from hdviz.ui.explore.settings import SEED
from hdviz.ui.text import as_text
from hdviz.ui.widgets import choose, control, number_control

_STOPS = 60


def threshold_stops(result: Validation) -> list[float]:
    """Round numbers, 0 among them, from below the lowest held-out w to above the highest."""
    cuts = result.roc["threshold"].to_numpy()
    low, high = (end(cuts[np.isfinite(cuts)], initial=0) for end in (np.min, np.max))
    rough = (high - low) / _STOPS or 1
    unit = 10.0 ** math.floor(math.log10(rough))
    step = unit * max(size for size in (1, 2, 5) if size * unit <= rough * (1 + 1e-9))
    multiples = range(math.floor(low / step) - 1, math.ceil(high / step) + 2)
    return [float(f"{multiple * step:.6g}") for multiple in multiples]


def threshold_slider(case: Case, places: Placeholders) -> None:
    job = case.trials[0].validation

    def draw() -> None:
        if job.value is None:
            return
        first, last = case.samples.labels
        stops = sorted({*threshold_stops(job.value), case.threshold})
        control(
            st.select_slider,
            as_text(f"Threshold: lower to catch more of “{last}”, higher for more of “{first}”"),
            "classify-threshold",
            case.threshold,
            set_threshold,
            options=stops,
            format_func="{:.4g}".format,
            help="A sample gets the second class when half that class's lead in score reaches "
            "the threshold. At 0 the two classes are treated alike.",
        )

    places.when_ready([job], draw)


def result_tab(case: Case, places: Placeholders) -> None:
    panels, chosen = result_panels(case), case.trials[0]
    show_warnings(places, chosen.verdict)
    places.grid(panels, ["margins", "errors"], ["rules"], ["why"])
    left, right = halves("roc")
    with left:
        places.show("roc", panels["roc"])
        if "threshold" in panels:
            names = dict(enumerate(map(as_text, case.samples.labels)))
            key = f"classify-positive-{current_reading().serial}"
            choose("Positive class", key, names, case.positive, set_positive, buttons=True)
    with right:
        places.show("auc", panels["auc"])
        if "threshold" in panels:
            threshold_slider(case, places)
            places.show("threshold", panels["threshold"])
    left, right = halves("confusion")
    with left:
        places.show("confusion", panels["confusion"])
    with right:
        places.grid(panels, ["classes"], ["misclassified"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=150):
            number_control(runner.SEED, "classify-seed", SEED.get(), SEED.set, typed=True)
        offer_csv(places, "Every sample", "held-out.csv", chosen.validation, lambda r: r.samples)
    st.caption(
        "The seed decides which samples share a fold, and how the labels are shuffled. It is in "
        "the link. Trying seeds and reporting the best flatters the result."
    )
