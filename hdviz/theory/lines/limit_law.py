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
from hdviz.theory.lines.spikes import ENOUGH_DIRECTIONS, Spikes, spikes_of
from hdviz.theory.scores import linear_scores

DRAWS = 2**12  # the mean over them is right to about 0.3 points
# Past this excess kurtosis, much of it comes from draws too rare for a training set to hold. A line
# is then trusted only if it moves by little when half of the kurtosis is left out.
HEAVY, LITTLE = 8, 0.01
MOST_SKEW = 1  # of the sum of z·z̄ outside the spikes; with more, the line was 3 to 6 points off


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


class Leaks(NamedTuple):
    """Where one population has a spike and another only noise that is taken as normal.

    That noise multiplies the draws along the spike, so its variance changes with them. Beside the
    spike's own terms this fades as p grows, so a limit can do without it.
    """

    forms: Floats  # `Spikes.leaks`
    weights: Floats  # of the classes' distances

    def variances(self, i: int, n: Floats, new: Sample, training: list[Sample]) -> list[Floats]:
        """What they add to the covariances that the new point causes, and to each class's own."""
        a, ones = 2 * self.weights, np.ones((len(new.scale), 1))
        of_new, of_means = self.forms[i], self.forms[:, i, :, i]
        means = [np.hstack([-own.sums / n[c] ** 0.5, ones]) for c, own in enumerate(training)]
        moved = np.array([np.tensordot(x, form, 1) for x, form in zip(means, of_new, strict=True)])
        shared = np.einsum("cdes,eds->dce", moved, np.array(means)) * np.outer(a, a)
        point = np.hstack([new.sums, -ones])
        counted = np.einsum("cscs->c", of_new) + np.einsum("css->c", of_means)  # in `rest_product`
        own = (point @ of_means * point).sum(axis=-1).T - np.outer(new.scale, counted)
        scales = np.column_stack([each.scale for each in training])
        return [shared * new.scale[:, None, None], own * scales * a**2 / n]


def law_point(setting: Setting, form: Form) -> Point:
    skew, kurtosis = np.transpose([noise.cumulants() for noise in setting.noises])
    if np.isnan([skew, kurtosis]).any():
        raise NoLineError("this noise does not declare its skewness and kurtosis")
    spikes, n = spikes_of(setting), np.array(setting.sizes, dtype=float)
    squares = spikes.moments.cross_traces.diagonal()

    def errors_with(tails: float) -> Floats:
        errors = np.empty(len(n))
        for i in range(len(n)):
            terms = terms_of(setting, spikes, form, i, tails)
            weights = linear_scores(form, n, spikes.traces, squares, spikes.traces[i], n).weights
            leaks = Leaks(spikes.leaks, weights) if spikes.leaks.any() else None
            errors[i] = error_of(terms, setting, spikes.lengths, i, leaks=leaks)
        return errors

    errors, rest = errors_with(1), spikes.rest_cross.diagonal()
    skewed = skew**2 * rest**1.5 > MOST_SKEW * n**0.5 * squares * spikes.rest_traces
    if (skewed & (rest > squares / ENOUGH_DIRECTIONS)).any() or (
        kurtosis.max() > HEAVY and np.abs(errors_with(0.5) - errors).max() > LITTLE
    ):
        raise NoLineError("with tails this heavy, too much depends on a few extreme values")
    return Point(errors, (NORMAL if _is_normal(setting, spikes.lengths) else LIMIT_LAW).name)


def _is_normal(setting: Setting, lengths: Floats) -> bool:
    return not (lengths.size or any(noise.dependence() for noise in setting.noises))


def terms_of(setting: Setting, spikes: Spikes, form: Form, i: int, tails: float = 1) -> Terms:
    """For a new point from population i. Outside the spikes, that share of the kurtosis counts."""
    n, cross = np.array(setting.sizes, dtype=float), spikes.rest_cross
    squares, separations = spikes.moments.cross_traces.diagonal(), spikes.moments.separation[i]
    a, left, signal, bias = linear_scores(
        form, n, spikes.traces, squares, spikes.traces[i], separations
    )
    cumulants = np.array([noise.cumulants() for noise in setting.noises])
    skew, kurtosis = (cumulants * [tails**0.5, tails]).T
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


def error_of(
    terms: Terms,
    setting: Setting,
    lengths: Floats,
    i: int,
    count: int = DRAWS,
    leaks: Leaks | None = None,
) -> float:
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
    shared = (new_square * new_scale[..., None] + new_along) * new_scale[..., None]
    if leaks:
        more_shared, more_own = leaks.variances(i, n, new, training)
        shared, own = shared + more_shared, own + more_own

    rivals = np.flatnonzero(np.arange(k) != i)
    margins = means[:, rivals] - means[:, [i]]
    # The floor stands in for what rounding has left of a variance that is really zero.
    floor = 1e-12 * (np.abs(new_along.diagonal()[rivals]) + margins.var(axis=0)) + 1e-200
    shared, alone = shared[:, rivals[:, None], rivals], own[:, rivals]
    spreads = np.sqrt(np.maximum(shared.diagonal(0, 1, 2) + alone + own[:, [i]], floor))
    if k == 2:
        return float(ndtr(-margins / spreads).mean())
    correlations = (shared + own[:, i, None, None]) / spreads[:, :, None] / spreads[:, None]
    correlations = np.where(np.eye(k - 1), 1, correlations)
    points = None if is_normal else (ranks(count, k + np.arange(1, k)).T[..., None] + 0.5) / count
    return float(1 - all_below(margins / spreads, correlations, points).mean())
