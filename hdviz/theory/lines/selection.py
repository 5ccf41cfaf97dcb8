"""A linear rule on the features with the largest t statistics, after Fan and Fan (2008).

For independent features, keeping the best m is nearly keeping all that pass a threshold, given
that m of them do. The rule's margin M and its variance Q are then sums of independent terms.
"""

import numpy as np
from scipy.special import gammaincinv, ndtr

from hdviz.arrays import Floats
from hdviz.model.operators.base import AXES
from hdviz.model.setting import Setting
from hdviz.rules.catalog import Form
from hdviz.theory.lines.methods import SELECTION
from hdviz.theory.lines.points import NoLineError, Point, require_gaussian_pair
from hdviz.theory.spectrum import MERGED_RATIO, Features

FEWEST_SAMPLES = 10  # as few as it was tried on
WIDEST = 0.8  # the deviation of log Q up to which the line was seen to be within 2 points
_SCORES = np.arange(-7.5, 5.1, 0.5)  # of s²: the best of very many features have small ones
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)
_NORMALS, _NORMAL_WEIGHTS = np.polynomial.hermite_e.hermegauss(12)


def selection_point(setting: Setting, form: Form, kept: int, scale: bool) -> Point:
    if form.family not in ("distance", "diagonal"):
        raise NoLineError("no formula is known for this rule on selected or scaled features")
    require_gaussian_pair(setting, FEWEST_SAMPLES)
    variances, counts, shifts = _groups(setting)
    n1, n2 = map(float, setting.sizes)
    df, noise = n1 + n2 - 2, 1 / n1 + 1 / n2
    # In units of each feature's σ. The axes are [group, s², the difference d of the sample means].
    s2 = (2 * gammaincinv(df / 2, ndtr(_SCORES)) / df)[:, None]
    chance = np.exp(-(_SCORES[:, None] ** 2) / 2)
    chance /= chance.sum()
    shifts = shifts[:, None, None]
    edges = _edges(shifts / noise**0.5, np.sqrt(s2), chance, counts, kept)
    low, high = np.maximum(edges, -6), np.sqrt(np.maximum(edges, 0) ** 2 + 36)
    z = low[..., None] + (high - low)[..., None] * (_NODES + 1) / 2
    mass = (high - low)[..., None] * _WEIGHTS * np.exp(-(z**2) / 2) / np.sqrt(8 * np.pi)
    error = noise**0.5 * (z * [[1], [-1]]).reshape(*z.shape[:2], -1)
    mass, d = chance * mass.reshape(error.shape), shifts + error
    weight = 1 / (df * s2 + d**2 / noise) if scale else variances[:, None, None]
    weight = 1 / s2 if form.family == "diagonal" else weight
    bias = (1 / n2 - 1 / n1) / 2 * (d * error / noise - (s2 if form.corrected else 0))
    # The midpoint of the sample means adds to the new point's noise, and so does a correction.
    added = (1 / (n1**2 * (n1 - 1)) + 1 / (n2**2 * (n2 - 1)) - (1 / n2 - 1 / n1) ** 2 / df) / 2
    spread = weight**2 * (d**2 * (1 + 1 / (n1 + n2)) + (added * s2**2 if form.corrected else 0))
    errors = []
    for side in (1, -1):
        terms = np.stack(np.broadcast_arrays(weight * (d * shifts / 2 + side * bias), spread, 1))
        each = (terms * mass).sum(axis=(2, 3))
        products = np.einsum("agsd,bgsd,g->ab", terms * mass, terms, counts)
        errors.append(_error(each @ counts, products - each * counts @ each.T, kept < setting.p))
    return Point(np.array(errors), SELECTION.name)


def _groups(setting: Setting) -> tuple[Floats, Floats, Floats]:
    """Features that are alike: their relative variance, their number, and |δ|/σ."""
    (first, second), counts, signal = Features.of(setting).diagonals(setting)
    independent = all(operator.basis == AXES for operator in setting.operators)
    if not (independent and first.min() > 0 and np.allclose(first, second, 1e-9, 0)):
        raise NoLineError("it is known only for independent features, with one Σ for both classes")
    squares = signal / counts / first
    steps = np.floor(np.log([first, squares + 1e-6]) / np.log(MERGED_RATIO))
    _, group = np.unique(steps[0] * 1e5 + steps[1], return_inverse=True)
    total, variances, squares = (np.bincount(group, counts * x) for x in (1, first, squares))
    return variances / total / first.max(), total.astype(float), np.sqrt(squares / total)


def _edges(centres: Floats, s: Floats, chance: Floats, counts: Floats, kept: int) -> Floats:
    """How far up and down, in its own deviations, d must stray for `kept` features to pass."""
    low, high = 0.0, np.log1p(100 * (centres.max() + 10))
    for _ in range(40):
        middle = (low + high) / 2
        edges = np.expm1(middle) * s - centres * [1, -1]
        passing = counts @ (chance * ndtr(-edges)).sum(axis=(1, 2))
        low, high = (middle, high) if passing > kept else (low, middle)
    return edges


def _error(means: Floats, covariance: Floats, counted: bool) -> float:
    """E Φ(−M/√Q), from the moments of M, Q and the count, for a lognormal Q."""
    if counted:
        covariance = covariance - np.outer(covariance[2], covariance[2]) / max(
            covariance[2, 2], 1e-9
        )
    (margin, variance, _), (own, shared, wobble) = means, covariance[[0, 0, 1], [0, 1, 1]]
    if not variance**2 > 0:  # beside so large a t, the threshold cannot be placed
        raise NoLineError("the features kept differ by too little for rounding to rank them")
    bend = np.sqrt(np.log1p(max(wobble / variance**2, 1e-12)))
    if bend > WIDEST:
        raise NoLineError("too much depends on which few features are kept")
    variances = variance * np.exp(bend * _NORMALS - bend**2 / 2)
    slope = shared / (variance * bend)
    z = (margin + slope * _NORMALS) / np.sqrt(variances + max(own - slope**2, 0))
    return float(_NORMAL_WEIGHTS @ ndtr(-z) / _NORMAL_WEIGHTS.sum())
