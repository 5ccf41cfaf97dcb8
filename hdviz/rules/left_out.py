"""Leave-one-out scores in closed form: removing a sample is a rank-one change."""

from collections.abc import Callable

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.distance import corrected_scores
from hdviz.rules.geometry import Geometry, reciprocal, weighted_distances


class _WithoutOne(Geometry):
    """A batch with one member for each sample of a class: that sample is the only query."""

    def __init__(self, whole: Geometry, index: int, distances: Floats) -> None:
        super().__init__(np.delete(whole.classes, np.argmax(whole.classes == index)), whole.p)
        own = np.arange(len(whole.sizes)) == index
        stretch = whole.sizes / self.sizes
        self.squared_distances = (distances * stretch**2)[:, None, :]
        self.scatter = np.maximum(whole.scatter - (distances * stretch * own)[..., None], 0)
        n, total = len(whole.classes), whole.total_trace.item()
        from_centre = (distances @ whole.sizes + whole.scatter.sum()) / n - total
        remaining = (total - from_centre / (n - 1)) * n / (n - 1)
        self.total_trace = np.maximum(remaining, 0)[:, None, None]


def left_out_scores(rule: Callable[[Geometry], Floats], split: Geometry) -> Floats:
    """Each training sample's scores (n, k) without it, for a rule that is `from_means`.

    A sample that is alone in its class cannot be left out, and scores 0 for every class.
    """
    distances = split.distances_to_means(split.train_norms, split.train_products)
    scores = np.zeros_like(distances)
    for index in np.flatnonzero(split.sizes > 1):
        rows = split.classes == index
        scores[rows] = rule(_WithoutOne(split, int(index), distances[rows]))[:, 0]
    return scores


def whitened_scores(split: Geometry, ridge: float) -> tuple[Floats, Floats]:
    """Rule (3.1) in the metric M = (W + λI)⁻¹: scores of the queries, and leave-one-out scores.

    W is the within-class scatter and λ = ridge·tr(S). M shrinks the residuals that it was fitted
    to, so the bias tr(MΣᵢ) is estimated from left-out residuals, by Sherman and Morrison's formula.
    """
    eigenvalues, queries, means, residuals = split.principal
    floor = ridge * split.pooled_trace.item() or 1.0
    weights = 1 / (floor + eigenvalues * split.pooled_df)
    discounts = (1 / floor - weights)[None]
    distances = split.squared_distances / floor - weighted_distances(queries, means, discounts)
    gaps = split.distances_to_means(split.mean_norms, split.mean_products) / floor
    gaps -= weighted_distances(means, means, discounts)

    own = split.members.T > 0
    remaining = np.maximum(split.sizes - own, 1)
    stretch = (split.sizes / remaining)[own][:, None]
    leverage = residuals**2 @ weights[:, None]  # r′Mr
    along = (residuals * weights) @ means.T
    towards = along[own][:, None] - along  # r′M(m_own − mᵢ)
    gain = stretch / (1 - stretch * leverage)
    to_others = leverage + 2 * towards + gaps[split.classes] + gain * (leverage + towards) ** 2
    left_out = np.where(own, stretch * gain * leverage, to_others)

    spread = (gain * leverage)[:, 0]
    shared = spread.sum() * reciprocal(split.sizes[split.sizes > 1].sum())
    traces = np.where(split.sizes > 1, split.members @ spread / split.sizes, shared)
    return (
        corrected_scores(distances, traces, split.sizes),
        corrected_scores(left_out, traces, remaining),
    )
