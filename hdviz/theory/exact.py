"""The exact law of Dᵢⱼ = (Yᵢ − Yⱼ)/2 for Gaussian populations.

Dᵢⱼ = u′v − tr(Sᵢ)/(2nᵢ) + tr(Sⱼ)/(2nⱼ), with u = mⱼ − mᵢ and v = x₀ − (mᵢ + mⱼ)/2. The pair
(u, v) is jointly normal, and the traces are independent of it. The same holds, with other weights,
for every rule in `scores`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.operators.mirror import fold, fold_matrix
from hdviz.model.operators.summation import HEAD
from hdviz.model.operators.szego import LONGEST_STRETCH
from hdviz.model.setting import Setting, shared_basis
from hdviz.model.spectrum import SharedCorrelation
from hdviz.rules.catalog import Form
from hdviz.theory.quadratic import MOST_TERMS, QuadraticLaw
from hdviz.theory.scores import PAPERS_FORM, linear_scores
from hdviz.theory.spectrum import DENSE_REACH, grouped_spectrum

# Cholesky needs this share of the trace added to get through a numerically singular Σ.
JITTER = 1e-13

Terms = tuple[Floats, Floats, Floats]  # weights, degrees of freedom, linear variances


class Pair(NamedTuple):
    """Populations i and j. After stacking, every field has a leading axis of pairs."""

    sizes: Floats  # (2,)
    difference: Floats  # δ = μᵢ − μⱼ, in the first few dimensions
    spectra: Floats  # (2, those dimensions and then groups of further ones)
    counts: Floats  # of each of those eigenvalues: zero for one that serves only to carry δ
    matrices: Floats  # (2, dimensions, dimensions); empty when δ is in the shared eigenbasis


def why_no_exact(setting: Setting) -> str | None:
    """The reason that there is no exact law here, as the end of a sentence."""
    if not setting.gaussian:
        return "it is known only for Gaussian noise"
    if setting.compressible or setting.p <= DENSE_REACH:
        return None
    if shared := SharedCorrelation.of(setting):
        if shared.in_reach:
            return None
        return f"this correlation dies out too slowly to be carried past p = {LONGEST_STRETCH:,}"
    basis = shared_basis(setting.operators, spherical=True)
    if basis is None:
        return f"with different eigenvectors it takes too long past p = {DENSE_REACH:,}"
    if basis.dense_basis and setting.p > LARGEST_MATRIX:
        return f"it needs all p eigenvalues, which takes too long past p = {LARGEST_MATRIX:,}"
    return None


def exact_seconds(setting: Setting) -> tuple[float, float]:
    """Roughly what an exact law costs: for each new shape of Σ, and then for each setting."""
    if setting.compressible:
        return 0, 1.5e-4
    if shared := SharedCorrelation.of(setting):
        return shared.seconds, 3e-4
    p, basis = setting.p, shared_basis(setting.operators, spherical=True)
    if basis is None:
        return 0, 2e-4 + 4e-5 * p + 2e-9 * p**3
    listed = p if basis.dense_basis or basis.largest_p else min(p, HEAD * len(setting.runs.lengths))
    return basis.dense_basis * 2e-10 * p**3, 2e-4 + 2e-5 * min(p, MOST_TERMS / 6) + 3e-6 * listed


def exact_laws(
    settings: Sequence[Setting], pair: tuple[int, int] = (0, 1), form: Form = PAPERS_FORM
) -> QuadraticLaw:
    """Two laws for each setting: those of Dᵢⱼ and of Dⱼᵢ. An error is D > 0."""
    by_shape: dict[tuple[int, ...], list[tuple[int, Pair]]] = defaultdict(list)
    for index, setting in enumerate(settings):
        one = _pair(setting, pair)
        by_shape[one.difference.shape + one.counts.shape + one.matrices.shape].append((index, one))
    laws, order = [], []
    for group in by_shape.values():
        indices, members = zip(*group, strict=True)
        laws += both_laws(Pair(*map(np.array, zip(*members, strict=True))), form)
        order += [2 * index + side for side in (0, 1) for index in indices]
    return QuadraticLaw.stack(laws)[np.argsort(order)]


def both_laws(forward: Pair, form: Form) -> list[QuadraticLaw]:
    """For a point from each population in turn."""
    sizes, difference, spectra, counts, matrices = forward
    backward = Pair(sizes[:, ::-1], -difference, spectra[:, ::-1], counts, matrices[:, ::-1])
    return [_law(pairs, form).condensed() for pairs in (forward, backward)]


def reachable_laws(
    settings: Sequence[Setting], form: Form = PAPERS_FORM
) -> Iterator[tuple[list[int], QuadraticLaw]]:
    """The positions of the settings that have an exact error, in groups, with their laws."""
    groups = defaultdict(list)  # laws of like width, so that little padding is inverted
    for index, setting in enumerate(settings):
        if len(setting.sizes) == 2 and why_no_exact(setting) is None:
            few = setting.compressible or SharedCorrelation.of(setting)
            groups[0 if few else min(setting.p // 24, 6)].append(index)
    for indices in groups.values():
        yield indices, exact_laws([settings[index] for index in indices], form=form)


def exact_errors(settings: Sequence[Setting], form: Form = PAPERS_FORM) -> Floats:
    """e(2|1) and e(1|2) for each setting; NaN where there is no exact error."""
    errors = np.full((len(settings), len(settings[0].sizes)), np.nan)
    for indices, laws in reachable_laws(settings, form):
        errors[indices] = laws.exceeds().reshape(-1, 2)
    return errors


def _pair(setting: Setting, pair: tuple[int, int]) -> Pair:
    sizes = np.array([setting.sizes[i] for i in pair], dtype=float)
    if grouped := grouped_spectrum(setting, pair):
        return Pair(sizes, grouped.signal**0.5, grouped.values, grouped.counts, np.empty((2, 0, 0)))
    frame = setting.smallest_subspace().select(pair)
    if basis := frame.shared_basis():
        means, spectra = frame.diagonalised(basis)
        matrices = np.empty((2, 0, 0))
    else:
        means = frame.means
        spectra = np.array([operator.decompose(means)[0] for operator in frame.operators])
        matrices = np.array([operator.dense() for operator in frame.operators])
    return Pair(
        sizes,
        means[0] - means[1],
        np.concatenate([spectra, frame.floors[:, None]], axis=1),
        np.append(np.ones(len(spectra[0])), frame.bulk),
        matrices,
    )


def _law(pairs: Pair, form: Form) -> QuadraticLaw:
    n, counts = pairs.sizes[:, :, None], pairs.counts
    traces, squares = ((pairs.spectra**power * counts[:, None]).sum(axis=-1) for power in (1, 2))
    separations = (pairs.difference**2).sum(axis=1, keepdims=True) * [0, 1]
    scores = linear_scores(form, pairs.sizes, traces, squares, traces[:, :1], separations)
    a = scores.weights[:, :, None]
    delta = pairs.difference * np.sqrt(a[:, 1])
    if pairs.matrices.size:
        no_signal = np.zeros((len(delta), 1))
        bulk = _covariances(pairs.spectra[..., -1:], n, a)
        terms = [*_diagonal_terms(no_signal, counts[:, -1:], *bulk)]
        for half, matrices in _mirror_halves(delta, pairs.matrices):
            terms.append(_dense_terms(half, *_covariances(matrices, n[..., None], a[..., None])))
    else:
        delta = np.pad(delta, [(0, 0), (0, counts.shape[1] - delta.shape[1])])
        terms = [*_diagonal_terms(delta, counts, *_covariances(pairs.spectra, n, a))]
    if form.corrected:
        slopes = a * (1 / n - scores.leftovers[:, :, None])
        for side, sign in enumerate((-1, 1)):
            halves, dof = sign * pairs.spectra[:, side] * slopes[:, side] / 2, n[:, side] - 1
            terms.append((halves / dof, counts * dof, np.zeros_like(halves)))
    means = scores.signals + scores.biases
    mean = (means[:, 0] - means[:, 1]) / 2
    return QuadraticLaw(mean, *(np.hstack(column) for column in zip(*terms, strict=True)))


def _covariances(matrices: Floats, n: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Cov(u), Cov(u, v) and Cov(v), from Σᵢ and Σⱼ as matrices or as eigenvalues."""
    new, (a, b) = matrices[:, 0], np.sqrt(weights).swapaxes(0, 1)
    own, other = a**2 * new / n[:, 0], b**2 * matrices[:, 1] / n[:, 1]
    return (
        (a - b) ** 2 * new + own + other,
        ((a**2 - b**2) * new + own - other) / 2,
        ((a + b) ** 2 * new + own + other) / 4,
    )


