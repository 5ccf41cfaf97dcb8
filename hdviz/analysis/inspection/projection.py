"""A study's samples in a plane."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.analysis.blocks import blocks, by_rows
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import MOST_ESTIMATED_SAMPLES, thinned
from hdviz.analysis.models.prediction import matched_values
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.progress import Steps, part
from hdviz.rules.geometry import reciprocal

_BLOCK, _ROUNDING = 2**20, 1e-12


@dataclass(frozen=True, eq=False)
class Projection:
    points: pd.DataFrame  # sample, class (missing for new samples), any batch, x, y
    shares: tuple[float, float]  # of the total variance, along x and y


def for_batches(preprocessing: Preprocessing) -> Preprocessing:
    """A batch shifts many features a little, which a few large ones would hide unless scaled."""
    return replace(preprocessing, scale=True)


def projection_steps(
    samples: Samples, preprocessing: Preprocessing, new: pd.DataFrame | None = None
) -> Steps[Projection]:
    """The first two principal components, with any `new` samples placed on them.

    Labels play no part, so selection is skipped: axes fitted to labels separate even pure noise.
    """
    points = pd.DataFrame(
        {"sample": samples.ids.to_flat_index(), "class": samples.labels[samples.classes]}
    )
    if samples.batches is not None:
        points["batch"] = samples.batch_names[samples.batches]
    table, extra = samples.values, samples.values[:0]
    if preprocessing.log or preprocessing.normalise:
        table = preprocessing.checked(
            (yield from part(by_rows(preprocessing.per_sample, table), 0, 0.3))
        )
    if new is not None:
        extra = preprocessing.per_sample(matched_values(new, samples.feature_names))
        added = pd.DataFrame({"sample": new.index.to_flat_index()})
        points = pd.concat([points.astype({"class": object}), added], ignore_index=True)
    basis = thinned(
        np.zeros_like(samples.classes), MOST_ESTIMATED_SAMPLES, np.random.default_rng(0)
    )
    products = np.zeros((len(points), len(basis)))
    # What is learned is learned feature by feature, so a block of them at a time is the same.
    for block in blocks(table.shape[1], len(points), _BLOCK):
        transform, _ = preprocessing.learn(table[:, block])
        rows = transform(np.vstack([table[:, block], extra[:, block]]))
        rows -= rows[basis].mean(axis=0)
        products += rows @ rows[basis].T
        yield 0.3 + 0.7 * block.start / table.shape[1]
    variances, axes = (each[..., :-3:-1] for each in np.linalg.eigh(products[basis]))
    total = np.trace(products[basis])
    variances = np.where(variances > _ROUNDING * total, variances, 0)  # as with a single feature
    x, y = (products @ axes * np.sqrt(reciprocal(variances))).T
    shares = variances * reciprocal(total)
    return Projection(points.assign(x=x, y=y), (float(shares[0]), float(shares[1])))
