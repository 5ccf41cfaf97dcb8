"""The diagonal linear rules: the centroid rule with a random weight 1/sₗ on each feature."""

import numpy as np
from scipy.special import ndtr

from hdviz.arrays import Floats
from hdviz.model.operators.base import AXES, trace_product
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.setting import Setting
from hdviz.model.spectrum import DIRECT_REACH
from hdviz.theory.lines.methods import NORMAL
from hdviz.theory.lines.points import NoLineError, Point, require_gaussian_pair
from hdviz.theory.spectrum import Features

# The trapezoid rule in log t, for ∫ f(t) dt over t > 0, to about one part in 10⁸.
_STEP = 0.5
_TIMES = np.exp(np.arange(-22, 14, _STEP))


def diagonal_point(setting: Setting, corrected: bool) -> Point:
    require_gaussian_pair(setting)
    n, features = np.array(setting.sizes, dtype=float)[:, None], Features.of(setting)
    variances, counts, signal = features.diagonals(setting)
    df = (n - 1).sum()
    pooled = ((n - 1) * variances).sum(axis=0) / df
    if variances.min() <= 0:
        raise NoLineError("a feature has no variance")
    values, signal = variances / pooled, signal / pooled
    shares = (n - 1) * values / df
    weight, square, kept = _weights(shares[0], n - 1)
    cross, on_signal = _correlated(setting, features, weight / pooled, variances)
    # Each feature's squared correlations with the others, summed; and a typical one of them.
    neighbours = float(((n - 1) * cross * (n - 1).T).sum() / df**2 / (weight**2 @ counts))
    together = 1 + neighbours / (1 + neighbours) / df

    def variance(on_signal: Floats, cross: Floats) -> Floats:
        """Of the statistic for given weights: (population, features)."""
        own = np.diagonal(cross).T / (2 * n**2)
        return on_signal + (on_signal / n)[::-1] + (cross / n).sum(axis=1) + own.sum(axis=0)

    alone = variance(values * signal * square, values[:, None] * values * counts * square)
    total = alone.sum(axis=1) + together * variance(on_signal[:, None], cross[..., None])[:, 0]
    excess = (kept if corrected else weight) * values / n * counts
    means = np.array([[signal * weight] * 2, excess[::-1] - excess]) / 2
    margins = means.sum(axis=-1) / np.sqrt(total)
    z = margins.sum(axis=0)

    # A weight's error scales both its feature's mean and its spread, which partly cancel.
    wobble = (square / weight**2 - 1) * (1 + neighbours) / counts
    mean, part = means.sum(axis=0) / np.sqrt(total)[:, None], alone / alone.sum(axis=1)[:, None]
    drift = (wobble * part * (1.5 * z[:, None] * part - mean)).sum(axis=1)
    scatter = (wobble * (mean - z[:, None] * part) ** 2).sum(axis=1)
    if corrected:
        added = (values**2 / (2 * n**2 * (n - 1))).sum(axis=0) * square @ counts
        scatter += added * (1 + neighbours) / total
    return Point(ndtr(-(z + drift) / np.sqrt(1 + scatter)), NORMAL.name, "", margins)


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
) -> tuple[Floats, Floats]:
    """What the entries off the diagonal add to tr(WΣᵢWΣⱼ) and to δ′WΣᵢWδ."""
    runs, operators = setting.runs, setting.operators
    delta, cross, on_signal = runs.means[0] - runs.means[1], np.zeros((2, 2)), np.zeros(2)
    correlated = [c for c in (0, 1) if operators[c].basis != AXES]
    pairs = [(c, d) for c in correlated for d in correlated]

    def on_runs(numbers: Floats) -> Floats:
        return np.bincount(features.runs, numbers * features.counts) / runs.lengths

    if setting.p <= DIRECT_REACH or any(operators[c].largest_p for c in correlated):
        off = {c: operators[c].dense() - np.diag(variances[c]) for c in correlated}
        whole = runs.expand(delta) * weights
        for c, d in pairs:
            cross[c, d], on_signal[c] = (
                weights @ (off[c] * off[d]) @ weights,
                whole @ off[c] @ whole,
            )
        return cross, on_signal
    off = {c: operators[c].form(runs) - np.diag(on_runs(variances[c])) for c in correlated}
    for c, d in pairs:
        weighted = delta * np.sqrt(on_runs(variances[c] * weights**2) / on_runs(variances[c]))
        on_signal[c] = weighted @ off[c] @ weighted
        if isinstance(spiked := operators[c], LowRank):
            cross[c, d] = cross[d, c] = (
                on_runs(weights) @ (spiked.excess * off[d]) @ on_runs(weights)
            )
        elif not isinstance(operators[d], LowRank):  # the same correlations all along the features
            products = variances[c] * variances[d] * features.counts
            beyond = trace_product(operators[c], operators[d]) / products.sum() - 1
            cross[c, d] = beyond * (products @ weights**2)
    return cross, on_signal
