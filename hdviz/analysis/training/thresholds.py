"""Of two classes, the first is chosen when w = (score₁ − score₂)/2 is below a threshold."""

from statistics import NormalDist

import numpy as np

from hdviz.arrays import Floats, Integers


def shifted(scores: Floats, threshold: float) -> Floats:
    """Scores whose smallest is the class that the threshold chooses."""
    return scores + np.array([-threshold, threshold]) if threshold else scores


def adjusted_threshold(targets: tuple[float, float], scores: Floats, classes: Integers) -> float:
    """Yata and Aoshima's Δ(z_α − z_β)/(2(z_α + z_β)), from held-out scores of the training data.

    Δ is the gap between the classes' mean w. For the paper's rule, with each sample left out in
    turn, that is exactly the unbiased estimate of ‖μ₁ − μ₂‖².
    """
    w = (scores[:, 0] - scores[:, 1]) / 2
    first, second = (w[(classes == index) & ~np.isnan(w)] for index in (0, 1))
    gap = max(second.mean() - first.mean(), 0) if len(first) and len(second) else 0
    alpha, beta = (-NormalDist().inv_cdf(target) for target in targets)
    return float(gap * (alpha - beta) / (2 * (alpha + beta)))
