"""The paper's rule in a whitened metric, for many Gram matrices and training sets at once."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from hdviz.arrays import Floats
from hdviz.rules.geometry import reciprocal

# Gram matrices arrive in single precision, so a ridge far below their entries would be noise.
_LEAST_TRACE = 1e-3


class Linear(NamedTuple):
    """The score of x for class i is offsetsᵢ + Σⱼ dualsⱼᵢ·x′xⱼ, over the Gram matrix's points."""

    duals: Floats  # (..., N, k)
    offsets: Floats  # (..., 1, k)


class TrainingSets(NamedTuple):
    """Training sets, one for each leading index, among the N points of a Gram matrix."""

    members: Floats  # (f, k, N), 1 where a point is a training sample of the class
    averages: Floats  # (f, k, N), the combinations of the points that are the class means
    sizes: Floats  # (f, k), the number of samples behind each mean


def whitened(grams: Floats, training: TrainingSets, ridges: Floats) -> Linear:
    """Rule (3.1) in the metric M = (W + λI)⁻¹, less x′Mx, which all classes share.

    `grams` is (..., f, N, N), and the result has a further axis after f, for the ridges. W is the
    within-class scatter and λ = ridge·tr(S). M shrinks the residuals that it was fitted to, so the
    bias tr(MΣᵢ) is estimated from left-out residuals, by Sherman and Morrison's formula.
    """
    members, averages, sizes = training
    counts, inside = members.sum(axis=-1, keepdims=True), members.sum(axis=-2)[..., None]
    own, shares = members.swapaxes(-1, -2), members / counts

    def residuals(rows: Floats) -> Floats:
        return inside * rows - own @ (shares @ rows)

    scatter = residuals(residuals(grams).swapaxes(-1, -2))
    df = np.maximum(inside.sum(axis=(-1, -2)) - sizes.shape[-1], 1)
    typical = (np.einsum("...ii->...i", grams) * inside[..., 0]).sum(axis=-1) / df
    trace = np.maximum(np.einsum("...ii", scatter) / df, _LEAST_TRACE * typical)
    floors = np.where(trace > 0, trace, 1)[..., None] * ridges
    roots = _inverse_roots(scatter, floors)

    means = averages.swapaxes(-1, -2)
    products = grams @ means
    solved = roots.swapaxes(-1, -2) @ (roots @ residuals(products)[..., None, :, :])
    floors = floors[..., None, None]
    duals = (means[:, None] - solved) / floors  # M·mᵢ: `solved` already sums to 0 in each class
    lengths = (duals * products[..., None, :, :]).sum(axis=-2, keepdims=True)

    leverage = 1 - floors * np.einsum("...ji,...ji->...i", roots, roots)[..., None, :]  # r′Mr
    stretch = (own @ (counts * reciprocal(counts - 1))).swapaxes(-1, -2)[:, None]
    spread = stretch * leverage / np.maximum(1 - stretch * leverage, 1e-9)
    traces = class_traces(spread @ own[:, None], counts.swapaxes(-1, -2)[:, None])
    return Linear(-2 * duals, lengths - traces / sizes[:, None, None])


def class_traces(sums: Floats, counts: Floats) -> Floats:
    """The mean of each class's terms. A class of one sample has none, and takes the others'."""
    several = counts > 1
    shared = sums.sum(axis=-1, keepdims=True) * reciprocal(
        (counts * several).sum(-1, keepdims=True)
    )
    return np.where(several, sums / counts, shared)


def _inverse_roots(scatter: Floats, floors: Floats) -> Floats:
    """T with T′T = (scatter + floor·I)⁻¹, for each floor: a third of the work of an inverse."""
    n = scatter.shape[-1]
    systems = np.repeat(scatter[..., None, :, :], floors.shape[-1], axis=-3)
    np.einsum("...ii->...i", systems)[:] += floors[..., None]
    for system in systems.reshape(-1, n, n):
        # LAPACK reads a matrix by columns, so it works on the transpose, in place.
        factor, failed = dpotrf(system.T, overwrite_a=True)
        system.T[:] = 0 if failed else dtrtri(factor, overwrite_c=True)[0]
    return systems
