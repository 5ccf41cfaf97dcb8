"""The nearest neighbour for large p: the smaller of two minima of independent distances."""

import numpy as np
from scipy.special import log_ndtr, ndtri

from hdviz.model.setting import Setting
from hdviz.theory.lines.methods import MINIMA
from hdviz.theory.lines.points import DECISIVE, NoLineError, Point, require_gaussian_pair
from hdviz.theory.lines.spectra import spectrum_of

# Beyond either, the law was seen to be over 2.5 points off.
FEWEST_DIRECTIONS, MOST_SKEW = 64, 0.6
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(32)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()


def neighbour_point(setting: Setting) -> Point:
    require_gaussian_pair(setting)
    spectrum, n = spectrum_of(setting), np.array(setting.sizes, dtype=float)
    values, counts, signal = spectrum
    # Indexed [the new point's population, the training sample's, eigenvalue].
    offsets = counts * values[:, None] + signal * (1 - np.eye(2))[..., None]
    spread = np.sqrt((values * (2 * counts * values + 4 * offsets)).sum(axis=-1))
    skew = (values**2 * (8 * counts * values + 24 * offsets)).sum(axis=-1) / spread**3
    traces, shared = spectrum.traces, 2 * np.sqrt(spectrum.signal_variances)
    means = np.array([np.full(2, signal.sum()), traces[::-1] - traces])
    margins = means / np.sqrt((spread**2).sum(axis=1) + shared**2)
    even = (traces**2 >= FEWEST_DIRECTIONS * spectrum.cross_traces.diagonal()).all()
    if not (even and skew.max() <= MOST_SKEW) and np.abs(margins.sum(axis=0)).min() < DECISIVE:
        raise NoLineError(
            "it needs noise spread over many directions: a large p, and no strong spike"
        )
    # A distance is taken as lognormal, with its true variance and nearly its true skewness.
    bend = np.clip(skew / 3, 1e-9, 1)
    unit = spread / np.sqrt(np.expm1(bend**2))
    errors = np.empty(2)
    for i, j in ((0, 1), (1, 0)):
        lowest = ndtri(-np.expm1(log_ndtr(-_NODES) / n[i]).clip(-1 + 1e-16))
        own = unit[i, i] * np.expm1(bend[i, i] * lowest - bend[i, i] ** 2 / 2)
        room = (own[:, None] - means[:, i].sum() - shared[i] * _NODES) / unit[i, j]
        z = np.log1p(np.maximum(room, -1 + 1e-16)) / bend[i, j] + bend[i, j] / 2
        errors[i] = _WEIGHTS @ -np.expm1(n[j] * log_ndtr(-z)) @ _WEIGHTS
    return Point(errors.clip(0, 1), MINIMA.name, "", margins)
