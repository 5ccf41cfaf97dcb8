"""A small Gaussian model whose samples have the inner products of one with any p.

It keeps a few real coordinates, which hold the means and the large eigenvalues. The others are
put in groups of equal variance, and a group costs the same to draw whatever its size.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.caching import cache_arrays
from hdviz.model.covariances.correlations import Level
from hdviz.model.operators.base import AXES, Eigensystem, Operator, trace_product
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.entries import eigensystem
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.operators.rescaled import Ramp, Rescaled
from hdviz.model.operators.summation import HEAD, summation_rule
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.runs import Coordinates
from hdviz.model.setting import Setting
from hdviz.simulation.populations import origin_among

GROUPED_PAST = 1024  # up to this p every coordinate is cheap enough to draw
# By degree: how far the groups' tr(ΣᵢΣⱼ…) may be off, as a share. Each moves an error by 0.02
# points at most. The traces themselves are then made exact.
TOLERANCES = {1: 2e-4, 2: 2e-3, 3: 2e-2, 4: 2e-1}
# A grouped eigenvalue is at most these shares of tr(Σ)/n and, squared, of tr(Σ²). Then neither the
# samples nor their inner products can single it out, and the series in its powers falls quickly.
SHARE_OF_TRACE, SHARE_OF_SQUARES = 0.25, 0.05
EDGE_EFFECT = 0.05  # the most by which an endless sequence's tr(ΣᵢΣⱼ) may differ from the true one
LAGS = 2**17  # of a fading correlation, from which its spectral density is found
NODES = 128  # frequencies, or positions, on a logarithmic scale


@dataclass(frozen=True, eq=False)
class StandIn:
    means: Floats  # [population, coordinate]
    operators: tuple[Operator, ...]  # on those coordinates
    floors: Floats  # [population, group]: the variance of each further coordinate, with mean zero
    counts: Floats  # [group]
    exact: bool = False  # whether it is the model itself, turned


class _Spectrum(NamedTuple):
    variances: Floats  # [population, node]
    counts: Floats  # [node]

    def moment(self, populations: Sequence[int]) -> float:
        return float(self.variances[list(populations)].prod(axis=0) @ self.counts)

    def is_fine_grained(self, samples: int) -> bool:
        largest = self.variances.max(axis=1, initial=0)
        return bool(
            np.all(largest > 0)
            and np.all(largest * samples <= SHARE_OF_TRACE * (self.variances @ self.counts))
            and np.all(largest**2 <= SHARE_OF_SQUARES * (self.variances**2 @ self.counts))
        )


_known: WeakKeyDictionary[Setting, dict[int, StandIn | None]] = WeakKeyDictionary()


def stand_in(setting: Setting, samples: int = 1) -> StandIn | None:
    """For rules that set so many samples against one another. None where there is no true one."""
    if not setting.gaussian:
        return None
    if setting.compressible and not isinstance(setting.runs, Coordinates):
        frame = setting.smallest_subspace()
        floors, counts = frame.floors[:, None], np.array([frame.bulk], dtype=float)
        return StandIn(frame.means, frame.operators, floors, counts, exact=True)
    if setting.p <= GROUPED_PAST:
        return None
    known = _known.setdefault(setting, {})
    if samples not in known:
        known[samples] = _along_axes(setting, samples) or _along_waves(setting, samples)
    return known[samples]


def _along_axes(setting: Setting, samples: int) -> StandIn | None:
    """Each Σ is diagonal but for a few directions. The largest variances stay real coordinates."""
    runs = setting.runs
    if isinstance(runs, Coordinates) or any(each.largest_p for each in setting.operators):
        positions, counts = np.arange(1.0, setting.p + 1), np.ones(setting.p)
    else:
        rules = [summation_rule(start + 1, stop + 1) for start, stop in runs.spans()]
        positions, counts = map(np.concatenate, zip(*rules, strict=True))
    run = np.searchsorted(runs.edges, positions - 0.5) - 1
    parts = [_diagonal_and_directions(each, positions, run) for each in setting.operators]
    if not all(parts):
        return None
    diagonals, loadings, weights = zip(*filter(None, parts), strict=True)
    variances, roots = np.array(diagonals), np.sqrt(counts)
    means = ((runs.means - origin_among(runs.means)) / np.sqrt(runs.lengths))[:, run] * roots
    loadings = tuple(each * roots for each in loadings)

    shares = variances / np.maximum(variances @ counts, 1e-300)[:, None]
    order = np.lexsort((-shares.max(axis=0), counts != 1))
    for size in (0, *(2**power for power in range(HEAD.bit_length()))):
        head, tail = order[:size], order[size:]
        if (rest := _Spectrum(variances[:, tail], counts[tail])).is_fine_grained(samples):
            break
    else:
        return None
    basis = _span(np.vstack([means, *loadings])[:, tail])

    def kept(vectors: Floats) -> Floats:
        return np.hstack([vectors[:, head], vectors[:, tail] @ basis.T])

    carried = np.array([basis * row @ basis.T for row in rest.variances])
    covariances = []
    for own, block, loading, weight in zip(variances, carried, loadings, weights, strict=True):
        covariance = np.diag(np.pad(own[head], (0, len(basis))))
        covariance[size:, size:] = block
        covariances.append(covariance + kept(loading).T * weight @ kept(loading))
    return _grouped(kept(means), tuple(map(_decomposed, covariances)), rest, carried, {})


def _diagonal_and_directions(
    operator: Operator, positions: Floats, run: Integers
) -> tuple[Floats, Floats, Floats] | None:
    """At these positions: d, V and w of Σ = diag(d) + V′·diag(w)·V, if it has that form."""
    none = np.empty((0, len(positions))), np.empty(0)
    if isinstance(operator, Diagonal):
        return operator.variance(positions), *none
    if isinstance(operator, LowRank):
        values, vectors = operator.core.values, operator.core.vectors
        if vectors is None:
            return values[run], *none
        spikes, floor = values != operator.floor, operator.floor
        directions = (vectors.T[spikes] / np.sqrt(operator.runs.lengths))[:, run]
        return np.full(len(run), floor), directions, values[spikes] - floor
    if isinstance(operator, Rescaled):
        level = getattr(operator.correlations, "correlation", None)
        if isinstance(level, Level):
            ramp = Ramp(operator.p, operator.spread, operator.scale)(positions)
            return (1 - level.rho) * ramp, np.sqrt(ramp)[None], np.array([level.rho])
    listed = operator.largest_p and operator.basis == AXES
    return (operator.eigenvalues(), *none) if listed else None


def _span(vectors: Floats) -> Floats:
    """Orthonormal rows, at least one. A short vector counts as much as a long one."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    _, sizes, rows = np.linalg.svd(vectors / np.maximum(lengths, 1e-300), full_matrices=False)
    return rows[: max(1, np.count_nonzero(sizes > 1e-12))]


