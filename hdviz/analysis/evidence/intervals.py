"""Confidence intervals for counts of errors."""

import numpy as np
from numpy.typing import ArrayLike

from hdviz.arrays import Floats

Z_95 = 1.959963984540054


def wilson(errors: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval for a proportion."""
    count, total = np.asarray(errors, dtype=float), np.asarray(trials, dtype=float)
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * np.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return np.where(count > 0, centre - half, 0.0), np.where(count < total, centre + half, 1.0)
