"""Classes for new samples, whose features are matched by name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import numeric_table
from hdviz.analysis.learners.leads import leads
from hdviz.analysis.models.fitted import Fitted
from hdviz.arrays import Flags, Floats
from hdviz.data.dataset import Dataset, with_features
from hdviz.data.layout import PLAIN, Layout
from hdviz.data.matching import match_columns, numeric_marks, others, require_same_order
from hdviz.errors import InputError, Note, require
from hdviz.phrases import counted, listed, named
from hdviz.rules.distance import decide

_CLEAR_SIGNAL = 0.9  # noise passes this probability of a signal about 3% of the time
_CHECK = "Check that the unit, the log scale and the marks of a missing value are the same in both."


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """What a model makes of new samples.

    Attributes
    ----------
    table : DataFrame
        A row for each sample: `sample`, `predicted`, its probability as `confidence`, `margin`
        (half its lead in score), the count of `missing` values, `unlike`, `trained_on`, and a
        `probability` and a `score` for each class. A sample that is unlike the training data gets
        no class.
    notes : tuple of Note
        Warnings first, then the class frequencies that the probabilities assume.
    ignored : tuple
        The features that the training data lack.
    scores, probabilities : ndarray
        Samples × classes. The smallest score wins.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> model = hdviz.DistanceClassifier().fit(data.features, data.labels)
    >>> hdviz.predict(model, data).probabilities.shape
    (63, 4)
    """

    table: pd.DataFrame
    notes: tuple[Note, ...]
    ignored: tuple[object, ...]
    scores: Floats
    probabilities: Floats

    def __repr__(self) -> str:
        shown = self.table[["sample", "predicted", "confidence"]]
        return "\n".join(
            [shown.to_string(index=False, max_rows=60, float_format="%.2f"), *self.notes]
        )


def predict(model: Any, features: Any) -> Predictions:
    """Classify new samples, with probabilities and a check that they resemble the training data.

    Parameters
    ----------
    model : DistanceClassifier or AutoClassifier
        Fitted, or from `load_model`.
    features : DataFrame, Dataset or array
        Samples × features. Named features are matched by name, and only those that the model
        uses are needed.

    Returns
    -------
    Predictions

    Examples
    --------
    >>> data, new = hdviz.load_example("khan"), hdviz.load_example("khan", part="new")
    >>> model = hdviz.AutoClassifier().fit(data.features, data.labels)
    >>> result = hdviz.predict(model, new)
    >>> list(result.table.columns[:3]), [note.code for note in result.notes]
    (['sample', 'predicted', 'confidence'], ['frequencies'])
    """
    fitted = fitted_of(model)
    if isinstance(features, Dataset):
        features = with_features(features, fitted.needed).features
    values = new_values(fitted, features)
    framed = isinstance(features, pd.DataFrame)
    ids = features.index.to_flat_index() if framed else pd.RangeIndex(len(values))
    missing = np.isnan(values).sum(axis=1)
    if (empty := missing == values.shape[1]).any() and not fitted.reads_absence:
        raise InputError(
            f"Every value that the model needs is missing for {named(ids[empty])}. Leave them out.",
            code="empty_samples",
        )
    scores, probabilities, unlike = fitted.assess(values)
    chosen, labels, trained_on = decide(scores), fitted.labels, fitted.trained_on(values)
    columns = {
        "sample": ids,
        "predicted": labels[chosen].astype(object).where(~unlike)
        if unlike.any()
        else labels[chosen],
        "confidence": np.where(unlike, np.nan, probabilities.max(axis=1)),
        "margin": np.where(unlike, np.nan, leads(scores).max(axis=1)),
        "missing": missing,
        "unlike": unlike,
        "trained_on": trained_on,
    }
    for name, numbers in [("probability", probabilities), ("score", scores)]:
        columns |= {f"{name} {label}": x for label, x in zip(labels, numbers.T, strict=True)}
    by_name = framed and _by_name(fitted, features)
    ignored = others(features.columns, fitted.feature_names) if by_name else ()
    notes = (
        *unlike_notes(unlike, ids),
        *_training_notes(ids[trained_on]),
        *_probability_notes(fitted),
    )
    return Predictions(pd.DataFrame(columns), notes, ignored, scores, probabilities)


def fitted_of(model: Any) -> Fitted:
    """The fit inside one of hdviz's estimators."""
    remedy = "Give a DistanceClassifier or an AutoClassifier on which fit has been called."
    return require(getattr(model, "fitted_", model), Fitted, "model", remedy)


def new_values(fitted: Fitted, features: Any) -> Floats:
    """The numbers that `fitted` needs, in its order, with its marks of a missing value applied."""
    if isinstance(features, pd.DataFrame) and _by_name(fitted, features):
        require_same_order(features, fitted.feature_names, fitted.needed)
        return matched_values(features, fitted.needed, fitted.reading)
    values, p = numeric_table(features), len(fitted.feature_names)
    if values.shape[1] == p:
        values = values[:, fitted.needed_positions]
    elif not fitted.procedure.preprocessing.select or values.shape[1] != len(fitted.needed):
        raise InputError(
            f"X has {values.shape[1]} features, but hdviz is expecting {p} features as input. "
            "Give those that the model was trained on.",
            code="feature_count",
        )
    marks = numeric_marks(fitted.reading.missing_marks)
    marked = np.isin(values, marks) if marks else None
    return values if marked is None else np.where(marked, np.nan, values)


def _by_name(fitted: Fitted, features: pd.DataFrame) -> bool:
    """Features that were only numbered are matched by position, if all of them are there."""
    numbered = fitted.feature_names.equals(pd.RangeIndex(len(fitted.feature_names)))
    return not numbered or features.columns.inferred_type == "integer"


def matched_values(features: pd.DataFrame, names: pd.Index, training: Layout = PLAIN) -> Floats:
    """The columns called `names`, in that order."""
    return numeric_table(
        match_columns(features, names, allow_absent=None, training=training).features
    )


def unlike_notes(unlike: Flags, ids: pd.Index) -> list[Note]:
    if unlike.all() and len(unlike) > 1:
        text = "These samples are unlike the training data, so no class can be trusted for them."
        return [Note(f"{text} {_CHECK}", code="unlike_file")]
    if not unlike.any():
        return []
    verb = "is" if unlike.sum() == 1 else "are"
    text = (
        f"{counted(int(unlike.sum()), 'sample')} {verb} unlike the training data, so no class can "
        f"be trusted for {named(ids[unlike])}."
    )
    return [Note(f"{text} {_CHECK}", code="unlike_samples")]


def _training_notes(ids: pd.Index) -> list[Note]:
    if not len(ids):
        return []
    text = (
        f"The model was trained on {len(ids):,} of these samples ({named(ids, 3)}). Such a sample "
        "is no test of it, and is left out of any external validation."
    )
    return [Note(text, code="training_samples")]


def _probability_notes(fitted: Fitted) -> list[Note]:
    shares = fitted.frequencies
    stated = listed(f"{share:.0%} “{label}”" for label, share in shares.items())
    assumed = (
        f"are {stated}, which is what the threshold implies"
        if fitted.threshold
        else "come from each class equally often"
    )
    notes = [Note(f"The probabilities assume that new samples {assumed}.", code="frequencies")]
    if fitted.calibration.signal < _CLEAR_SIGNAL:
        text = (
            "In the training data this model did not tell held-out samples apart clearly better "
            "than chance, so its classes may be no more than guesses."
        )
        notes.insert(0, Note(text, code="no_signal"))
    return notes