def _decomposed(covariance: Floats) -> Eigensystem:
    if np.count_nonzero(covariance) == np.count_nonzero(covariance.diagonal()):
        return Eigensystem(covariance.diagonal())
    return Eigensystem(*eigensystem(covariance))


def _along_waves(setting: Setting, samples: int) -> StandIn | None:
    """Correlations that fade have waves for eigenvectors, after Szegő. The runs stay real.

    An eigenvalue is then the variance at a position times the spectral density at a frequency.
    """
    runs, operators = setting.runs, setting.operators
    kinds = LowRank | Diagonal | Toeplitz | Blocks | Rescaled
    if isinstance(runs, Coordinates) or not all(isinstance(each, kinds) for each in operators):
        return None
    # Spikes lie within the runs, and would swamp the sums over all that is outside them.
    smooth = [LowRank(runs, o.floor, (), ()) if isinstance(o, LowRank) else o for o in operators]
    uneven = any(isinstance(each, Diagonal | Rescaled) for each in operators)
    places = _edges(setting.p) if uneven else np.array([0, setting.p])
    cuts = [round(LAGS / o.size) for o in map(_correlations, operators) if isinstance(o, Blocks)]
    waves = np.union1d(_edges(LAGS), cuts).astype(int)
    spectrum = _Spectrum(
        np.array([np.outer(_variances(o, places), _density(o, waves)).ravel() for o in smooth]),
        np.outer(np.diff(places), np.diff(waves) / LAGS).ravel(),
    )
    if not spectrum.is_fine_grained(samples):
        return None
    known: dict[tuple[int, ...], float] = {(i,): each.trace() for i, each in enumerate(smooth)}
    for i, j in itertools.combinations_with_replacement(range(len(smooth)), 2):
        known[i, j] = trace_product(smooth[i], smooth[j])
        if abs(spectrum.moment((i, j)) / known[i, j] - 1) > EDGE_EFFECT:
            return None
    kept = [o.core if isinstance(o, LowRank) else _decomposed(o.form(runs)) for o in operators]
    carried = np.array([each.form(runs) for each in smooth])
    return _grouped(runs.means, tuple(kept), spectrum, carried, known)


