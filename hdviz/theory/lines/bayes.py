"""The Bayes rule for two Gaussian populations: its log likelihood ratio is a quadratic form."""

from collections.abc import Sequence

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.operators.rescaled import Rescaled
from hdviz.model.operators.szego import LONGEST_STRETCH, NODES
from hdviz.model.setting import Setting, shared_basis
from hdviz.model.spectrum import DIRECT_REACH, SharedCorrelation
from hdviz.theory.lines.methods import EXACT
from hdviz.theory.lines.points import (
    NEARLY_SINGULAR,
    SINGULAR,
    NoLineError,
    Point,
    points_of,
    require_gaussian_pair,
)
from hdviz.theory.lines.spectra import is_mild
from hdviz.theory.quadratic import QuadraticLaw
from hdviz.theory.spectrum import (
    DENSE_REACH,
    Spectrum,
    grouped_spectrum,
    listed_spectrum,
    with_bulk,
)

SETTLED = 1e-5  # the relative change in δ′Σ⁻¹δ at which Lanczos's method stops


def bayes_points(settings: Sequence[Setting]) -> list[Point]:
    return points_of(settings, _laws, lambda _, laws: _solve(QuadraticLaw.stack(laws)))


def _solve(law: QuadraticLaw) -> list[Point]:
    differ = law.variance > 0
    errors = np.tile([1.0, 0.0], len(differ) // 2)  # equal populations tie, and the last wins
    if differ.any():
        errors[differ] = law[differ].exceeds()
    z = -law.mean / np.sqrt(np.maximum(law.variance, 1e-300))
    pairs = zip(errors.reshape(-1, 2), z.reshape(-1, 2), strict=True)
    return [Point(each, EXACT.name, "", np.array([own, 0 * own])) for each, own in pairs]


def _laws(setting: Setting) -> QuadraticLaw:
    require_gaussian_pair(setting)
    values, counts, signal = _spectrum(setting)
    if values.min() <= 0:
        raise NoLineError(NEARLY_SINGULAR)
    other = values[::-1]
    ratio = values / other
    excess, shifts = np.where(np.abs(ratio - 1) > SINGULAR, ratio - 1, 0), signal / other
    logs = np.where(np.abs(excess) < 0.5, np.log1p(excess.clip(-0.5)), np.log(ratio))
    mean = ((logs - excess) * counts - shifts).sum(axis=1) / 2
    return QuadraticLaw(mean, -excess / 2, np.array([counts] * 2), shifts * ratio).condensed()


def _spectrum(setting: Setting) -> Spectrum:
    """Any with the true ratios of the variances, and the true δ′Σ⁻¹δ on each."""
    basis = shared_basis(setting.operators, spherical=True)
    if basis is None:
        if not setting.compressible and setting.p > DENSE_REACH:
            raise NoLineError(
                f"with different eigenvectors it takes too long past p = {DENSE_REACH:,}"
            )
        return _whitened(setting)
    if setting.compressible or not basis.dense_basis:
        return grouped_spectrum(setting) or listed_spectrum(setting)
    if found := _by_lanczos(setting):
        return found
    if setting.p > LARGEST_MATRIX:
        raise NoLineError(f"inverting this covariance takes too long past p = {LARGEST_MATRIX:,}")
    spectrum = listed_spectrum(setting)
    _require_inverse(spectrum.values)
    return spectrum


def _require_inverse(values: Floats) -> None:
    if (values.min(axis=-1) <= SINGULAR * values.max(axis=-1)).any():
        raise NoLineError(NEARLY_SINGULAR)


def _by_lanczos(setting: Setting) -> Spectrum | None:
    shared, (first, second) = SharedCorrelation.of(setting), setting.operators
    if first.basis != second.basis:  # one is a multiple of I
        grouped = grouped_spectrum(setting)
        return grouped if grouped and is_mild(grouped) else None
    if isinstance(first, Rescaled) and DIRECT_REACH < setting.p <= LONGEST_STRETCH:
        shared = SharedCorrelation(setting, first.unit)
    if not (shared and shared.in_reach):
        return None
    delta, last = np.diff(setting.runs.means, axis=0), np.inf
    for depth in NODES * 2 ** np.arange(5):
        carriers, (along,) = shared.along(delta, int(depth))
        _require_inverse(np.append(carriers, 1))
        if abs((distance := (along**2 / carriers).sum()) - last) <= SETTLED * distance:
            counts = np.array([float(setting.p)])
            return Spectrum(shared.variances(np.ones(1)), counts, np.array([distance]))
        last = distance
    return None


def _whitened(setting: Setting) -> Spectrum:
    """In units of the first Σ, the two share their eigenvectors."""
    frame = setting.smallest_subspace()
    first, second = (operator.dense() for operator in frame.operators)
    values, axes = np.linalg.eigh(first)
    _require_inverse(values)
    whiten = axes / np.sqrt(values)
    ratios, turn = np.linalg.eigh(whiten.T @ second @ whiten)
    _require_inverse(ratios)
    ones, delta = np.ones_like(ratios), (frame.means[0] - frame.means[1]) @ whiten @ turn
    return with_bulk(Spectrum(np.array([ones, ratios]), ones, delta**2), frame)
