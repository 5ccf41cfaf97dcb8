"""The diagonal linear rules: the centroid rule with a random weight 1/sₗ on each feature."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import AXES, trace_product
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.setting import Setting
from hdviz.model.spectrum import DIRECT_REACH
from hdviz.theory.lines.linear import shaped_errors
from hdviz.theory.lines.methods import NORMAL
from hdviz.theory.lines.points import (
    DECISIVE,
    FEWEST_TERMS,
    LOST_TO_ROUNDING,
    NEARLY_SINGULAR,
    SINGULAR,
    TOO_FEW,
    NoLineError,
    Point,
    points_of,
    require_gaussian_pair,
)
from hdviz.theory.spectrum import Features, Spectrum

FEWEST_DF = 10.5  # with fewer, a few huge weights decide, and the line is over 2.5 points off
# The trapezoid rule in log t, for ∫ f(t) dt over t > 0, to about one part in 10⁸.
_STEP = 0.5
_TIMES = np.exp(np.arange(-22, 14, _STEP))


def diagonal_points(settings: Sequence[Setting], corrected: bool) -> list[Point]:
    def solve(indices: list[int], found: list[tuple[Floats, Floats, Spectrum]]) -> list[Point]:
        z, margins, spectra = zip(*found, strict=True)
        sizes = np.array([settings[index].sizes for index in indices], dtype=float)
        errors = shaped_errors(np.array(z), Spectrum.stack(spectra), sizes)
        return [Point(e, NORMAL.name, "", m) for e, m in zip(errors, margins, strict=True)]

    return points_of(settings, partial(_margins, corrected=corrected), solve)


def _margins(setting: Setting, corrected: bool) -> tuple[Floats, Floats, Spectrum]:
    """In standard deviations: each population's z, and its parts; and a spectrum of like shape."""
    require_gaussian_pair(setting)
    n, features = np.array(setting.sizes, dtype=float)[:, None], Features.of(setting)
    variances, counts, signal = features.diagonals(setting)
    df = (n - 1).sum()
    pooled = ((n - 1) * variances).sum(axis=0) / df
    if variances.min() <= 0 or SINGULAR * signal.sum() > pooled @ counts:
        raise NoLineError(LOST_TO_ROUNDING)
    values, signal = variances / pooled, signal / pooled
    shares = (n - 1) * values / df
    steadiness = 1 / (shares**2 / (n - 1)).sum(axis=0)  # Satterthwaite's degrees of freedom
    if steadiness.min() < FEWEST_DF:
        raise NoLineError("with so few samples, the features' estimated variances vary too much")
    weight, square, kept = _weights(shares[0], n - 1)
    cross, on_signal, largest = _correlated(setting, features, weight / pooled, variances)
    # A feature's squared correlations with all the others, summed.
    neighbours = float(((n - 1) * cross * (n - 1).T).sum() / df**2 / (weight**2 @ counts))
    if corrected and n.min() * setting.p < FEWEST_TERMS * (1 + neighbours):
        raise NoLineError(TOO_FEW)
    # Two weights have the covariance 2r²/ν, and for AR(1) a typical r² is half of this ratio.
    together = 1 + neighbours / (1 + neighbours) / df

    def variance(on_signal: Floats, cross: Floats) -> Floats:
        """Of the statistic for given weights: (population, features)."""
        own = np.diagonal(cross).T / (2 * n**2)
        return on_signal + (on_signal / n)[::-1] + (cross / n).sum(axis=1) + own.sum(axis=0)

    alone = variance(values * signal * square, values[:, None] * values * counts * square)
    total = alone.sum(axis=1) + together * variance(on_signal[:, None], cross[..., None])[:, 0]
    if (total <= SINGULAR * alone.sum(axis=1)).any():
        raise NoLineError(NEARLY_SINGULAR)
    excess = (kept if corrected else weight) * values / n * counts
    means = np.array([[signal * weight] * 2, excess[::-1] - excess]) / 2
    margins = means.sum(axis=-1) / np.sqrt(total)
    z = margins.sum(axis=0)
    # The share of tr Σ² that the largest direction has, on the standardised features.
    squares = (values**2 @ (weight**2 * counts)) + cross.diagonal()
    spiky = np.maximum(largest**2 / squares, squares / (values @ (weight * counts)) ** 2).max()
    if neighbours * spiky > 1 and np.abs(z).min() < DECISIVE:
        raise NoLineError("a strong spike runs through the features, so their weights err together")

    # A weight's error scales both its feature's mean and its spread, which partly cancel.
    wobble = 2 / (steadiness - 4) * (1 + neighbours) / counts
    mean, part = means.sum(axis=0) / np.sqrt(total)[:, None], alone / alone.sum(axis=1)[:, None]
    drift = (wobble * part * (1.5 * z[:, None] * part - mean)).sum(axis=1)
    scatter = (wobble * (mean - z[:, None] * part) ** 2).sum(axis=1)
    if corrected:
        added = (values**2 / (2 * n**2 * (n - 1))).sum(axis=0) * square @ counts
        scatter += added * (1 + neighbours) / total
    # Correlated features act as fewer and larger ones.
    length = (signal * weight).sum(keepdims=True)
    carriers = (values @ (signal * weight**2) + on_signal).clip(0)[:, None] / length.clip(1e-300)
    fewer = Spectrum.joined(
        values * weight * (1 + neighbours), counts / (1 + neighbours), carriers, length
    )
    return (z + drift) / np.sqrt(1 + scatter), margins, fewer.merged()


