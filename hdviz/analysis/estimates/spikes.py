"""Whether a study is strongly spiked: whether λ₁² is a fair share of tr(Σ²), against (A-i).

With few samples, pure noise shows a large share too. So the observed share is compared with what
simulated studies of the same size show under a weak spike and under a strong one.
"""

from dataclasses import dataclass

import numpy as np

from hdviz.analysis.estimates.quantities import EstimationSet
from hdviz.analysis.folds import thinned
from hdviz.arrays import Floats, Integers
from hdviz.model.variates import standard_normals
from hdviz.rules.covariance import noise_reduced
from hdviz.rules.geometry import Geometry, inner, reciprocal

STRONG, NOT_STRONG, UNKNOWN = "strongly spiked", "not strongly spiked", "too few to tell"
WEAK_SHARE, STRONG_SHARE = 0.1, 0.5  # of tr(Σ²): what the verdicts mean by weak and strong
LEVEL = 0.05
_FEWEST_DF, _FEWEST_FEATURES = 6, 30  # with fewer, every table has a large first share
# Smaller simulated studies are noisier than the real one, which errs towards caution.
_SIMULATED_SAMPLES, _SIMULATED_FEATURES, _SIMULATIONS = 60, 300, 200


@dataclass(frozen=True)
class SpikeVerdict:
    verdict: str  # STRONG, NOT_STRONG or UNKNOWN
    share: float  # the estimate of λ₁²/tr(Σ²); NaN if there is none
    sentence: str


def judge_spikes(study: EstimationSet, seed: int = 0) -> SpikeVerdict:
    geometry = study.geometry
    n, df, p = len(study.classes), geometry.pooled_df, geometry.p
    if p < _FEWEST_FEATURES or df < _FEWEST_DF or not geometry.principal.eigenvalues.any():
        return SpikeVerdict(
            UNKNOWN,
            np.nan,
            f"{n:,} samples of {p:,} features are too few to tell whether the data are strongly "
            f"spiked: that takes {_FEWEST_DF + len(study.labels)} samples and {_FEWEST_FEATURES} "
            "features that vary within the classes.",
        )
    share, dimension = (float(value) for value in _top_share(geometry.residual_gram, df))
    weak, strong = _simulated_shares(study.classes, min(dimension, p), seed)
    if share > np.quantile(weak, 1 - LEVEL):
        return SpikeVerdict(
            STRONG,
            share,
            f"The data are strongly spiked: one direction makes up about {share:.0%} of tr(Σ²). "
            "Assumption (A-i) fails, so the predicted error is only a rough guide, and a rule "
            "that discounts such directions may do better than the paper's.",
        )
    if share < np.quantile(strong, LEVEL):
        return SpikeVerdict(
            NOT_STRONG,
            share,
            "The data are not strongly spiked: no single direction dominates the variation "
            "within the classes, which is in line with assumption (A-i).",
        )
    return SpikeVerdict(
        UNKNOWN,
        share,
        f"{n:,} samples are too few to tell whether the data are strongly spiked: at this size, "
        "a weak spike and a strong one could both look like this.",
    )


def _top_share(residual_gram: Floats, df: int) -> tuple[Floats, Floats]:
    """Estimates of λ₁²/tr(Σ²) and of the effective dimension tr(Σ)²/tr(Σ²).

    Residuals are scaled to unit length first, so that one outlying sample is not a spike.
    """
    units = np.sqrt(reciprocal(np.einsum("...ii->...i", residual_gram)))
    directions = residual_gram * units[..., None] * units[..., None, :]
    eigenvalues = np.linalg.eigvalsh(directions)[..., ::-1] / df
    trace = eigenvalues.sum(axis=-1)
    squared = ((eigenvalues**2).sum(axis=-1) - trace**2 / df) * df**2 / ((df - 1) * (df + 2))
    top = noise_reduced(eigenvalues, df)[..., 0]
    return np.minimum(top**2 * reciprocal(squared), 1), trace**2 * reciprocal(squared)


def _simulated_shares(classes: Integers, dimension: float, seed: int) -> list[Floats]:
    """Estimated shares in Gaussian studies with a weak spike, and in ones with a strong spike."""
    rng = np.random.default_rng(seed)
    classes = classes[classes < _SIMULATED_SAMPLES // 2]
    p = int(np.clip(dimension, _FEWEST_FEATURES, _SIMULATED_FEATURES))
    layout = Geometry(classes[thinned(classes, _SIMULATED_SAMPLES, rng)], p)
    draws = standard_normals(rng, (_SIMULATIONS, len(layout.classes), p + 1))
    spike, noise = (layout.centred(inner(part, part)) for part in np.split(draws, [1], axis=-1))
    return [
        _top_share(noise + spike * np.sqrt(p * share / (1 - share)), layout.pooled_df)[0]
        for share in (WEAK_SHARE, STRONG_SHARE)
    ]
