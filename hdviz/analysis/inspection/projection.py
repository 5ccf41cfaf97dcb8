"""Two looks at a study: its samples in a plane, and the features behind the distance."""

from dataclasses import dataclass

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
    points: pd.DataFrame  # sample, class (missing for new samples), x, y
    shares: tuple[float, float]  # of the total variance, along x and y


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


def driving_features(samples: Samples, preprocessing: Preprocessing, top: int = 20) -> pd.DataFrame:
    """feature, contribution, share, effect, highest, lowest: the largest terms of Δ.

    `contribution` is a feature's term of the unbiased Δ, averaged over pairs of classes, and
    `share` its part of all positive terms. `effect` is the gap between the `highest` and `lowest`
    class means in pooled standard deviations.
    """
    table = preprocessing.checked_per_sample(samples.values)
    transform, rows = preprocessing.learn(table, samples.classes)
    split = Split(rows, samples.classes, rows[:0])
    noise = (split.variances / split.sizes[:, None]).mean(axis=0)
    terms = 2 * (split.means.var(axis=0, ddof=1) - noise)
    order = np.argsort(-terms, kind="stable")[:top]
    order = order[terms[order] > 0]
    means = split.means[:, order]
    return pd.DataFrame(
        {
            "feature": samples.feature_names[transform.kept][order].to_flat_index(),
            "contribution": terms[order],
            "share": terms[order] / terms[terms > 0].sum(),
            "effect": np.ptp(means, axis=0) / np.sqrt(split.pooled_variances[0, order]),
            "highest": samples.labels[means.argmax(axis=0)],
            "lowest": samples.labels[means.argmin(axis=0)],
        }
    )
