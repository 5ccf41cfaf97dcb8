"""Whether the populations share their eigenvectors: (A-vii) and (A-xii)."""

import itertools

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import Operator
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.runs import Heading
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting, shared_basis
from hdviz.theory.limits import Limits
from hdviz.theory.orders import UNKNOWN, ZERO, Order, power_of

# A prime past two of the largest blocks, and a p at which the slowest supports have grown.
SMALL_P, LARGE_P = 211, 10**12
ROUNDING = 1e-11  # above what a product of two matrices leaves of an exact zero


def share_eigenvectors(scenario: Scenario) -> bool:
    """At a scenario's one p, or else at every large p."""
    setting = scenario.at(scenario.fixed_p or SMALL_P)
    if eigenvector_mismatch(setting):
        return False
    return not (setting.compressible and eigenvector_mismatch(scenario.at(LARGE_P)))


def eigenvector_mismatch(setting: Setting) -> float:
    """Zero when one H serves all populations, and otherwise how far the worst pair is from it.

    Under spherical noise any eigenbasis will do, so this is the size of the commutator of the two
    Σ, less their multiples of I. Under other noise H is the basis in which z is drawn, so it is
    the share of one H that lies off the nearest columns of the other.
    """
    worst = 0.0
    for pair in itertools.combinations(range(len(setting.sizes)), 2):
        operators = [setting.operators[i] for i in pair]
        free = [setting.spherical[i] for i in pair]
        if shared_basis(operators, free):
            continue
        first, second = operators[::-1] if free[0] else operators
        if all(free):
            mismatch = _commutator(first, second, setting.compressible)
        else:
            mismatch = _off_diagonal(first, second) if any(free) else _off_columns(first, second)
        worst = max(worst, mismatch)
    return worst if worst > ROUNDING else 0.0


def _commutator(first: Operator, second: Operator, on_runs: bool) -> float:
    def varying(operator: Operator) -> Floats:
        if on_runs and isinstance(operator, LowRank):
            return operator.excess
        matrix = operator.dense()
        return matrix - matrix.diagonal().min() * np.eye(len(matrix))

    a, b = varying(first), varying(second)
    size, product = np.linalg.norm(a) * np.linalg.norm(b), a @ b
    return float(np.linalg.norm(product - product.T) / size) if size else 0.0


def _off_columns(first: Operator, second: Operator) -> float:
    if isinstance(first, LowRank) and isinstance(second, LowRank):
        # Each H is I + E(Q − I)E′, where E holds the runs' unit indicators.
        unit, lengths = np.eye(first.core.p), first.runs.lengths
        change = second.core.project(first.core.rotate(unit)) - unit
        cosines = unit + change / np.sqrt(np.outer(lengths, lengths))
    else:
        cosines = second.project(first.rotate(np.eye(first.p)))
    return 1 - float(np.abs(cosines).max(axis=1).min())


def _off_diagonal(bound: Operator, free: Operator) -> float:
    """The share of the free Σ that the other population's H leaves off the diagonal."""
    if isinstance(bound, LowRank) and isinstance(free, LowRank):
        turned = bound.core.project(bound.core.project(free.excess).T)
        kept = turned.diagonal() / bound.runs.lengths**0.5
    else:
        turned = bound.project(bound.project(free.dense()).T)
        turned = turned - turned.diagonal().min() * np.eye(bound.p)
        kept = turned.diagonal()
    whole = float((turned**2).sum())
    return 1 - float(kept @ kept) / whole if whole else 0.0


def mismatch_order(limits: Limits) -> Order:
    """The order of `eigenvector_mismatch`. It is worked out only where every Σ is I plus spikes."""
    scenario = limits.scenario
    if share_eigenvectors(scenario):
        return ZERO
    setting = scenario.at(SMALL_P)
    if not setting.compressible or len(set(setting.spherical)) > 1:
        return UNKNOWN
    order = _commutator_order if all(setting.spherical) else _column_order
    worst = max(order(limits, i, j) for i, j in limits.pairs if i < j)
    return UNKNOWN if worst == ZERO else worst


def _commutator_order(limits: Limits, *pair: int) -> Order:
    """For two spikes it is cos · sin of their angle, times each one's share of its Σ."""
    setting, spikes = limits.scenario.at(LARGE_P), []
    for i in pair:
        profile, operator = (
            limits.scenario.populations[i].covariance.profile(),
            setting.operators[i],
        )
        assert isinstance(operator, LowRank)
        real = [
            (exponent, direction)
            for exponent, direction, value in zip(
                profile.exponents, profile.directions, operator.core.values, strict=False
            )
            if value != operator.floor
        ]
        largest = max((exponent for exponent, _ in real), default=0)
        spikes.append([(power_of(exponent - largest), direction) for exponent, direction in real])
    squares = (
        a.times(a, b, b, *limits.squared_angles(u, v))
        for (a, u), (b, v) in itertools.product(*spikes)
    )
    return Order(max(squares, default=ZERO).power / 2)


def _column_order(limits: Limits, *pair: int) -> Order:
    """1 − cos is of the order of sin². Where a Σ has no spike, its H keeps the axis."""
    profiles = [limits.scenario.populations[i].covariance.profile() for i in pair]
    columns = enumerate(itertools.zip_longest(*(profile.directions for profile in profiles)))
    sines = (
        limits.squared_angles(*(each or (Heading("axis", m),) for each in directions))[1]
        for m, directions in columns
    )
    return max(sines, default=ZERO)
