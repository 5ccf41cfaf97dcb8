"""Classes for new samples, whose features are matched by name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdviz.analysis.procedure import Fitted
from hdviz.analysis.samples import numeric_table
from hdviz.analysis.validation import margins
from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.phrases import named
from hdviz.rules.distance import decide


@dataclass(frozen=True, eq=False)
class Predictions:
    """Scores are distances, not probabilities: the smallest wins."""

    table: pd.DataFrame  # sample, predicted, margin, missing, then "score <class>" for each class
    ignored: tuple[object, ...]  # features that the training data lack


def predict(fitted: Fitted, features: pd.DataFrame) -> Predictions:
    values = matched_values(features, fitted.feature_names)
    missing = np.isnan(values).sum(axis=1)
    if (empty := missing == values.shape[1]).any():
        raise InputError(
            f"Every value is missing for {named(features.index[empty])}. Leave them out."
        )
    scores = fitted.scores(values)
    chosen = decide(scores)
    columns = {
        "sample": features.index.to_flat_index(),
        "predicted": fitted.labels[chosen],
        "margin": margins(scores, chosen),
        "missing": missing,
    } | {f"score {label}": column for label, column in zip(fitted.labels, scores.T, strict=True)}
    ignored = features.columns[~features.columns.isin(fitted.feature_names)]
    return Predictions(pd.DataFrame(columns), tuple(ignored))


def matched_values(features: pd.DataFrame, names: pd.Index) -> Floats:
    """The columns called `names`, in that order. A repeated name is matched by occurrence."""
    if features.columns.equals(names):
        return numeric_table(features)
    positions = _numbered(features.columns).get_indexer(_numbered(names))
    if len(absent := names[positions < 0]):
        raise InputError(
            f"The new samples lack {len(absent):,} of the {len(names):,} training features: "
            f"{named(absent)}. Theirs begin {named(features.columns[:3])}. Use the same "
            "names in both, or train without those features."
        )
    return numeric_table(features.iloc[:, positions])


def _numbered(names: pd.Index) -> pd.MultiIndex:
    text = pd.Series(names.astype(str))
    return pd.MultiIndex.from_arrays([text, text.groupby(text).cumcount()])
