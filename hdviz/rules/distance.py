"""The paper's rule, and the choice of class that every rule shares."""

import numpy as np

from hdviz.arrays import Floats, Integers


def corrected_scores(squared_distances: Floats, traces: Floats, sizes: Floats | Integers) -> Floats:
    """Yᵢ = ‖x − mᵢ‖² − tr(Sᵢ)/nᵢ of rule (3.1). Classes run along the last axis."""
    return squared_distances - traces / sizes


def decide(scores: Floats) -> Integers:
    """The class with the smallest score. A tie goes to the last class, as in (1.2) and (3.1)."""
    return scores.shape[-1] - 1 - np.argmin(scores[..., ::-1], axis=-1)
