"""Fisher's rule and its regularised form, by deterministic equivalents of (S + λI)⁻¹.

Up to a factor, the inverse acts as r = 1/(1 + Σ γ_c σ_c) on an eigenvector where the populations
have the eigenvalues σ_c. It is random, so it adds noise: AΣᵢA acts as r²·Σ Z_ci σ_c.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hdviz.arrays import Flags, Floats
from hdviz.model.setting import Setting
from hdviz.theory.lines.linear import intercept_variance, linear_variance, shaped_errors
from hdviz.theory.lines.methods import RANDOM_MATRIX
from hdviz.theory.lines.points import (
    DECISIVE,
    LOST_TO_ROUNDING,
    SINGULAR,
    UNLIKE,
    NoLineError,
    Point,
    points_of,
    require_gaussian_pair,
)
from hdviz.theory.lines.spectra import averaging_spectrum
from hdviz.theory.spectrum import Spectrum

# A Wishart matrix behaves as if |p − ν| were this much larger (Reed, Mallett and Brennan).
EXTRA_GAP = 1.5
FEWEST_SAMPLES = 12  # with fewer, Fisher's line was seen to be over 2.5 points off
# The intercept's share of κ. It has less with equal Σ; with more, Fisher's line was 3 to 16 off.
LOPSIDED = 0.2
VANISHING = 1e-9  # a penalty that is as good as none, beside the smallest eigenvalue


def inverse_points(settings: Sequence[Setting], penalties: Sequence[float | None]) -> list[Point]:
    def solve(indices: list[int], spectra: list[Spectrum]) -> list[Point]:
        n = np.array([settings[i].sizes for i in indices], dtype=float)
        p = np.array([settings[i].p for i in indices], dtype=float)
        given = np.array([penalties[i] or 0 for i in indices], dtype=float)
        return _solve(Spectrum.stack(spectra), n, p, given)

    return points_of(settings, partial(_prepare, penalised=any(penalties)), solve)


def _prepare(setting: Setting, penalised: bool) -> Spectrum:
    require_gaussian_pair(setting, 0 if penalised else FEWEST_SAMPLES)
    spectrum, df = averaging_spectrum(setting), np.array(setting.sizes, dtype=float) - 1
    pooled, counts = df @ spectrum.values, spectrum.counts
    # Fisher's rule would drop such directions of S as rounding. Together they may be large enough.
    floor = SINGULAR * (pooled @ counts)
    flat = counts * (pooled < floor)
    few = setting.p - flat.sum() < min(setting.p, df.sum())
    dwarfed = SINGULAR * spectrum.signal.sum() > spectrum.traces.max()
    if not penalised and (dwarfed or (few and pooled @ flat < floor * df.sum())):
        raise NoLineError(LOST_TO_ROUNDING)
    return spectrum


def _solve(spectrum: Spectrum, n: Floats, p: Floats, penalties: Floats) -> list[Point]:
    df = (n - 1).sum(axis=1)
    spectrum = spectrum.times(p * df / (spectrum.traces * (n - 1)).sum(axis=1))
    values, counts, signal = spectrum
    pseudo = (penalties == 0) & (p > df)
    smallest = np.where(counts > 0, values.max(axis=1), np.inf).min(axis=1)
    penalties = np.where((penalties > 0) | pseudo, penalties, VANISHING * smallest)
    gains = _gains(spectrum, n - 1, penalties * df, p)
    weights, squared, loop = _equivalents(spectrum, n - 1, gains, pseudo)

    on_signal = (squared @ signal[..., None])[..., 0]
    variance = linear_variance(
        on_signal, squared * counts[:, None] @ values.swapaxes(1, 2), n, 1 / n
    )
    variance *= ((1 - loop) / (1 - loop * (1 - EXTRA_GAP / df)))[:, None]
    excess = (values @ (counts * weights)[..., None])[..., 0] / n
    gap = np.repeat((signal * weights).sum(axis=1, keepdims=True), 2, axis=1)
    margins = np.stack([gap, excess[:, ::-1] - excess], axis=1) / (2 * np.sqrt(variance))[:, None]
    felt = np.sqrt(np.abs(squared.sum(axis=1)) / np.maximum(values.sum(axis=1), 1e-300))
    errors = shaped_errors(
        margins.sum(axis=1), Spectrum(values * felt[:, None], counts, signal * felt), n
    )
    # The pseudo-inverse scales the intercept by a random factor, which the shape does not have.
    kappa = linear_variance(spectrum.signal_variances, spectrum.cross_traces, n, 1 / n)
    lopsided = intercept_variance(spectrum.cross_traces, n) > LOPSIDED * kappa
    stops = pseudo & (lopsided & (np.abs(margins.sum(axis=1)) < DECISIVE)).any(axis=1)
    return [
        Point(None, reason=UNLIKE) if stop else Point(e, RANDOM_MATRIX.name, "", m)
        for e, m, stop in zip(errors, margins, stops, strict=True)
    ]


def _equivalents(
    spectrum: Spectrum, df: Floats, gains: Floats, pseudo: Flags
) -> tuple[Floats, Floats, Floats]:
    """A and AΣᵢA on each eigenvector, and how near the noise of A is to feeding itself for ever.

    The pseudo-inverse is the derivative of λ(S + λI)⁻¹ at λ = 0, taken in each factor of AΣᵢA.
    """
    values, counts, _ = spectrum

    def feedback(left: Floats, right: Floats) -> Floats:
        return left * right * values * counts[:, None] @ values.swapaxes(1, 2) / df[..., None]

    def along(mixing: Floats) -> Floats:
        return mixing.swapaxes(1, 2) @ values

    gains = gains[..., None]
    r = 1 / (1 + (gains * values).sum(axis=1, keepdims=True))
    f = gains * r
    z = np.linalg.inv(np.eye(2) - feedback(f, f))
    d_gains = -z @ (gains**2 / df[..., None])
    d_r = -(r**2) * (d_gains * values).sum(axis=1, keepdims=True)
    d_f = d_gains * r + gains * d_r
    d_z = z @ feedback(f, d_f) @ z
    dd_z = z @ feedback(d_f, d_f) @ z + 2 * d_z @ feedback(f, d_f) @ z
    derived = d_r**2 * along(z) + 2 * r * d_r * along(d_z) + r**2 * along(dd_z)
    return (
        np.where(pseudo[:, None], d_r[:, 0], r[:, 0]),
        np.where(pseudo[:, None, None], derived, r**2 * along(z)),
        np.linalg.eigvals(feedback(f, f)).real.max(axis=1),
    )


def _gains(spectrum: Spectrum, df: Floats, penalty: Floats, p: Floats) -> Floats:
    """Solves γ_c·(λν + tr Σ_c r) = ν_c by Newton's method. In log γ it is a convex problem."""
    values, counts, _ = spectrum
    total, penalty = df.sum(axis=1, keepdims=True), penalty[:, None]
    spare = total - p[:, None]
    unspanned = np.maximum(-spare, 0) * spectrum.traces / p[:, None]
    gains = df * np.where(spare >= 0, (spare + 1) / total, 1) / (penalty + unspanned)
    for _ in range(200):
        shares = gains[..., None] * values
        shares /= 1 + shares.sum(axis=1, keepdims=True)
        used = (shares @ counts[..., None])[..., 0] + penalty * gains
        curvature = used[..., None] * np.eye(2) - shares * counts[:, None] @ shares.swapaxes(1, 2)
        step = np.linalg.solve(curvature, (df - used)[..., None])[..., 0]
        largest = np.abs(step).max(axis=1, keepdims=True)
        gains = gains * np.exp(step / np.maximum(largest, 1))
        if largest.max() < 1e-6:
            break
    return gains
