"""Which spectrum stands for a setting, and when a formula on it cannot be trusted."""

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.setting import Setting, shared_basis
from hdviz.model.spectrum import DIRECT_REACH, SharedCorrelation
from hdviz.theory.lines.points import FEWEST_TERMS, TOO_FEW, UNLIKE, NoLineError
from hdviz.theory.spectrum import (
    DENSE_REACH,
    Spectrum,
    grouped_spectrum,
    listed_spectrum,
    matched_spectrum,
)

# With this many directions of noise for each sample, a rule feels only sums of squares.
DIRECTIONS_A_SAMPLE = 8
# A strong spike makes tr Σ² this many times that of an even Σ, and has over one such part of it.
STRONG = 4
MILD_CONDITION = 30  # up to this ratio of eigenvalues, Gauss's eight nodes also serve an inverse


def averaging_spectrum(setting: Setting) -> Spectrum:
    """For a formula that needs sums over samples and directions to be near their means.

    With few of both it was seen to fail, and the sooner the more the classes differ in spread.
    """
    spectrum = spectrum_of(setting)
    traces, directions = spectrum.traces, spectrum.directions
    if min(setting.sizes) * directions < FEWEST_TERMS:
        raise NoLineError(TOO_FEW)
    if traces.max() > (1 + directions / 2) * traces.min():
        raise NoLineError("the classes differ too much in spread for noise in so few directions")
    return spectrum


def require_shared_spikes(largest: Floats, cross_traces: Floats) -> None:
    """Beside a spike that one population lacks, the other's error turns on a single χ² term."""
    if (largest**2 > STRONG * cross_traces.min(axis=1)).any():
        raise NoLineError(UNLIKE)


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


def _listed(setting: Setting) -> Spectrum:
    spectrum = listed_spectrum(setting)
    if not shared_basis(setting.operators, spherical=True):
        squares = spectrum.cross_traces.diagonal()
        uneven = setting.p * squares > STRONG * spectrum.traces**2
        if (uneven & (STRONG * spectrum.largest**2 > squares)).any():
            raise NoLineError("the populations have strong spikes in different directions")
    return spectrum.merged()
