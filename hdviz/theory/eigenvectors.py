"""Whether the populations share their eigenvectors: (A-vii) and (A-xii)."""

import itertools

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting, shared_basis

# A prime past two of the largest blocks, and a p at which the slowest supports have grown.
PROBES = (211, 10**12)
ROUNDING = 1e-11


def share_eigenvectors(scenario: Scenario) -> bool:
    settings = [scenario.at(p) for p in PROBES]
    return all(
        eigenvector_mismatch(setting) == 0
        for setting in settings
        if setting.compressible or setting.p == PROBES[0]
    )


def eigenvector_mismatch(setting: Setting) -> float:
    """Zero when one H serves all populations, and otherwise how far the worst pair is from it.

    Under spherical noise any eigenbasis will do, so this is the size of the commutator of the two
    Σ, less their multiples of I. Under other noise H is the basis in which z is drawn, so it is
    the share of one H that lies off the nearest columns of the other.
    """
    frame, spherical = setting.smallest_subspace(), setting.noise.spherical
    worst = 0.0
    for pair in itertools.combinations(range(len(frame.operators)), 2):
        two = frame.select(pair)
        if shared_basis(two.operators, spherical):
            continue
        first, second = two.operators
        if spherical:
            worst = max(worst, _commutator(first.dense(), second.dense()))
        else:
            cosines = second.project(first.rotate(np.eye(first.p)))
            worst = max(worst, 1 - float(np.abs(cosines).max(axis=1).min()))
    return worst if worst > ROUNDING else 0.0


def _commutator(first: Floats, second: Floats) -> float:
    a, b = (m - np.diag(m).min() * np.eye(len(m)) for m in (first, second))
    size, product = np.linalg.norm(a) * np.linalg.norm(b), a @ b
    return float(np.linalg.norm(product - product.T) / size) if size else 0.0
