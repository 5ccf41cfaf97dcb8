"""How well the classes separate, and the threshold between two of them."""

import math

import numpy as np
import streamlit as st

from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.validation.result import Validation
from hdviz.model import seeds
from hdviz.report.exhibits.results import result_exhibits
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


def threshold_slider(analysis: Analysis, places: Placeholders) -> None:
    job = analysis.evaluations[0].validation

    def draw() -> None:
        if job.value is None:
            return
        first, last = analysis.samples.labels
        stops = sorted({*threshold_stops(job.value), analysis.threshold})
        control(
            st.select_slider,
            as_text(f"Threshold: lower to catch more of “{last}”, higher for more of “{first}”"),
            "classify-threshold",
            analysis.threshold,
            set_threshold,
            options=stops,
            format_func="{:.4g}".format,
            help="A sample gets the second class when half that class's lead in score reaches "
            "the threshold. At 0 the two classes are treated alike.",
        )

    places.when_ready([job], draw)


def result_tab(analysis: Analysis, places: Placeholders) -> None:
    exhibits, chosen = result_exhibits(analysis), analysis.evaluations[0]
    show_warnings(places, chosen.verdict)
    places.grid(exhibits, ["margins", "errors"], ["rules"], ["why"])
    left, right = halves("roc")
    with left:
        places.show("roc", exhibits["roc"])
        if "threshold" in exhibits:
            names = dict(enumerate(map(as_text, analysis.samples.labels)))
            key = f"classify-positive-{current_reading().serial}"
            choose("Positive class", key, names, analysis.positive, set_positive, buttons=True)
    with right:
        places.show("auc", exhibits["auc"])
        if "threshold" in exhibits:
            threshold_slider(analysis, places)
            places.show("threshold", exhibits["threshold"])
    left, right = halves("confusion")
    with left:
        places.show("confusion", exhibits["confusion"])
    with right:
        places.grid(exhibits, ["classes"], ["misclassified"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width=150):
            number_control(seeds.SEED, "classify-seed", SEED.get(), SEED.set, typed=True)
        offer_csv(places, "Every sample", "held-out.csv", chosen.validation, lambda r: r.samples)
    st.caption(
        "The seed decides which samples share a fold, and how the labels are shuffled. It is in "
        "the link. Trying seeds and reporting the best flatters the result."
    )
