"""Rules that read only distances to the means and traces, as sums of those two.

Class c scores weight · (‖x − m‖² − (1/n − leftover) · tr S), plus a constant.
"""

from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.catalog import Form

PAPERS_FORM = Form("distance", corrected=True)
FAMILIES = ("distance", "shrunken distance", "geometric")


class Scores(NamedTuple):
    """Classes run along the last axis. A score's mean is signal + bias, up to a shared term."""

    weights: Floats
    leftovers: Floats  # the share of tr Σ that is left in the score: 0 for the paper's rule
    signals: Floats
    biases: Floats


def linear_scores(
    form: Form, n: Floats, traces: Floats, squares: Floats, own_trace: Floats, separations: Floats
) -> Scores:
    """From each class's tr Σ and tr Σ², and the new point's tr Σ and Δ from each class."""
    if form.family == "geometric":
        # To first order in tr S, about the boundary between the classes.
        weights, excess = own_trace / traces, (own_trace - traces) / traces
        logs = np.where(np.abs(excess) < 0.5, np.log1p(excess.clip(-0.5)), np.log(weights))
        biases = excess - logs + squares / ((n - 1) * traces**2)
        return Scores(weights, -logs, weights * separations, own_trace * biases)
    if form.family == "shrunken distance":
        weights = n / (n + 1)
        return Scores(weights, 1 / n, weights * separations, (traces - own_trace) / (n + 1))
    leftovers = 0 * n if form.corrected else 1 / n
    return Scores(np.ones_like(n), leftovers, separations, leftovers * traces)
