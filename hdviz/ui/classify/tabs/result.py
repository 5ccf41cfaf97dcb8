"""How well the classes separate, and the threshold between two of them."""

import math

import numpy as np
import streamlit as st

from hdviz.analysis.learners.procedure import AUTO, Procedure
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.validation.result import Validation
from hdviz.model import seeds
from hdviz.report.exhibits.results import result_exhibits
from hdviz.ui.classify.downloads import offer_csv
from hdviz.ui.classify.placeholders import Placeholders, halves
from hdviz.ui.classify.session import current_reading, set_choice, set_threshold
from hdviz.ui.classify.tabs.data import consequences_control, show_warnings
from hdviz.ui.explore.settings import SEED
from hdviz.ui.text import as_text
from hdviz.ui.widgets import choose, control, number_control

_STOPS_A_SPREAD, _MOST_SPREADS = 10, 5


def threshold_stops(result: Validation) -> tuple[list[float], float]:
    """Stops in spreads of the held-out w, which on raw intensities is near 1e16; and that spread.

    They run from below the lowest w to above the highest, unless that is a wild one.
    """
    w = result.outcomes.leanings[..., 1]
    own_unit = isinstance(result.procedure, Procedure) and result.procedure.rule == AUTO
    spread = 1.0 if own_unit else float(f"{np.quantile(np.abs(w), 0.75):.1g}") or 1.0
    ends = np.array([w.min(initial=0), w.max(initial=0)]) / spread
    low, high = _STOPS_A_SPREAD * ends.clip(-_MOST_SPREADS, _MOST_SPREADS)
    steps = range(math.floor(low) - 1, math.ceil(high) + 2)
    return [step / _STOPS_A_SPREAD for step in steps], spread


def threshold_slider(analysis: Analysis, places: Placeholders) -> None:
    job = analysis.evaluations[0].validation

    def draw() -> None:
        if job.value is None:
            return
        first, last = analysis.samples.labels
        stops, spread = threshold_stops(job.value)
        shown = round(analysis.threshold / spread, 6)
        control(
            st.select_slider,
            as_text(f"Threshold: lower to catch more of “{last}”, higher for more of “{first}”"),
            "classify-threshold",
            shown,
            lambda stop: set_threshold(float(f"{stop * spread:.6g}")),
            options=sorted({*stops, shown}),
            format_func="{:.4g}".format,
            help="A sample gets the second class when half that class's lead in score reaches "
            "the threshold, here in spreads of the held-out scores. At 0 the two classes "
            "are treated alike.",
        )

    places.when_ready([job], draw)


def _positive_class(analysis: Analysis) -> None:
    labels, key = analysis.samples.labels.tolist(), f"classify-positive-{current_reading().serial}"
    names = dict(enumerate(map(as_text, labels)))

    def detect(index: int) -> None:
        set_choice("detected", labels[index])

    choose("Positive class", key, names, analysis.positive, detect, buttons=True)


def result_tab(analysis: Analysis, places: Placeholders) -> None:
    exhibits, chosen = result_exhibits(analysis), analysis.evaluations[0]

    def offer_consequences() -> None:
        if chosen.verdict.value and chosen.verdict.value.verdict == "explained":
            consequences_control(analysis)

    show_warnings(places, chosen.verdict)
    places.when_ready([chosen.verdict], offer_consequences, quiet=True)
    places.grid(exhibits, ["margins", "errors"], ["rules"], ["why"])
    left, right = halves("roc")
    with left:
        places.show("roc", exhibits["roc"])
        if "threshold" in exhibits:
            _positive_class(analysis)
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
