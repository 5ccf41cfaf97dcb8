"""From scores to probabilities, by how often held-out samples with such scores were right."""

from dataclasses import dataclass

import numpy as np

from hdviz.analysis.learners.thresholds import shifted
from hdviz.arrays import Floats, Integers
from hdviz.rules.distance import decide

# The slopes that are weighed. The first stands for no signal.
_SLOPES = np.concatenate([[4e-5], np.geomspace(0.02, 20, 40)])
# The final rule has more samples than the inner ones had, and is right more often.
_GAIN = 0.2


@dataclass(frozen=True)
class Calibration:
    """A class whose score is g above the best has odds exp(−slope·asinh(g/unit)) against it.

    One slope serves all classes, so the most probable class is always the one that is chosen.
    `reach` is the widest gap between the scores of any held-out sample, and `signal` the
    probability that the scores say anything about the class.
    """

    slope: float
    unit: float
    reach: float
    signal: float

    def probabilities(self, scores: Floats, threshold: float = 0.0) -> Floats:
        """For equally frequent classes, or the frequencies at which `threshold` is an even bet.

        `scores` are those before the threshold is applied.
        """
        against = np.arcsinh((scores - scores.min(axis=-1, keepdims=True)) / self.unit)
        against = shifted(against, np.arcsinh(2 * threshold / self.unit) / 2)
        odds = np.exp(-self.slope * (against - against.min(axis=-1, keepdims=True)))
        # A tie must favour the class that is chosen, or argmax would disagree with it.
        chosen = decide(shifted(scores, threshold))
        odds *= 1 + 1e-12 * (np.arange(scores.shape[-1]) == chosen[..., None])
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
        return Calibration(0.0, 1.0, 0.0, 0.0)
    unit = float(reach * np.sqrt((gaps / reach).var(axis=1).mean()))
    against, weights = np.arcsinh(gaps / unit), _weights(classes, subjects)
    totals = np.exp(-_SLOPES[:, None, None] * against).sum(axis=-1)
    own = against[np.arange(len(against)), classes]
    fit = -(np.outer(_SLOPES, own) + np.log(totals)) @ weights
    belief = np.exp(fit - fit.max())
    belief[0] *= len(_SLOPES) - 1  # beforehand, no signal is as likely as some
    belief /= belief.sum()
    confidence, signal = (1 / totals) @ weights, float(1 - belief[0])
    slope = np.interp(belief @ confidence, confidence, _SLOPES) * (1 + _GAIN * signal)
    return Calibration(float(slope), unit, reach, signal)


def _weights(classes: Integers, subjects: Integers) -> Floats:
    """Each class counts alike, and the total is the effective number of independent subjects."""
    shares = 1 / np.bincount(classes)[classes]
    shares /= shares.sum()
    return shares / (np.bincount(subjects, shares) ** 2).sum()
