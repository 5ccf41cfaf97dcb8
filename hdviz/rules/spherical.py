"""Rules that need only the distance to each class mean and each class's total variance."""

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.distance import corrected_scores
from hdviz.rules.geometry import Geometry, usable_spread


def corrected(split: Geometry) -> Floats:
    """Rule (3.1); for two classes, (1.2) and (1.3)."""
    return corrected_scores(split.squared_distances, split.traces, split.sizes)


def centroid(split: Geometry) -> Floats:
    return split.squared_distances


def saranadasa(split: Geometry) -> Floats:
    return split.squared_distances * (split.sizes / (split.sizes + 1))


def geometric(split: Geometry) -> Floats:
    """(1.1) with tr(Sᵢ)/p · I for Sᵢ, and the bias correction."""
    # Beside a distant third class, the spreads of the two nearest would pass for rounding error.
    nearby = np.sort(split.squared_distances)[..., :2].max(axis=-1, keepdims=True)
    spread = usable_spread(split.traces, split.pooled_trace, np.minimum(split.total_trace, nearby))
    spread = np.where(spread > 0, spread, 1)
    return split.p * (corrected(split) / spread + np.log(spread))