def _diagonal_terms(
    delta: Floats, counts: Floats, uu: Floats, uv: Floats, vv: Floats
) -> Iterator[Terms]:
    """In one coordinate, uv is a difference of two squares of normal variables."""
    product = np.sqrt(uu * vv)
    for sign in (1, -1):
        share = np.maximum(product + sign * uv, 0) / 2
        spread = np.maximum(vv + uu / 4 - sign * product, 0)
        yield sign * share, counts, delta**2 * spread * share / np.maximum(product, 1e-300)


def _dense_terms(delta: Floats, uu: Floats, uv: Floats, vv: Floats) -> Terms:
    size = delta.shape[1]
    for block in (uu, vv):
        block += JITTER * np.trace(block, axis1=1, axis2=2)[:, None, None] * np.eye(size)
    root = np.linalg.cholesky(np.block([[uu, uv], [uv, vv]]))
    u, v = root[:, :size], root[:, size:]
    form = u.transpose(0, 2, 1) @ v
    form = (form + form.transpose(0, 2, 1)) / 2
    if not delta.any():  # as in the odd half of a dense signal
        weights = np.linalg.eigvalsh(form)
        return weights, np.ones_like(weights), np.zeros_like(weights)
    weights, vectors = np.linalg.eigh(form)
    linear = (delta[:, None] @ (u / 2 - v) @ vectors)[:, 0]
    return weights, np.ones_like(weights), linear**2


def _mirror_halves(delta: Floats, matrices: Floats) -> list[tuple[Floats, Floats]]:
    if delta.shape[1] < 32 or not np.allclose(matrices, matrices[..., ::-1, ::-1], 1e-10, 0):
        return [(delta, matrices)]
    return [(fold(delta, odd), fold_matrix(matrices, odd)) for odd in (False, True)]
