"""The features behind the distance."""

import numpy as np
import pandas as pd

from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.samples import Samples
from hdviz.rules.split import Split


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