def _edges(length: int) -> Integers:
    """Of whole intervals that are short at both ends, where a spectrum has its peaks."""
    near = np.geomspace(1, length, NODES // 2).astype(int)
    return np.unique([*near, *(length - near), *np.linspace(0, length, NODES // 4).astype(int)])


def _correlations(operator: Operator) -> Operator:
    return operator.correlations if isinstance(operator, Rescaled) else operator


def _variances(operator: Operator, edges: Integers) -> Floats:
    middles = (edges[:-1] + edges[1:] + 1) / 2
    if isinstance(operator, Diagonal):
        return operator.variance(middles)
    spread = operator.spread if isinstance(operator, Rescaled) else 0
    return Ramp(operator.p, spread, operator.trace() / operator.p)(middles)


def _density(operator: Operator, edges: Integers) -> Floats:
    """The correlations' eigenvalues, averaged over bands of LAGS frequencies from 0 to π."""
    shape = _correlations(operator)
    if isinstance(shape, Blocks):
        return 1 - shape.rho + shape.rho * shape.size * (edges[:-1] < round(LAGS / shape.size))
    if not isinstance(shape, Toeplitz):
        return np.ones(len(edges) - 1)
    (density,) = _spectral_density(replace(shape.unit, p=LAGS))
    return np.add.reduceat(density, edges[:-1]) / np.diff(edges)


@cache_arrays(megabytes=8)
def _spectral_density(operator: Toeplitz) -> tuple[Floats]:
    from scipy import fft

    return (np.maximum(fft.dct(operator.row(LAGS), type=3), 0),)


def _grouped(
    means: Floats,
    operators: tuple[Operator, ...],
    spectrum: _Spectrum,
    carried: Floats,
    known: dict[tuple[int, ...], float],
) -> StandIn | None:
    """Whole counts of a few of the spectrum's nodes, which keep its sums of products.

    `carried` [population, d, d] is the part of it that the real coordinates already have.
    `known` holds sums that are known better than the spectrum gives them.
    """
    from scipy.optimize import nnls

    everyone = range(len(means))
    terms = [t for m in TOLERANCES for t in itertools.combinations_with_replacement(everyone, m)]
    taken = _Spectrum(np.einsum("kii->ki", carried), np.ones(carried.shape[1]))
    whole = np.array([known.get(term) or spectrum.moment(term) for term in terms])
    wanted = whole - [np.vdot(*carried[list(t)]) if len(t) == 2 else taken.moment(t) for t in terms]
    allowed = np.maximum(whole, 1e-300) * [TOLERANCES[len(term)] for term in terms]

    ranks = _edges(len(spectrum.counts))[:-1]
    nodes = spectrum.variances[:, np.unique(np.argsort(spectrum.variances)[:, ranks])]
    sums = np.array([nodes[list(term)].prod(axis=0) for term in terms]) / allowed[:, None]
    lengths = np.maximum(np.linalg.norm(sums, axis=0), 1e-300)
    counts, free = np.zeros(len(lengths)), np.arange(len(lengths))
    while len(free):  # round the smallest count, and let the others make up for it
        missing = wanted / allowed - sums @ counts
        fitted = nnls(sums[:, free] / lengths[free], missing, maxiter=10**4)[0] / lengths[free]
        free, fitted = free[fitted > 0], fitted[fitted > 0]
        if len(free):
            counts[free[fitted.argmin()]] = round(fitted.min())
            free = np.delete(free, fitted.argmin())
    floors, counts = nodes[:, counts > 0], counts[counts > 0]
    floors = floors * (wanted[everyone] / np.maximum(floors @ counts, 1e-300))[:, None]
    found = np.array([_Spectrum(floors, counts).moment(term) for term in terms])
    fits = np.all(abs(found - wanted) <= allowed)
    return StandIn(means, operators, floors, counts) if fits else None
