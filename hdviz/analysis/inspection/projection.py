"""A study's samples in a plane."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.analysis.estimates import MOST_ESTIMATED_SAMPLES, thinned
from hdviz.analysis.prediction import matched_values
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.samples import Samples
from hdviz.rules.geometry import reciprocal
from hdviz.rules.split import Split


@dataclass(frozen=True, eq=False)
class Projection:
    points: pd.DataFrame  # sample, class (missing for new samples), any batch, x, y
    shares: tuple[float, float]  # of the total variance, along x and y


def for_batches(preprocessing: Preprocessing) -> Preprocessing:
    """A batch shifts many features a little, which a few large ones would hide unless scaled."""
    return replace(preprocessing, scale=True)


def project(
    samples: Samples, preprocessing: Preprocessing, new: pd.DataFrame | None = None
) -> Projection:
    """The first two principal components, with any `new` samples placed on them.

    Labels play no part, so selection is skipped: axes fitted to labels separate even pure noise.
    """
    table = preprocessing.checked_per_sample(samples.values)
    transform, _ = preprocessing.learn(table)
    points = pd.DataFrame(
        {"sample": samples.ids.to_flat_index(), "class": samples.labels[samples.classes]}
    )
    if samples.batches is not None:
        points["batch"] = samples.batch_names[samples.batches]
    if new is not None:
        extra = preprocessing.per_sample(matched_values(new, samples.feature_names))
        table = np.vstack([table, extra])
        added = pd.DataFrame({"sample": new.index.to_flat_index()})
        points = pd.concat([points.astype({"class": object}), added], ignore_index=True)
    rows, one_class = transform(table), np.zeros_like(samples.classes)
    basis = thinned(one_class, MOST_ESTIMATED_SAMPLES, np.random.default_rng(0))
    eigenvalues, coordinates, centre, _ = Split(rows[basis], one_class[basis], rows).principal
    # The padding serves a study with a single feature.
    plane = np.pad((coordinates - centre)[:, :2], [(0, 0), (0, 1)])
    shares = np.append(eigenvalues * reciprocal(eigenvalues.sum()), 0)
    return Projection(
        points.assign(x=plane[:, 0], y=plane[:, 1]), (float(shares[0]), float(shares[1]))
    )
