"""How far one class is ahead of the others."""

import numpy as np

from hdviz.arrays import Floats, Integers


def leads(scores: Floats) -> Floats:
    """Half the lead of each class over its best rival: ∓w of (1.2) for the paper's rule."""
    best, second = np.moveaxis(np.sort(scores, axis=-1)[..., :2, None], -2, 0)
    return (np.where(scores == best, second, best) - scores) / 2


def margins(scores: Floats, classes: Integers) -> Floats:
    """Half the lead of the given class over its best rival: ±w of (1.2) for the paper's rule."""
    return leads(scores)[np.arange(len(classes)), classes]
