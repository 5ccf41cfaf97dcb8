"""The ratios in the assumptions as numbers, for the worst pair of populations."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from types import EllipsisType
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Flags, Floats
from hdviz.caching import cached_property
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting, Subspace
from hdviz.model.spectrum import SharedCorrelation, SharedFading
from hdviz.theory.eigenvectors import eigenvector_mismatch, share_eigenvectors
from hdviz.theory.limits import Limits
from hdviz.theory.moments import moments_of
from hdviz.theory.orders import Order

# Past these, a quantity that needs eigenvectors or whole matrices is not computed.
DENSE_RATIO_REACH = 256
FAST_BASIS_REACH = 4096


class Ratio(NamedTuple):
    condition: str
    p: int
    ratio: float
    asymptotic: bool


class _Costly:
    """A numerator that is computed while it can be, and then carried on at its order in p."""

    def __init__(self, scenario: Scenario, order: Callable[[Limits, int, int], Order]) -> None:
        self._scenario, self._order = scenario, order
        self._last: tuple[int, Floats] | None = None

    @cached_property
    def _orders(self) -> list[list[Order]]:
        limits = Limits(self._scenario)
        return [[self._order(limits, i, j) for j in limits.populations] for i in limits.populations]

    def at(self, p: int, computed: Floats | None) -> Floats:
        if computed is not None:
            self._last = p, computed
            return computed
        assert self._last, "the first p is small enough to compute"
        start, values = self._last
        growth = [
            [order.growth(start, p) if math.isfinite(order.power) else 0 for order in row]
            for row in self._orders
        ]
        return values * growth


def ratios(scenario: Scenario, dims: Sequence[int]) -> Iterator[Ratio]:
    """For each condition and each of the increasing `dims`.

    The mismatch of eigenvectors has no rows where it is neither computed nor known to be zero.
    """
    others = ~np.eye(scenario.k, dtype=bool)
    squared_traces = _Costly(scenario, lambda limits, i, j: limits.cross_trace(i, j, 2))
    fourth_powers = _Costly(scenario, Limits.fourth_powers)
    shared = functools.cache(lambda: share_eigenvectors(scenario))

    def worst(top: Floats, bottom: Floats, among: Flags | EllipsisType = others) -> float:
        top, bottom = (array[among] for array in np.broadcast_arrays(top, bottom))
        with np.errstate(over="ignore"):
            return float((top / bottom).max()) if bottom.all() else math.inf

    if dims[0] > DENSE_RATIO_REACH and not scenario.fixed_p:  # something to carry on from
        squares, fourths = _costly_parts(scenario.at(DENSE_RATIO_REACH), small=True)
        squared_traces.at(DENSE_RATIO_REACH, squares)
        fourth_powers.at(DENSE_RATIO_REACH, fourths)
    for p in dims:
        setting = scenario.at(p)
        small = bool(setting.compressible or scenario.fixed_p or p <= DENSE_RATIO_REACH)
        moments, (squares, fourths) = moments_of(setting), _costly_parts(setting, small)
        kappa, traces = moments.kappa(setting.sizes), moments.cross_traces
        sizes = np.array(setting.sizes, dtype=float)[:, None]
        for condition, value, carried in [
            ("spikiness", worst(squared_traces.at(p, squares), traces**2, ...), squares is None),
            ("imbalance", worst(traces.max(), traces, ...), False),
            ("dependence", max(noise.dependence() for noise in setting.noises), False),
            ("noise along signal", worst(moments.signal_variance, moments.separation**2), False),
            ("estimation noise", worst(traces.max() / sizes, moments.separation**2), False),
            ("signal share", worst(moments.signal_variance, kappa), False),
            (
                "signal concentration",
                worst(fourth_powers.at(p, fourths), kappa**2),
                fourths is None,
            ),
        ]:
            yield Ratio(condition, p, value, carried)
        if small or shared():
            mismatch = eigenvector_mismatch(setting) if small else 0.0
            yield Ratio("eigenvector mismatch", p, mismatch, False)


def _costly_parts(setting: Setting, small: bool) -> tuple[Floats | None, Floats | None]:
    """tr(Σᵢ²Σⱼ²) and the numerator of (A-vi), each if it is within reach."""
    fast = setting.p <= FAST_BASIS_REACH and not any(o.dense_basis for o in setting.operators)
    if not (small or fast):
        shared = SharedCorrelation.of(setting)
        if not (isinstance(shared, SharedFading) and shared.in_reach):
            return None, None
        values, counts = shared.few_eigenvalues
        squares = shared.variances(values) ** 2
        return squares * counts @ squares.T, None
    frame = setting.smallest_subspace()
    lengths = setting.runs.lengths if setting.compressible else np.ones(setting.p)
    return (
        _squared_cross_traces(frame) if small or frame.shared_basis() else None,
        _fourth_powers(frame, lengths),
    )


def _fourth_powers(frame: Subspace, lengths: Floats) -> Floats:
    """Σₗ λᵢₗ²(δᵢⱼ′hᵢₗ)⁴. A run's coefficient is shared equally among its coordinates."""
    rows = []
    for operator, mean in zip(frame.operators, frame.means, strict=True):
        values, projections = operator.decompose(mean - frame.means)
        rows.append(((values * projections**2) ** 2 / lengths).sum(axis=1))
    return np.array(rows)


def _squared_cross_traces(frame: Subspace) -> Floats:
    """tr(Σᵢ²Σⱼ²)."""
    bulk = frame.bulk * np.outer(frame.floors, frame.floors) ** 2
    if basis := frame.shared_basis():
        squares = frame.diagonalised(basis)[1] ** 2
        return bulk + squares @ squares.T
    matrices = [operator.dense() for operator in frame.operators]
    for i, j in itertools.combinations_with_replacement(range(len(matrices)), 2):
        bulk[i, j] = bulk[j, i] = bulk[i, j] + ((matrices[i] @ matrices[j]) ** 2).sum()
    return bulk
