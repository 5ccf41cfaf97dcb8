"""The rules of `scores`, under any noise and for any number of populations.

Given the samples' coordinates along a few spikes, and their radii, the scores are nearly normal.
With no spike and no radii, that is the normal approximation.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hdviz.arrays import Floats
from hdviz.model.setting import Setting
from hdviz.rules.catalog import Form
from hdviz.theory.joint import all_below
from hdviz.theory.lines.draws import Sample, ranks, sample
from hdviz.theory.lines.methods import LIMIT_LAW, NORMAL
from hdviz.theory.lines.points import NoLineError, Point
from hdviz.theory.lines.spikes import Spikes, spikes_of
from hdviz.theory.scores import linear_scores

DRAWS = 2**12  # the mean over them is right to about 0.3 points


class Terms(NamedTuple):
    """Each class's score, less that of the new point's own, as a sum. Classes run along axis 0.

    Each field is the size of one term. z is the new point's noise, and z̄ a class's mean noise.
    """

    signal: Floats
    bias: Floats
    # Times the squared radii, less 1.
    new_radius: Floats
    radii: Floats
    # Along the spikes.
    new_square: Floats
    new_along: Floats
    product: Floats  # z·z̄
    mean_along: Floats
    pairs: Floats  # the products of two training samples
    squares: Floats  # their own squares
    # The standard deviations of the same six terms in all other directions. The first two are
    # shared by the classes, so are roots of their covariances, with the sign.
    rest_new_square: Floats
    rest_new_along: Floats
    rest_product: Floats
    rest_mean_along: Floats
    rest_pairs: Floats
    rest_squares: Floats


def law_point(setting: Setting, form: Form) -> Point:
    if np.isnan([noise.cumulants() for noise in setting.noises]).any():
        raise NoLineError("this noise does not declare its skewness and kurtosis")
    spikes = spikes_of(setting)
    errors = [
        error_of(terms_of(setting, spikes, form, i), setting, spikes.lengths, i)
        for i in range(len(setting.sizes))
    ]
    return Point(
        np.array(errors), (NORMAL if _is_normal(setting, spikes.lengths) else LIMIT_LAW).name
    )


def _is_normal(setting: Setting, lengths: Floats) -> bool:
    return not (lengths.size or any(noise.dependence() for noise in setting.noises))


def terms_of(setting: Setting, spikes: Spikes, form: Form, i: int) -> Terms:
    """For a new point from population i."""
    n, cross = np.array(setting.sizes, dtype=float), spikes.rest_cross
    squares, separations = spikes.moments.cross_traces.diagonal(), spikes.moments.separation[i]
    a, left, signal, bias = linear_scores(
        form, n, spikes.traces, squares, spikes.traces[i], separations
    )
    skew, kurtosis = np.transpose([noise.cumulants() for noise in setting.noises])
    varies = np.array([noise.dependence() > 0 for noise in setting.noises])
    values, extra = np.einsum("ccss->cs", spikes.products), a - a[i]
    with_norm = 2 * skew[i] * np.outer(extra, a * spikes.skewed[i])
    own_norms = left * (left * (2 + kurtosis) * cross.diagonal() + 4 * skew * spikes.skewed[:, i])

    def root(variance: Floats) -> Floats:
        return np.sign(variance) * np.sqrt(np.abs(variance))

    return Terms(
        signal,
        bias - bias[i],
        extra * spikes.rest_traces[i] * varies[i],
        a * left * spikes.rest_traces * varies / np.sqrt(n),
        extra[:, None] * values[i],
        2 * a[:, None] * spikes.along[i],
        -2 * (a / np.sqrt(n))[:, None, None] * spikes.products[i],
        2 * (a / np.sqrt(n))[:, None] * spikes.along[:, i],
        (a * (1 - left) / (n - 1))[:, None] * values,
        (a * left / np.sqrt(n))[:, None] * values,
        root(np.outer(extra, extra) * (2 + kurtosis[i]) * cross[i, i] + with_norm + with_norm.T),
        root(4 * np.outer(a, a) * spikes.rest_signals[i]),
        2 * a * np.sqrt(cross[i] / n),
        2 * a * np.sqrt(np.maximum(spikes.rest_signals[:, i, i], 0) / n),
        a * np.abs(1 - left) * np.sqrt(2 * cross.diagonal() / (n * (n - 1))),
        a * root(own_norms / n),
    )


def error_of(terms: Terms, setting: Setting, lengths: Floats, i: int, count: int = DRAWS) -> float:
    n, k = np.array(setting.sizes, dtype=float), len(setting.sizes)
    is_normal, step = _is_normal(setting, lengths), 2 * k
    if is_normal:
        new = Sample(np.empty((1, 0)), np.empty((1, 0)), np.ones(1), np.ones(1))
        training = [new] * k
    else:
        new = sample(setting.noises[i], 1, tuple(lengths[i]), count, 0, step)
        each = zip(setting.noises, setting.sizes, map(tuple, lengths), strict=True)
        training = [sample(*own, count, 1 + c, step) for c, own in enumerate(each)]
    scale, squared = (np.column_stack([own[field] for own in training]) for field in (2, 3))
    new_scale = new.scale[:, None]
    means = terms.signal + terms.bias + terms.new_radius * (new_scale - 1)
    means += terms.radii * np.sqrt(n) * (scale - 1)
    means += (new.sums**2 - 1) @ terms.new_square.T + new.sums @ terms.new_along.T
    for c, (sums, squares, _, _) in enumerate(training):
        means[:, c] += np.einsum(
            "ds,ds->d", new.sums @ terms.product[c] + terms.mean_along[c], sums
        )
        means[:, c] += (sums**2 - squares) @ terms.pairs[c] + (squares - 1) @ terms.squares[c] * n[
            c
        ] ** 0.5
    new_square, new_along, product, mean_along, pairs, squares = (x * np.abs(x) for x in terms[-6:])
    own = (product * new_scale + mean_along) * scale + squares * squared
    own += pairs * np.maximum(n * scale**2 - squared, 0) / (n - 1)

    rivals = np.flatnonzero(np.arange(k) != i)
    margins = means[:, rivals] - means[:, [i]]
    # The floor stands in for what rounding has left of a variance that is really zero.
    floor = 1e-12 * (np.abs(new_along.diagonal()[rivals]) + margins.var(axis=0)) + 1e-200
    shared = (new_square * new_scale[..., None] + new_along) * new_scale[..., None]
    shared, alone = shared[:, rivals[:, None], rivals], own[:, rivals]
    spreads = np.sqrt(np.maximum(shared.diagonal(0, 1, 2) + alone + own[:, [i]], floor))
    if k == 2:
        return float(ndtr(-margins / spreads).mean())
    correlations = (shared + own[:, i, None, None]) / spreads[:, :, None] / spreads[:, None]
    correlations = np.where(np.eye(k - 1), 1, correlations)
    points = None if is_normal else (ranks(count, k + np.arange(1, k)).T[..., None] + 0.5) / count
    return float(1 - all_below(margins / spreads, correlations, points).mean())
