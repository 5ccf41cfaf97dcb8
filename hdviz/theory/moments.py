"""The mean and variance of the rule's statistic, and the normal errors that follow from them."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from hdviz.arrays import Floats
from hdviz.model.operators.base import trace_product
from hdviz.model.setting import Setting


def spread_of(kappa: ArrayLike) -> Floats:
    """√κ, the standard deviation of w. Never quite zero, so that it can divide."""
    return np.maximum(np.sqrt(kappa), 1e-150)


def z_score(separation: ArrayLike, kappa: ArrayLike, margin: ArrayLike = 0.0) -> Floats:
    """How many standard deviations lie between the mean of w and the threshold.

    The paper's threshold is Δ/2 from that mean. A positive `margin` moves it further away.
    """
    return np.add(np.divide(separation, 2), margin) / spread_of(kappa)


def normal_error(separation: ArrayLike, kappa: ArrayLike, margin: ArrayLike = 0.0) -> Floats:
    """Formula (2.3), Φ(−Δ/(2√κ)), with the threshold moved by `margin` as in `z_score`."""
    return ndtr(-z_score(separation, kappa, margin))


@dataclass(frozen=True)
class Moments:
    """All that κ needs of the populations. Each field is (..., k, k), indexed [i, j]."""

    separation: Floats  # Δᵢⱼ = ‖δᵢⱼ‖²
    cross_traces: Floats  # tr(ΣᵢΣⱼ)
    signal_variance: Floats  # δᵢⱼ′Σᵢδᵢⱼ

    def kappa_terms(self, sizes: ArrayLike) -> dict[str, Floats]:
        """The summands of κᵢⱼ, named by what varies. Only "new point" survives large samples."""
        n = np.asarray(sizes, dtype=float)
        own, other = n[..., :, None], n[..., None, :]
        squares = np.diagonal(self.cross_traces, axis1=-2, axis2=-1)
        correction = squares / (2 * n * (n - 1))
        return {
            "centroids": squares[..., :, None] / own + self.cross_traces / other,
            "correction": correction[..., :, None] + correction[..., None, :],
            "centroid along signal": np.swapaxes(self.signal_variance, -1, -2) / other,
            "new point": self.signal_variance,
        }

    def kappa(self, sizes: ArrayLike) -> Floats:
        """κᵢⱼ = Var(Yᵢ − Yⱼ)/4 for a point from population i (Sections 2 and 3)."""
        return sum(self.kappa_terms(sizes).values(), np.zeros(()))

    def normal_errors(self, sizes: ArrayLike) -> Floats:
        """(2.3) for two populations, and the unclipped bound (3.2) for more."""
        others = 1 - np.eye(self.separation.shape[-1])
        return (normal_error(self.separation, self.kappa(sizes)) * others).sum(axis=-1)


def signal_covariances(setting: Setting) -> Floats:
    """δᵢⱼ′Σᵢδᵢₗ, indexed [i, j, l]."""
    means = setting.runs.means
    populations = zip(setting.operators, means, strict=True)
    return np.array([each.between(setting.runs, mean - means) for each, mean in populations])


def moments_of(setting: Setting) -> Moments:
    means, operators = setting.runs.means, setting.operators
    cross_traces = np.empty((len(means), len(means)))
    for i, j in itertools.combinations_with_replacement(range(len(means)), 2):
        cross_traces[i, j] = cross_traces[j, i] = trace_product(operators[i], operators[j])
    return Moments(
        separation=((means[:, None] - means[None, :]) ** 2).sum(axis=-1),
        cross_traces=cross_traces,
        signal_variance=np.maximum(np.diagonal(signal_covariances(setting), 0, 1, 2), 0),
    )
