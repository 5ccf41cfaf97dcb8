"""A study's samples in a plane."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.analysis.blocks import blocks
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import MOST_ESTIMATED_SAMPLES
from hdviz.analysis.folds import thinned
from hdviz.analysis.models.prediction import matched_values
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.preprocessing.summary import summary_steps
from hdviz.arrays import Floats, Integers
from hdviz.progress import Stages, Steps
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
    stage, extra = Stages(2), samples.values[:0]
    table = yield from stage(preprocessing.table_steps(samples.values))
    if new is not None:
        extra = preprocessing.per_sample(matched_values(new, samples.feature_names))
        added = pd.DataFrame({"sample": new.index.to_flat_index()})
        points = pd.concat([points.astype({"class": object}), added], ignore_index=True)
    basis = thinned(
        np.zeros_like(samples.classes), MOST_ESTIMATED_SAMPLES, np.random.default_rng(0)
    )
    products = yield from stage(_product_steps(preprocessing, table, extra, basis))
    variances, axes = (each[..., :-3:-1] for each in np.linalg.eigh(products[basis]))
    total = np.trace(products[basis])
    variances = np.where(variances > _ROUNDING * total, variances, 0)  # as with a single feature
    x, y = (products @ axes * np.sqrt(reciprocal(variances))).T
    shares = variances * reciprocal(total)
    return Projection(points.assign(x=x, y=y), (float(shares[0]), float(shares[1])))


def _product_steps(
    preprocessing: Preprocessing, table: Floats, extra: Floats, basis: Integers
) -> Steps[Floats]:
    """Every row's inner products with the rows `basis`, a block of features at a time."""
    stage, count = Stages(2), len(table) + len(extra)
    features = yield from stage(summary_steps(table, np.arange(len(table))))
    kept, weights = preprocessing.judge(features)

    def summed() -> Steps[Floats]:
        products = np.zeros((count, len(basis)))
        for block in blocks(table.shape[1], count, _BLOCK):
            rows = np.nan_to_num(
                np.vstack([table[:, block], extra[:, block]]) - features.means[block]
            )
            rows *= (weights * kept)[block]
            rows -= rows[basis].mean(axis=0)
            products += rows @ rows[basis].T
            yield block.stop / table.shape[1]
        return products

    return (yield from stage(summed()))
