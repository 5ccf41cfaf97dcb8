"""The ratios in the assumptions as numbers at one p, for the worst pair of populations."""

import itertools

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.setting import Frame, Setting
from hdviz.theory.eigenvectors import eigenvector_mismatch
from hdviz.theory.moments import moments_of

# Past these, a ratio that needs eigenvectors or whole matrices is not computed.
DENSE_REACH = 256
FAST_BASIS_REACH = 2**16


def ratios_at(setting: Setting) -> dict[str, float]:
    """By the key of each condition. A ratio that is too costly here is left out."""
    moments = moments_of(setting)
    others = ~np.eye(len(setting.sizes), dtype=bool)
    kappa, traces = moments.kappa(setting.sizes), moments.cross_traces
    sizes = np.array(setting.sizes, dtype=float)[:, None]

    def worst(top: Floats, bottom: Floats) -> float:
        top, bottom = np.broadcast_to(top, others.shape)[others], bottom[others]
        with np.errstate(over="ignore"):
            return float((top / bottom).max()) if bottom.all() else np.inf

    ratios = {
        "imbalance": float(traces.max() / traces.min()),
        "dependence": setting.noise.dependence(),
        "noise along signal": worst(moments.signal_variance, moments.separation**2),
        "estimation noise": worst(traces.max() / sizes, moments.separation**2),
        "signal share": worst(moments.signal_variance, kappa),
    }
    small = setting.compressible or setting.p <= DENSE_REACH
    fast = setting.p <= FAST_BASIS_REACH and not any(o.dense_basis for o in setting.operators)
    if small or fast:
        frame = setting.smallest_frame()
        lengths = setting.runs.lengths if setting.compressible else np.ones(setting.p)
        ratios["signal concentration"] = worst(_fourth_powers(frame, lengths), kappa**2)
        if small or frame.shared_basis():
            ratios["spikiness"] = float((_squared_cross_traces(frame) / traces**2).max())
    if small:
        ratios["eigenvector mismatch"] = eigenvector_mismatch(setting)
    return ratios


def _fourth_powers(frame: Frame, lengths: Floats) -> Floats:
    """Σₗ λᵢₗ²(δᵢⱼ′hᵢₗ)⁴. A run's coefficient is shared equally among its coordinates."""
    rows = []
    for operator, mean in zip(frame.operators, frame.means, strict=True):
        values, projections = operator.decompose(mean - frame.means)
        rows.append(((values * projections**2) ** 2 / lengths).sum(axis=1))
    return np.array(rows)


def _squared_cross_traces(frame: Frame) -> Floats:
    """tr(Σᵢ²Σⱼ²)."""
    bulk = frame.bulk * np.outer(frame.floors, frame.floors) ** 2
    if basis := frame.shared_basis():
        squares = frame.diagonalised(basis)[1] ** 2
        return bulk + squares @ squares.T
    matrices = [operator.dense() for operator in frame.operators]
    for i, j in itertools.combinations_with_replacement(range(len(matrices)), 2):
        bulk[i, j] = bulk[j, i] = bulk[i, j] + ((matrices[i] @ matrices[j]) ** 2).sum()
    return bulk
