"""Who is mistaken for whom, when the scores of all populations are taken as jointly normal."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from hdviz.arrays import Floats
from hdviz.model.setting import Setting
from hdviz.theory.moments import Moments, signal_covariances

POINTS = 256  # for each integral, which makes it right to about 10⁻³


def joint_confusion(setting: Setting, moments: Moments) -> Floats:
    """The estimated chance, indexed [i, j], that a point from population i is put in j."""
    return normal_confusion(setting.sizes, moments, signal_covariances(setting))


def normal_confusion(sizes: ArrayLike, moments: Moments, signals: Floats) -> Floats:
    """The same from δᵢⱼ′Σᵢδᵢₗ, indexed [i, j, l]. Leading axes of `sizes` stay in the result."""
    n = np.asarray(sizes, dtype=float)[..., None, :]
    k = n.shape[-1]
    # Up to a shared term, Yⱼ/2 is Δᵢⱼ/2 + δᵢⱼ′(x₀ − μᵢ) + noise that is uncorrelated across j.
    own_noise = (
        moments.cross_traces / n
        + np.diag(moments.cross_traces) / (2 * n * (n - 1))
        + moments.signal_variance.T / n
    )
    # The floor stands in for noise that rounding would lose beside a far larger signal.
    own_noise = np.maximum(own_noise, 1e-12 * moments.signal_variance + 1e-200)
    covariances = signals + own_noise[..., None] * np.eye(k)
    truth, winner = np.nonzero(1 - np.eye(k))
    # Each row of a contrast is the winner's score less one rival's; all must be negative.
    contrasts = np.array([np.eye(k)[j] - np.delete(np.eye(k), j, axis=0) for j in winner])
    spreads = contrasts @ covariances[..., truth, :, :] @ contrasts.transpose(0, 2, 1)
    limits = -(contrasts @ moments.separation[truth, :, None])[..., 0] / 2
    chances = all_below(
        np.broadcast_to(limits, spreads.shape[:-1]).reshape(-1, k - 1),
        spreads.reshape(-1, k - 1, k - 1),
    )
    confusion = np.zeros(own_noise.shape)
    confusion[..., truth, winner] = chances.reshape(spreads.shape[:-2])
    return confusion + np.eye(k) * np.maximum(1 - confusion.sum(axis=-1, keepdims=True), 0)


def all_below(limits: Floats, covariances: Floats, points: Floats | None = None) -> Floats:
    """P(X < limits) for a batch of centred normal vectors, by Genz's separation of variables.

    SciPy's version takes one vector a call, and its error is absolute, not relative. A caller that
    averages over the batch can give each a few `points` in the unit cube: (size, batch, count).
    """
    size = limits.shape[1]
    spread = np.sqrt(np.maximum(np.diagonal(covariances, 0, 1, 2), 1e-200))
    order = np.argsort(limits / spread, axis=1)  # the tightest limit first
    batch = np.arange(len(limits))[:, None]
    correlations = covariances / spread[:, :, None] / spread[:, None, :]
    correlations = correlations[batch[:, :, None], order[:, :, None], order[:, None, :]]
    root = _root(correlations)
    limits = (limits / spread)[batch, order]
    if points is None:
        steps = np.array([1 / POINTS, *np.sqrt([2, 3, 5, 7, 11, 13])])
        points = steps[:, None] * (np.arange(POINTS) + 0.5) % 1
    count = points.shape[-1]
    draws, chance = np.zeros((len(limits), size, count)), np.ones((len(limits), count))
    for d in range(size):
        below = ndtr(
            (limits[:, d, None] - np.einsum("bs,bsc->bc", root[:, d], draws)) / root[:, d, d, None]
        )
        chance *= below
        if d < size - 1:
            draws[:, d] = ndtri(np.clip(below * points[d], 1e-300, 1 - 1e-16))
    return chance.mean(axis=1)


def _root(correlations: Floats) -> Floats:
    """Cholesky's factor, for matrices that rounding may have left singular or just beyond."""
    root = np.zeros_like(correlations)
    for d in range(root.shape[1]):
        column = correlations[:, d:, d] - np.einsum("bes,bs->be", root[:, d:], root[:, d])
        root[:, d, d] = pivot = np.sqrt(np.maximum(column[:, 0], 1e-9))
        room = np.sqrt(np.maximum(1 - (root[:, d + 1 :] ** 2).sum(axis=2), 0))
        root[:, d + 1 :, d] = np.clip(column[:, 1:] / pivot[:, None], -room, room)
    return root