def _weights(share: Floats, df: Floats) -> tuple[Floats, Floats, Floats]:
    """E 1/s, E 1/s² and each class's E (1 − s_c/σ_c)/s, where s has mean 1.

    The first class makes up this `share` of s. As 1/s = ∫ exp(−ts) dt, each is one integral.
    """
    distinct, index = np.unique(share.astype(np.float32), return_index=True, return_inverse=True)[
        1:
    ]
    steps = (2 * np.array([share[distinct], 1 - share[distinct]]) / df)[..., None] * _TIMES
    transform = np.exp(-(df[..., None] / 2 * np.log1p(steps)).sum(axis=0)) * _TIMES * _STEP
    kept = (transform * steps / (1 + steps)).sum(axis=-1)
    return transform.sum(axis=-1)[index], (transform @ _TIMES)[index], kept[:, index]


def _correlated(
    setting: Setting, features: Features, weights: Floats, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """What lies off the diagonal: its part of tr(WΣᵢWΣⱼ), of δ′WΣᵢWδ, and its top eigenvalue."""
    runs, operators = setting.runs, setting.operators
    delta, cross = runs.means[0] - runs.means[1], np.zeros((2, 2))
    on_signal, largest = np.zeros((2, 2))
    correlated = [c for c in (0, 1) if operators[c].basis != AXES]
    whole = setting.p <= DIRECT_REACH or any(operators[c].largest_p for c in correlated)

    def mean(numbers: Floats) -> Floats:
        """Over each run, unless every feature is kept."""
        sums = np.bincount(features.runs, numbers * features.counts)
        return numbers if whole else sums / runs.lengths

    off, typical = {}, mean(weights)
    for c in correlated:
        matrix = operators[c].dense() if whole else operators[c].form(runs)
        off[c] = matrix - np.diag(mean(variances[c]))
        felt = np.sqrt(mean(variances[c] * weights**2) / mean(variances[c]))
        weighted = (runs.expand(delta) if whole else delta) * felt
        on_signal[c] = weighted @ off[c] @ weighted
        largest[c] = np.linalg.eigvalsh(off[c] * np.sqrt(np.outer(typical, typical)))[-1]
    for c, d in itertools.product(correlated, repeat=2):
        if whole:
            cross[c, d] = typical @ (off[c] * off[d]) @ typical
        elif isinstance(spiked := operators[c], LowRank):
            cross[c, d] = cross[d, c] = typical @ (spiked.excess * off[d]) @ typical
        elif not isinstance(operators[d], LowRank):  # the same correlations all along the features
            products = variances[c] * variances[d] * features.counts
            beyond = trace_product(operators[c], operators[d]) / products.sum() - 1
            cross[c, d] = beyond * (products @ weights**2)
    return (
        np.maximum(cross, -np.sqrt(np.outer(*[cross.diagonal().clip(0)] * 2))),
        on_signal,
        largest,
    )
