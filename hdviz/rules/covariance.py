"""Rules that measure distance in an estimated covariance: diagonal, ridge or full."""

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.rules.distance import corrected_scores
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, reciprocal, usable_spread, weighted_distances
from hdviz.rules.split import Split

USUAL_PENALTY = 1.0  # S and its spherical stand-in, tr(S)/p · I, then weigh the same


def diagonal_linear(split: Split, corrected: bool = False) -> Floats:
    return _diagonal_distances(split, split.pooled_variances, corrected)


def diagonal_quadratic(split: Split, corrected: bool = False) -> Floats:
    variances = usable_spread(split.variances, split.pooled_variances, split.total_variances)
    return _diagonal_distances(split, variances, corrected) + _log_volume(variances)[..., None, :]


def _diagonal_distances(split: Split, variances: Floats, corrected: bool) -> Floats:
    weights = reciprocal(variances)
    distances = weighted_distances(split.queries, split.means, weights)
    if not corrected:
        return distances
    traces = (weights * split.variances).sum(axis=-1)[..., None, :]
    return corrected_scores(distances, traces, split.sizes)


def _log_volume(variances: Floats) -> Floats:
    return np.log(np.where(variances > 0, variances, 1)).sum(axis=-1)


def noise_reduced(eigenvalues: Floats, df: int) -> Floats:
    """λ̃ⱼ = λ̂ⱼ − (tr S − Σₛ≤ⱼ λ̂ₛ)/(df − j), from all eigenvalues of S, largest first.

    It is 0 from j = df on, where no eigenvalue is left to measure the noise by.
    """
    remainder = eigenvalues.sum(axis=-1, keepdims=True) - eigenvalues.cumsum(axis=-1)
    left = df - np.arange(1, eigenvalues.shape[-1] + 1)
    return np.where(left > 0, np.maximum(eigenvalues - remainder / np.maximum(left, 1), 0), 0)


def ridge(split: Geometry) -> Floats:
    """Divide each pooled principal direction by max(λ̃ⱼ, ω), and all others by ω.

    ω = tr(S)/√(p·df) is the order of the sampling error left in λ̃ⱼ when there is no spike.
    """
    floor = split.pooled_trace / np.sqrt(split.p * max(split.pooled_df, 1))
    eigenvalues, queries, means, _ = split.principal
    spikes = np.maximum(noise_reduced(eigenvalues, split.pooled_df)[..., None, :], floor)
    discounted = weighted_distances(queries, means, reciprocal(floor) - reciprocal(spikes))
    return split.squared_distances * reciprocal(floor) - discounted


def fisher(split: Geometry) -> Floats:
    """(x − mᵢ)′S⁺(x − mᵢ), or the plain distance where no class varies at all."""
    if isinstance(split, Split) and split.p <= split.pooled_df:
        # An inverse ignores each feature's unit, but rounding would lose the smallest features.
        units = np.sqrt(reciprocal(split.pooled_variances))
        split = Split(split.train * units, split.classes, split.queries * units)
    eigenvalues, queries, means, _ = split.principal
    eigenvalues = eigenvalues[..., None, :]
    weights = reciprocal(np.where(eigenvalues > NEGLIGIBLE * split.pooled_trace, eigenvalues, 0))
    plain = split.squared_distances * reciprocal(split.total_trace)
    varies = weights.any(axis=-1, keepdims=True)
    return np.where(varies, weighted_distances(queries, means, weights), plain)


def regularised(split: Geometry, penalty: float = USUAL_PENALTY) -> Floats:
    """(x − mᵢ)′(S + λI)⁻¹(x − mᵢ), where λ is `penalty` times the mean variance tr(S)/p."""
    added = penalty * split.pooled_trace / split.p
    eigenvalues, queries, means, _ = split.principal
    eigenvalues = np.maximum(eigenvalues, 0)[..., None, :]
    discounted = weighted_distances(queries, means, eigenvalues * reciprocal(eigenvalues + added))
    return (split.squared_distances - discounted) * reciprocal(added)


def invertible(p: int, sizes: Integers | tuple[int, ...]) -> bool:
    """Whether every class has enough samples for Sᵢ to have an inverse."""
    return bool(p < min(sizes))


def quadratic(split: Split) -> Floats:
    """Rule (1.1): (x − mᵢ)′Sᵢ⁻¹(x − mᵢ) + log det Sᵢ."""
    if not invertible(split.p, split.sizes):
        raise InputError(
            f"The classical quadratic rule needs more training samples in every class than "
            f"features, but there are {split.p:,} features and a class of {split.sizes.min():,}. "
            "Select fewer features or choose another rule.",
            code="rule_undefined",
            argument="rule",
        )
    # In units of total variance, a direction in which a class is flat can be given variance 1.
    units = np.sqrt(reciprocal(split.total_variances))
    scores = []
    for index, size in enumerate(split.sizes):
        residuals = split.residuals[..., split.classes == index, :] * units
        variances, axes = np.linalg.eigh(residuals.swapaxes(-1, -2) @ residuals / (size - 1))
        variances = np.where(variances > NEGLIGIBLE, variances, 1)[..., None, :]
        offsets = ((split.queries - split.means[..., [index], :]) * units) @ axes
        scores.append((offsets**2 / variances).sum(axis=-1) + _log_volume(variances))
    return np.stack(scores, axis=-1) + _log_volume(split.total_variances)[..., None]
