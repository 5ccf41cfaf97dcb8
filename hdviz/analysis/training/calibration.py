"""From scores to probabilities, by how often held-out samples with such scores were right."""

from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.rules.distance import decide

# The slopes that are weighed, for scores with a spread of 1. The first stands for no signal.
_SLOPES = np.concatenate([[1e-4], np.geomspace(0.05, 50, 40)])
_NO_SIGNAL = 0.5  # its prior probability; the others share the rest equally
# Held-out samples train one another's rules, so they say less than independent ones would.
_INFORMATION = 0.7


@dataclass(frozen=True)
class Calibration:
    """Probabilities proportional to exp(−slope·score), for classes that are equally frequent.

    One slope serves all classes, so the most probable class is always the one that is chosen.
    `reach` is the widest gap between the scores of any held-out sample, and `signal` the
    probability that the scores say anything about the class.
    """

    slope: float
    reach: float
    signal: float

    def probabilities(self, scores: Floats) -> Floats:
        odds = np.exp(-self.slope * (scores - scores.min(axis=-1, keepdims=True)))
        # A tie must favour the class that is chosen, or argmax would disagree with it.
        odds *= 1 + 1e-12 * (np.arange(scores.shape[-1]) == decide(scores)[..., None])
        return odds / odds.sum(axis=-1, keepdims=True)


def calibrate(scores: Floats, classes: Integers, subjects: Integers | None = None) -> Calibration:
    """From held-out scores (n, k); rows of NaN are passed over.

    The best-fitting slope is too sure: infinite after a few lucky samples, and positive for half of
    all noise. So every slope is weighed by its likelihood, and the one that is kept gives the
    held-out samples the same mean confidence as that mixture does.
    """
    known = ~np.isnan(scores).any(axis=1)
    subjects = (np.arange(len(classes)) if subjects is None else subjects)[known]
    gaps, classes = scores[known] - scores[known].min(axis=1, keepdims=True), classes[known]
    reach = float(gaps.max(initial=0))
    if reach == 0:
        return Calibration(0.0, 0.0, 0.0)
    spread = reach * np.sqrt((gaps / reach).var(axis=1).mean())
    gaps, weights = gaps / spread, _weights(classes, subjects)
    totals = np.array([np.exp(-slope * gaps).sum(axis=1) for slope in _SLOPES])
    own = gaps[np.arange(len(gaps)), classes]
    fit = -_INFORMATION * (np.outer(_SLOPES, own) + np.log(totals)) @ weights
    belief = np.exp(fit - fit.max())
    belief[0] *= _NO_SIGNAL / (1 - _NO_SIGNAL) * (len(_SLOPES) - 1)
    belief /= belief.sum()
    confidence = (1 / totals) @ weights
    slope = np.interp(belief @ confidence, confidence, _SLOPES)
    return Calibration(float(slope / spread), reach, float(1 - belief[0]))


def _weights(classes: Integers, subjects: Integers) -> Floats:
    """Each class counts alike, and the total is the effective number of independent subjects."""
    shares = 1 / np.bincount(classes)[classes]
    shares /= shares.sum()
    return shares / (np.bincount(subjects, shares) ** 2).sum()
