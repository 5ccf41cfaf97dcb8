"""The exact law of Dᵢⱼ = (Yᵢ − Yⱼ)/2 for Gaussian populations.

Dᵢⱼ = u′v − tr(Sᵢ)/(2nᵢ) + tr(Sⱼ)/(2nⱼ), with u = mⱼ − mᵢ and v = x₀ − (mᵢ + mⱼ)/2. The pair
(u, v) is jointly normal, and the traces are independent of it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX
from hdviz.model.operators.mirror import fold, fold_matrix
from hdviz.model.operators.szego import LONGEST_STRETCH
from hdviz.model.setting import Setting, shared_basis
from hdviz.model.spectrum import SharedCorrelation
from hdviz.theory.quadratic import MOST_TERMS, QuadraticLaw

LISTED_REACH = 2**15
DENSE_REACH = 1024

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
    reach = LARGEST_MATRIX if basis.dense_basis else basis.largest_p or LISTED_REACH
    if setting.p > reach:
        return f"it needs all p eigenvalues, which takes too long past p = {reach:,}"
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
    return basis.dense_basis * 2e-10 * p**3, 2e-4 + 2e-5 * min(p, MOST_TERMS / 6) + 3e-6 * p


def exact_laws(
    settings: Sequence[Setting], pair: tuple[int, int] = (0, 1), corrected: bool = True
) -> QuadraticLaw:
    """Two laws for each setting: those of Dᵢⱼ and of Dⱼᵢ. An error is D > 0."""
    by_shape: dict[tuple[int, ...], list[tuple[int, Pair]]] = defaultdict(list)
    for index, setting in enumerate(settings):
        one = _pair(setting, pair)
        by_shape[one.difference.shape + one.counts.shape + one.matrices.shape].append((index, one))
    laws, order = [], []
    for group in by_shape.values():
        indices, members = zip(*group, strict=True)
        forward = Pair(*map(np.array, zip(*members, strict=True)))
        sizes, difference, spectra, counts, matrices = forward
        backward = Pair(sizes[:, ::-1], -difference, spectra[:, ::-1], counts, matrices[:, ::-1])
        for side, pairs in enumerate((forward, backward)):
            laws.append(_law(pairs, corrected).condensed())
            order += [2 * index + side for index in indices]
    return QuadraticLaw.stack(laws)[np.argsort(order)]


def reachable_laws(settings: Sequence[Setting]) -> Iterator[tuple[list[int], QuadraticLaw]]:
    """The positions of the settings that have an exact error, in groups, with their laws."""
    groups = defaultdict(list)  # laws of like width, so that little padding is inverted
    for index, setting in enumerate(settings):
        if len(setting.sizes) == 2 and why_no_exact(setting) is None:
            few = setting.compressible or SharedCorrelation.of(setting)
            groups[0 if few else min(setting.p // 24, 6)].append(index)
    for indices in groups.values():
        yield indices, exact_laws([settings[index] for index in indices])


def exact_errors(settings: Sequence[Setting]) -> Floats:
    """e(2|1) and e(1|2) for each setting; NaN where there is no exact error."""
    errors = np.full((len(settings), len(settings[0].sizes)), np.nan)
    for indices, laws in reachable_laws(settings):
        errors[indices] = laws.exceeds().reshape(-1, 2)
    return errors


def _pair(setting: Setting, pair: tuple[int, int]) -> Pair:
    sizes = np.array([setting.sizes[i] for i in pair], dtype=float)
    if shared := SharedCorrelation.of(setting):
        means, (values, counts) = setting.runs.means, shared.few_eigenvalues
        carriers, (difference,) = shared.along((means[pair[0]] - means[pair[1]])[None])
        spectra = shared.variances(np.concatenate([carriers, values]))[list(pair)]
        counts = np.concatenate([np.zeros_like(carriers), counts])
        return Pair(sizes, difference, spectra, counts, np.empty((2, 0, 0)))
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


def _law(pairs: Pair, corrected: bool) -> QuadraticLaw:
    n, counts = pairs.sizes[:, :, None], pairs.counts
    mean = -(pairs.difference**2).sum(axis=1) / 2
    if pairs.matrices.size:
        no_signal = np.zeros((len(mean), 1))
        terms = [*_diagonal_terms(no_signal, pairs.spectra[..., -1:], counts[:, -1:], n)]
        for difference, matrices in _mirror_halves(pairs.difference, pairs.matrices):
            terms.append(_dense_terms(difference, matrices, n[..., None]))
    else:
        difference = np.zeros_like(counts)
        difference[:, : pairs.difference.shape[1]] = pairs.difference
        terms = [*_diagonal_terms(difference, pairs.spectra, counts, n)]
    for side, sign in enumerate((-1, 1)):
        halves, dof = sign * pairs.spectra[:, side] / (2 * n[:, side]), n[:, side] - 1
        if corrected:
            terms.append((halves / dof, counts * dof, np.zeros_like(halves)))
        else:
            mean = mean - (halves * counts).sum(axis=1)
    return QuadraticLaw(mean, *(np.hstack(column) for column in zip(*terms, strict=True)))


def _covariances(matrices: Floats, n: Floats) -> tuple[Floats, Floats, Floats]:
    """Cov(u), Cov(u, v) and Cov(v), from Σᵢ and Σⱼ as matrices or as eigenvalues."""
    own, other = matrices[:, 0] / n[:, 0], matrices[:, 1] / n[:, 1]
    return own + other, (own - other) / 2, matrices[:, 0] + (own + other) / 4


def _diagonal_terms(delta: Floats, spectra: Floats, counts: Floats, n: Floats) -> Iterator[Terms]:
    """In one coordinate, uv is a difference of two squares of normal variables."""
    uu, uv, vv = _covariances(spectra, n)
    product = np.sqrt(uu * vv)
    for sign in (1, -1):
        share = np.maximum(product + sign * uv, 0) / 2
        spread = np.maximum(vv + uu / 4 - sign * product, 0)
        yield sign * share, counts, delta**2 * spread * share / np.maximum(product, 1e-300)


def _dense_terms(delta: Floats, matrices: Floats, n: Floats) -> Terms:
    uu, uv, vv = _covariances(matrices, n)
    size = delta.shape[1]
    for block in (uu, vv):  # lets Cholesky through a numerically singular Σ
        block += 1e-13 * np.trace(block, axis1=1, axis2=2)[:, None, None] * np.eye(size)
    root = np.linalg.cholesky(np.block([[uu, uv], [uv, vv]]))
    u, v = root[:, :size], root[:, size:]
    form = u.transpose(0, 2, 1) @ v
    weights, vectors = np.linalg.eigh((form + form.transpose(0, 2, 1)) / 2)
    linear = (delta[:, None] @ (u / 2 - v) @ vectors)[:, 0]
    return weights, np.ones_like(weights), linear**2


def _mirror_halves(delta: Floats, matrices: Floats) -> list[tuple[Floats, Floats]]:
    if delta.shape[1] < 32 or not np.allclose(matrices, matrices[..., ::-1, ::-1], 1e-10, 0):
        return [(delta, matrices)]
    return [(fold(delta, odd), fold_matrix(matrices, odd)) for odd in (False, True)]
