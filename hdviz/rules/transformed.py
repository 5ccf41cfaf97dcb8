"""The paper's rule with the strong spikes projected out, after Aoshima and Yata (2019)."""

from typing import NamedTuple

import numpy as np

from hdviz.arrays import Flags, Floats
from hdviz.rules.distance import corrected_scores
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, reciprocal, weighted_distances
from hdviz.rules.spherical import corrected

MOST_SPIKES = 20  # bounds the work; part of the rule's definition, so saved models rely on it
# A spike is this many times a typical eigenvalue of the rest. Without it, at small p ordinary
# directions are removed: with AR(1) at p = 10 the error rose from 17% to 36%.
PROMINENCE = 4


class _Remainder(NamedTuple):
    """For each sample and each j, once the first j directions are gone: (..., n, j)."""

    lengths: Floats  # the squared length of what is left of its residual
    leverage: Floats  # its share in finding those directions

    @classmethod
    def of(cls, split: Geometry, most: int) -> "_Remainder":
        squares = split.principal.residuals**2
        lengths = squares[..., ::-1].cumsum(axis=-1)[..., ::-1][..., 1 : most + 1]
        shares = squares[..., :most] * reciprocal(squares[..., :most].sum(axis=-2, keepdims=True))
        return cls(lengths, _stretch(split) * shares.cumsum(axis=-1))

    def noise(self, split: Geometry) -> Floats:
        """What a sample's own noise adds to the scatter along a direction that it helped find."""
        return _stretch(split) * self.lengths / np.maximum(1 - self.leverage, 1e-6)


def _stretch(split: Geometry) -> Floats:
    """nᵢ/(nᵢ − 1) for each sample: from its class's mean to the mean of the others."""
    return (split.sizes / np.maximum(split.sizes - 1, 1))[split.classes, None]


def transformed(split: Geometry) -> Floats:
    """Rule (3.1), less its own terms along each strong spike of the pooled covariance."""
    eigenvalues, queries, means, residuals = split.principal
    most = min(MOST_SPIKES, split.pooled_df // 2, split.pooled_df - 3, eigenvalues.shape[-1] - 1)
    if most < 1:
        return corrected(split)
    remainder = _Remainder.of(split, most)
    strong = _strong_spikes(split, remainder)[..., None, :]
    last = np.maximum(strong.sum(axis=-1, keepdims=True) - 1, 0)
    noise = np.take_along_axis(remainder.noise(split), last, axis=-1)

    squares = residuals[..., :most] ** 2
    scatter = squares.sum(axis=-2, keepdims=True)
    without_own = np.maximum(1 - noise * reciprocal(scatter), 0)
    # λ̂/λ̃: noise tilts a sample direction, so a score on it falls short by the root of this.
    gains = strong * scatter * reciprocal((squares * without_own).sum(axis=-2, keepdims=True))
    spread = split.members @ (squares * without_own**2 * gains).sum(axis=-1, keepdims=True)
    along = weighted_distances(queries[..., :most], means[..., :most], gains)
    traces = split.unbiased(spread).swapaxes(-1, -2)
    return corrected(split) - corrected_scores(along, traces, split.sizes)


def _strong_spikes(split: Geometry, remainder: _Remainder) -> Flags:
    """All directions up to the last j with λ̃ⱼ² > j·√(log n / n)·Σₛ>ⱼ λₛ², as (..., j)."""
    n, most = remainder.lengths.shape[-2:]
    # As shares of the whole, so that their squares neither overflow nor vanish.
    unit = reciprocal(split.total_trace * n)
    lengths, noise = remainder.lengths * unit, remainder.noise(split) * unit
    squares = split.principal.residuals**2 * unit
    scatter, j = squares.sum(axis=-2), np.arange(1, most + 1)
    own = (squares[..., :most] * noise).sum(axis=-2) * reciprocal(scatter[..., :most])
    spikes, left = (scatter[..., :most] - own) / split.pooled_df, split.pooled_df - j
    # A direction that rests on one sample may be just that sample's noise.
    spikes *= np.maximum(1 - remainder.leverage.max(axis=-2), 0)

    rest = lengths.sum(axis=-2) / left
    rest_squared = (scatter[..., ::-1] ** 2).cumsum(axis=-1)[..., ::-1][..., 1 : most + 1]
    rest_squared = (rest_squared - (lengths * noise).sum(axis=-2)) / ((left - 1) * (left + 2))
    rest_squared = np.maximum(rest_squared, rest**2 / (split.p - j).clip(1))
    passes = (
        (spikes**2 > j * np.sqrt(np.log(n) / n) * rest_squared)
        & (spikes * rest > PROMINENCE * rest_squared)
        & (rest > NEGLIGIBLE / n)
    )
    return np.logical_or.accumulate(passes[..., ::-1], axis=-1)[..., ::-1]
