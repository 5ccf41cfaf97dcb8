"""Leave-one-out scores in closed form: removing a sample is a rank-one change."""

from collections.abc import Callable

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.geometry import Geometry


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
