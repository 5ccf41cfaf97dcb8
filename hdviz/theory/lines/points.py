"""One point of a line, and the reasons that mechanisms share for giving none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.setting import Setting, shared_basis
from hdviz.model.spectrum import DIRECT_REACH, SharedCorrelation
from hdviz.rules.catalog import Form
from hdviz.theory.exact import Pair, both_laws
from hdviz.theory.quadratic import QuadraticLaw
from hdviz.theory.spectrum import (
    DENSE_REACH,
    Spectrum,
    grouped_spectrum,
    listed_spectrum,
    matched_spectrum,
)

Prepared = TypeVar("Prepared")

SINGULAR = 1e-11  # of the largest eigenvalue; below it, a computed one is mostly rounding
NEARLY_SINGULAR = "a covariance is too close to singular"
FEWEST_TERMS = 8  # the smaller class's samples times the directions of noise
LOST_TO_ROUNDING = "the rule itself would take so small a variance for rounding error"
TOO_FEW = "it needs more samples, or noise in more directions"
DECISIVE = 10  # standard deviations, past which the shape of a law hardly matters
# With this many directions of noise for each sample, a rule feels only sums of squares.
DIRECTIONS_A_SAMPLE = 8
# A strong spike makes tr Σ² this many times that of an even Σ, and has over one such part of it.
STRONG = 4
MILD_CONDITION = 30  # up to this ratio of eigenvalues, Gauss's eight nodes also serve an inverse


class NoLineError(Exception):
    """Its text is the reason, as the end of a sentence."""


class Point(NamedTuple):
    errors: Floats | None
    method: str = ""
    reason: str = ""
    # Each population's margin in standard deviations, as its signal and its bias: (2, populations).
    margins: Floats | None = None


def attempt(find: Callable[..., Point], *arguments: object) -> Point:
    try:
        return find(*arguments)
    except NoLineError as reason:
        return Point(None, reason=str(reason))


def points_of(
    settings: Sequence[Setting],
    prepare: Callable[[Setting], Prepared],
    solve: Callable[[list[int], list[Prepared]], Sequence[Point]],
) -> list[Point]:
    """Prepares each setting, and then solves together those that raised no `NoLineError`."""
    points, ready = {}, {}
    for index, setting in enumerate(settings):
        try:
            ready[index] = prepare(setting)
        except NoLineError as reason:
            points[index] = Point(None, reason=str(reason))
    if ready:
        points |= zip(ready, solve(list(ready), list(ready.values())), strict=True)
    return [points[index] for index in range(len(settings))]


def require_gaussian_pair(setting: Setting, fewest: int = 0) -> None:
    if len(setting.sizes) > 2:
        raise NoLineError("it is known only for two populations")
    if not setting.gaussian:
        raise NoLineError("it is known only for Gaussian noise")
    if sum(setting.sizes) < fewest:
        raise NoLineError(f"it needs at least {fewest} samples in all")


def is_mild(spectrum: Spectrum) -> bool:
    return bool((spectrum.values.max(axis=1) <= MILD_CONDITION * spectrum.values.min(axis=1)).all())


def _is_even(setting: Setting, matched: Spectrum, enough: float) -> bool:
    """Whether each Σ is worth `enough` equal eigenvalues, and has no spike that samples show."""
    traces, squares = matched.traces, matched.cross_traces.diagonal()
    largest = [
        max(np.linalg.eigvalsh(each.form(setting.runs))[-1], *each.variances(np.ones(1)))
        for each in setting.operators
    ]
    return bool((traces >= enough * np.maximum(squares / traces, np.divide(largest, 2))).all())


def averaging_spectrum(setting: Setting) -> Spectrum:
    """For a formula that needs sums over samples and directions to be near their means.

    With few of both it was seen to fail, and the sooner the more the classes differ in spread.
    """
    spectrum = spectrum_of(setting)
    traces = spectrum.traces
    directions = (traces**2 / spectrum.cross_traces.diagonal()).min()
    if min(setting.sizes) * directions < FEWEST_TERMS:
        raise NoLineError(TOO_FEW)
    if traces.max() > (1 + directions / 2) * traces.min():
        raise NoLineError("the classes differ too much in spread for noise in so few directions")
    return spectrum


def spectrum_of(setting: Setting) -> Spectrum:
    """The cheapest that serves a rule which inverts a matrix made of the training samples."""
    p, enough = setting.p, DIRECTIONS_A_SAMPLE * sum(setting.sizes)
    if setting.compressible or p <= DIRECT_REACH:
        return _listed(setting)
    grouped = grouped_spectrum(setting)
    if grouped and (p >= enough or is_mild(grouped) or not SharedCorrelation.of(setting)):
        return grouped.merged()
    matched = matched_spectrum(setting)
    if _is_even(setting, matched, enough):
        return matched
    reach = LARGEST_MATRIX if shared_basis(setting.operators, spherical=True) else DENSE_REACH
    if p > reach:
        raise NoLineError(
            f"here it needs all p eigenvalues, which takes too long past p = {reach:,}"
        )
    return _listed(setting)


def _listed(setting: Setting) -> Spectrum:
    spectrum = listed_spectrum(setting)
    if not shared_basis(setting.operators, spherical=True):
        squares = spectrum.cross_traces.diagonal()
        uneven = setting.p * squares > STRONG * spectrum.traces**2
        largest = np.where(spectrum.counts > 1 / STRONG, spectrum.values, 0).max(axis=1)
        if (uneven & (STRONG * largest**2 > squares)).any():
            raise NoLineError("the populations have strong spikes in different directions")
    return spectrum.merged()


def linear_variance(on_signal: Floats, noise: Floats, n: Floats, shares: Floats) -> Floats:
    """κ of a linear rule, (..., 2), from δ′AΣᵢAδ and tr(AΣᵢAΣⱼ).

    Each class's centre carries its share of that class's noise: 1/n if it is the plain mean.
    """
    intercept = (np.diagonal(noise, 0, -2, -1) / (2 * n**2)).sum(axis=-1, keepdims=True)
    return on_signal + (noise @ shares[..., None])[..., 0] + (on_signal / n)[..., ::-1] + intercept


def shaped_errors(z: Floats, weighted: Spectrum, sizes: Floats) -> Floats:
    """The chance of falling z standard deviations short, (settings, 2).

    A linear rule's statistic has nearly the shape of the centroid rule's on the spectrum as the
    rule weighs it. That matters where a few directions make it far from normal.
    """
    nothing = np.empty((len(z), 2, 0, 0))
    pair = Pair(
        sizes, np.abs(weighted.signal) ** 0.5, np.abs(weighted.values), weighted.counts, nothing
    )
    law = QuadraticLaw.stack(both_laws(pair, Form("distance")))
    centred = replace(law, mean=0 * law.mean)
    return centred.exceeds(z.T.ravel() * np.sqrt(law.variance)).reshape(2, -1).T
