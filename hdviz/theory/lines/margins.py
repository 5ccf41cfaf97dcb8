"""Rules that minimise Σ loss(margin) + λ‖w‖²/2: one fixed point, with each rule's loss.

A sample that is left out has a normal margin r. Putting it back moves the margin to t = r + V·a,
where a = −loss′(t) is its weight in w.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hdviz.arrays import Floats, Integers
from hdviz.model.setting import Setting
from hdviz.rules import dwd, reference
from hdviz.rules.catalog import Form
from hdviz.theory.lines.linear import linear_variance, shaped_errors
from hdviz.theory.lines.methods import FIXED_POINT
from hdviz.theory.lines.points import Point, points_of, require_gaussian_pair
from hdviz.theory.lines.spectra import averaging_spectrum, require_shared_spikes
from hdviz.theory.spectrum import Spectrum

NODES, WEIGHTS = np.polynomial.legendre.leggauss(28)
REACH = 6.5  # standard deviations, past which a normal margin has no mass that matters
# Where every weight is at its cap, any b in a range will do, and the solvers take the middle.
# A loss with this slight curvature does the same.
CURVATURE = 1e-3
SLACK = 0.1  # λ(1 − ‖w‖²), which lets ‖w‖ fall below 1; λ is otherwise in the hundreds
STRAY = 0.05  # the share of the variance up to which the correction's own can be taken as normal
# An SVM that errs this often on the smaller of two overlapping classes is close to giving it up.
# With fewer terms (its samples times the directions of noise), chance decides whether it does.
NEARLY_LOST, ENOUGH_TERMS = 0.45, 100
# Margins scatter by as little as 10⁻⁶, which the tolerance must stay far below.
TOLERANCE, NUDGE, MOST_STEPS = 1e-10, 1e-7, 60


class Loss(NamedTuple):
    """The weight is `cap` below t = `corner`, and zero above `end`."""

    cap: float
    corner: float
    end: float
    weight: Callable[[Floats, Floats], tuple[Floats, Floats]]  # (r − corner, V) → a, −∂a/∂r
    unit_length: bool  # whether λ is such that ‖w‖ = 1, rather than 1 itself


def _hinge_weight(beyond: Floats, v: Floats) -> tuple[Floats, Floats]:
    return -beyond / v, 1 / v


def _inverse_weight(beyond: Floats, v: Floats) -> tuple[Floats, Floats]:
    r = beyond + INVERSE.corner
    t = np.where(
        r > 0, r + np.minimum(np.cbrt(v), v / r**2), np.minimum(np.cbrt(v), np.sqrt(v / np.abs(r)))
    )
    for _ in range(5):  # t²(t − r) = V, from above
        t = t - (t * t * (t - r) - v) / (t * (3 * t - 2 * r))
    return 1 / (t * t), 2 / (t * t * t + 2 * v)


HINGE = Loss(reference.SVM_PENALTY, 1.0, 1.0, _hinge_weight, False)
INVERSE = Loss(dwd.PENALTY, dwd.PENALTY**-0.5, np.inf, _inverse_weight, True)


class _State(NamedTuple):
    misfit: Floats  # (..., 7)
    margins: Floats  # their means
    length: Floats  # w = length · r · (δ + noise)
    shares: Floats  # Q/m²: one over each class's effective number of samples
    r: Floats
    weighted: Spectrum


def margin_points(settings: Sequence[Setting], form: Form) -> list[Point]:
    def solve(indices: list[int], spectra: list[Spectrum]) -> list[Point]:
        n = np.array([settings[i].sizes for i in indices], dtype=float)
        p = np.array([settings[i].p for i in indices], dtype=float)
        with np.errstate(all="ignore"):  # a trial step may overflow, and is then not taken
            return _solve(Spectrum.stack(spectra), n, p, form)

    return points_of(settings, _prepare, solve)


def _prepare(setting: Setting) -> Spectrum:
    require_gaussian_pair(setting)
    spectrum = averaging_spectrum(setting)
    require_shared_spikes(spectrum.largest, spectrum.cross_traces)
    return spectrum


def _solve(spectrum: Spectrum, n: Floats, p: Floats, form: Form) -> list[Point]:
    loss = HINGE if form.family == "hinge" else INVERSE
    spectrum = spectrum.times(_unit(spectrum, n, p, loss))

    def state(x: Floats, rows: Integers) -> _State:
        return _state(x, Spectrum(*(field[rows] for field in spectrum)), n[rows], loss)

    x, settled = np.zeros((len(n), 7)), np.zeros(len(n), dtype=bool)
    for start in _starts(spectrum, n, loss):
        rows = np.flatnonzero(~settled)
        x[rows] = start[rows]
        settled[_newton(lambda x, rows: state(x, rows).misfit, x, rows)] = True
    _, means, length, shares, r, weighted = state(x, np.arange(len(n)))
    variance = length**2 * linear_variance(
        weighted.signal_variances, weighted.cross_traces, n, shares
    )
    stray = np.zeros_like(n)
    if form.corrected:
        shift, wobble, stray = _correction(spectrum, length * r, n)
        means, variance = means + shift, variance + wobble
    signal = length * weighted.signal.sum(axis=1, keepdims=True) / 2 + 0 * means
    margins = np.stack([signal, means - signal], axis=1) / np.sqrt(variance)[:, None]
    points = [
        Point(
            None,
            reason="its equations have no solution here, as when the smaller class is given up",
        )
    ] * len(n)
    unsteady = np.max(stray / variance, axis=1) > STRAY
    for row in np.flatnonzero(settled & unsteady):
        points[row] = Point(None, reason="the correction varies too much between training sets")
    settled &= ~unsteady
    if settled.any():
        kept = Spectrum(*(field[settled] for field in weighted))
        errors = shaped_errors(margins[settled].sum(axis=1), kept, n[settled])
        fewer, directions = n.min(axis=1), spectrum.directions
        chancy = (fewer < n.max(axis=1)) & (directions < np.minimum(fewer, ENOUGH_TERMS / fewer))
        for row, each in zip(np.flatnonzero(settled), errors, strict=True):
            points[row] = Point(each, FIXED_POINT.name, "", margins[row])
            if loss is HINGE and chancy[row] and each.max() > NEARLY_LOST:
                points[row] = Point(None, reason="chance decides whether one class is given up")
    return points


def _correction(spectrum: Spectrum, weights: Floats, n: Floats) -> tuple[Floats, ...]:
    """The mean of the SVM's correction, its variance, and the part of that which is not normal.

    tr S varies, and not normally along a spike. So does ‖m₁ − m₂‖², but that cancels along each
    direction as far as the SVM's `weights` are the centroid rule's, as they are at large p.
    """
    values, counts, signal = spectrum
    excess, noise = spectrum.traces / n, (values / n[..., None]).sum(axis=1)
    gap = (signal + counts * noise).sum(axis=1, keepdims=True)
    shift = (excess - excess[:, ::-1]) / gap
    squares = np.array([np.diagonal(spectrum.cross_traces, 0, 1, 2), spectrum.largest**2])
    of_traces, of_spikes = (2 * squares / (n**2 * (n - 1))).sum(axis=-1, keepdims=True)
    of_gap = noise * (4 * signal + 2 * counts * noise)
    stray = shift**2 * (of_gap * (1 - weights * gap / 2) ** 2).sum(axis=1, keepdims=True)
    return shift, (of_traces + stray) / gap**2, (of_spikes + stray) / gap**2


def _unit(spectrum: Spectrum, n: Floats, p: Floats, loss: Loss) -> Floats:
    """What the rule multiplies squared lengths by."""
    traces, separation, total = spectrum.traces, spectrum.signal.sum(axis=1), n.sum(axis=1)
    if loss.unit_length:  # the median squared distance between classes, after Wilson and Hilferty
        mean = separation + traces.sum(axis=1)
        variance = 2 * spectrum.cross_traces.sum(axis=(1, 2)) + 4 * spectrum.signal_variances.sum(1)
        return 1 / (mean * (1 - variance / (9 * mean**2)) ** 3)
    between = n.prod(axis=1) / total * (separation + (traces / n).sum(axis=1))
    return p * total / (((n - 1) * traces).sum(axis=1) + between)


def _starts(spectrum: Spectrum, n: Floats, loss: Loss) -> tuple[Floats, Floats]:
    """Near the centroid rule, which both rules become as p grows; and for classes that overlap."""
    traces, squares = spectrum.traces, np.diagonal(spectrum.cross_traces, 0, 1, 2)
    gap = (spectrum.signal.sum(axis=1) + (traces / n).sum(axis=1))[:, None]
    smaller = n == n.min(axis=1, keepdims=True)
    most = loss.cap * n.min(axis=1, keepdims=True)
    noise = spectrum.signal_variances + (spectrum.cross_traces / n[:, None]).sum(axis=2)
    if loss.unit_length:
        length, total = gap**-0.5, np.minimum(np.sqrt(n).sum(axis=1)[:, None] ** 2 / gap, most)
        trained, scale = np.sqrt(n / total), total / length / SLACK
        overlapping = most / 2 / length / SLACK, n / most * length**2
    else:
        length = scale = np.minimum(2 / gap, most)
        trained, overlapping = np.ones_like(n), (most / 2, n / 4)
    trained += (
        (length * gap - trained.sum(axis=1)[:, None]) * smaller / smaller.sum(axis=1)[:, None]
    )
    offsets = (trained - length * traces / n - loss.corner) / (length * np.sqrt(noise))
    slopes = np.minimum(n, traces**2 / squares) / traces / 2
    return (
        np.hstack([np.arcsinh(offsets), np.log(slopes), np.log(1 / n), np.log(scale)]),
        np.hstack([0 * n, np.log(overlapping[1]), np.log(2 / n), np.log(overlapping[0])]),
    )


def _state(x: Floats, spectrum: Spectrum, n: Floats, loss: Loss) -> _State:
    """`x` (..., settings, 7): the mean margins, log U/λ, log Q/m², and log λ or else log m."""
    values, counts, signal = spectrum
    slopes, shares, scale = np.exp(x[..., 2:4]), np.exp(x[..., 4:6]), np.exp(x[..., 6:])
    r = 1 / (1 + slopes[..., :1] * values[:, 0] + slopes[..., 1:] * values[:, 1])
    weighted = Spectrum(values * r[..., None, :], counts, signal * r)
    squares = r * r * (signal + counts * (shares[..., None] * values).sum(axis=-2))  # of w
    length, penalty = scale, np.ones(1)
    if loss.unit_length:
        penalty = SLACK * (1 + scale)
        length = np.sqrt(scale / (1 + scale) / squares.sum(axis=-1, keepdims=True))
    spread = length * np.sqrt((values @ squares[..., None])[..., 0])
    v, beyond = weighted.traces / penalty, spread * np.sinh(x[..., :2])
    mean, square, slope = _weights(beyond, spread, v, loss)
    shares_found, slope = square / (n * mean**2), slope + CURVATURE * mean
    mean = mean * np.exp(-CURVATURE * (beyond + v * mean) * (n == n[:, ::-1]))
    margins, gap = beyond + loss.corner, length * weighted.signal.sum(axis=-1, keepdims=True)
    misfit = [
        np.log(n * mean / (length * penalty)),
        np.log(n * slope / (penalty * slopes)),
        np.log(shares_found / shares),
        (margins.sum(axis=-1, keepdims=True) - gap) / (gap + loss.corner),
    ]
    return _State(np.concatenate(misfit, axis=-1), margins, length, shares, r, weighted)


def _weights(beyond: Floats, spread: Floats, v: Floats, loss: Loss) -> tuple[Floats, ...]:
    """E a, E a² and −E ∂a/∂r, for a margin whose mean is `beyond` the corner."""
    low, high = (-v * loss.cap - beyond) / spread, (loss.end - loss.corner - beyond) / spread
    capped = ndtr(low)
    bottom = np.maximum(low, np.minimum(high, 0) - REACH)
    half = (np.minimum(high, np.maximum(low, 0) + REACH) - bottom)[..., None] / 2
    z = bottom[..., None] + half * (NODES + 1)
    mass = half * WEIGHTS * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
    a, slope = loss.weight(beyond[..., None] + spread[..., None] * z, v[..., None])
    return (
        capped * loss.cap + (mass * a).sum(axis=-1),
        capped * loss.cap**2 + (mass * a * a).sum(axis=-1),
        (mass * slope).sum(axis=-1),
    )


def _newton(misfit: Callable[[Floats, Integers], Floats], x: Floats, rows: Integers) -> list[int]:
    """Moves those rows of x to roots, by damped steps. Returns the rows that reached one."""
    size = x.shape[1]
    nudges = NUDGE * np.eye(size + 1, size, -1)[:, None]
    lengths = np.array([1, 0.5, 0.2, 0.05])[:, None, None]
    settled: list[int] = []
    for _ in range(MOST_STEPS if len(rows) else 0):
        found = misfit(x[rows] + nudges, rows)
        done = np.abs(found[0]).max(axis=1) < TOLERANCE
        settled += rows[done].tolist()
        going = ~done & np.isfinite(found).all(axis=(0, 2))
        rows, found = rows[going], found[:, going]
        if not len(rows):
            break
        slopes = ((found[1:] - found[0]) / NUDGE).transpose(1, 2, 0)
        step = -(np.linalg.pinv(slopes, 1e-14) @ found[0][..., None])[..., 0]
        trials = x[rows] + lengths * step / np.maximum(np.abs(step).max(axis=1)[:, None] / 3, 1)
        sizes = np.nan_to_num((misfit(trials, rows) ** 2).sum(axis=-1), nan=np.inf)
        x[rows] = trials[sizes.argmin(axis=0), np.arange(len(rows))]
    return settled
