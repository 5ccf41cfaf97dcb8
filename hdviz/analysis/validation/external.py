"""A fitted model against new samples whose classes are known."""

import unicodedata
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.columns import column_codes, ids_of, in_order_of
from hdviz.analysis.learners.foreign import foreign_answers
from hdviz.analysis.learners.learner import Answers
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.prediction import predict
from hdviz.analysis.validation.performance import Outcomes, Performance
from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import InputError, Note, quoted
from hdviz.phrases import counted, listed, named, percent, span
from hdviz.rules.distance import decide

_MOST_NAMED = 4


@dataclass(frozen=True, eq=False, repr=False)
class ExternalValidation(Performance):
    """How a fitted model does on new samples.

    Attributes
    ----------
    headline : str
        The result in plain words, with the share of each class that was recognised.
    balanced_error, balanced_interval, classes, confusion, auc, auc_interval, aucs, roc
        As for `Validation`, over the classes that the new samples have. So is `at_threshold`.
        The AUC is NaN if they have only one.
    unknown : DataFrame
        For each class that the model was not trained on, how its samples were classified. They
        are in no other figure.
    notes : tuple of Note
        What needs attention.

    Examples
    --------
    >>> model = hdviz.DistanceClassifier().fit([[0], [1], [8], [9]], list("aabb"))
    >>> hdviz.validate_external(model, [[2], [3], [7]], list("abb")).confusion.to_numpy().tolist()
    [[1, 0], [1, 1]]
    """

    unknown: pd.DataFrame
    notes: tuple[Note, ...]

    @property
    def headline(self) -> str:
        """Plain text, which holds the names of classes."""
        table = self.classes.sort_values("error", ascending=False, kind="stable")
        shares = [
            f"{size - errors:,} of {size:,} “{name}” ({percent(1 - errors / size)})"
            for name, size, errors in table[["class", "samples", "errors"]].itertuples(index=False)
        ]
        rest = len(shares) - _MOST_NAMED
        better = f", and does at least as well on the other {rest:,}" if rest > 0 else ""
        sentences = [
            f"Of the new samples, the model recognises {listed(shares[:_MOST_NAMED])}{better}."
        ]
        if len(table) > 1:
            complete = len(table) == len(self.outcomes.labels)
            guessing = f", against {percent(self.chance)} for guessing" if complete else ""
            sentences.append(
                f"The balanced error is {percent(self.balanced_error, 1)} (95% interval "
                f"{span(*self.balanced_interval)}){guessing}."
            )
        if len(missed := table.loc[table["error"] == 1, "class"]):
            sentences.insert(0, f"The model misses every sample of {named(missed)}.")
        return " ".join([*sentences, *(note for note in self.notes if note.code in _IN_HEADLINE)])

    def __repr__(self) -> str:
        notes = (fill(f"Note: {note}", 100) for note in self.notes if note.code not in _IN_HEADLINE)
        return "\n".join([fill(self.headline, 100), *self._figures(), *notes])


_IN_HEADLINE = ("unknown_classes", "absent_classes", "unlike_file", "training_samples")
_ABOUT_SAMPLES = ("unlike_file", "unlike_samples", "training_samples")


def validate_external(model: Any, X: Any, y: Any, groups: Any = None) -> ExternalValidation:
    """Compare a fitted model's predictions for new samples with their known classes.

    hdviz's own classifiers recognise the samples that they were trained on, and those are left out.

    Parameters
    ----------
    model : estimator
        One of hdviz's classifiers, fitted or loaded, or any fitted scikit-learn classifier.
    X : DataFrame or array
        The new samples. A DataFrame's columns are matched by name.
    y : sequence
        Their classes, in any letter case. Samples without one are passed over.
    groups : sequence, optional
        Each sample's subject, so that repeated measurements do not narrow the intervals.

    Returns
    -------
    ExternalValidation

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.repeat(["ill", "well"], 20)
    >>> X, new = rng.normal(size=(2, 40, 100)) + (y == "ill")[:, None]
    >>> hdviz.validate_external(hdviz.DistanceClassifier().fit(X, y), new, y).balanced_error
    0.0
    """
    y, groups = in_order_of(ids_of(X), y, "y"), in_order_of(ids_of(X), groups, "groups")
    fitted = model if isinstance(model, Fitted) else getattr(model, "fitted_", None)
    if isinstance(fitted, Fitted):
        new = predict(fitted, X)
        return external_validation(
            new.scores,
            fitted.labels,
            y,
            fitted.threshold,
            groups,
            new.notes,
            new.table["trained_on"],
        )
    if not hasattr(model, "classes_") or not hasattr(model, "predict"):
        raise InputError(
            f"model is {quoted(model)}. Give a classifier on which fit has been called.",
            code="not_fitted",
            argument="model",
        )
    labels = pd.Index(model.classes_)
    return _compare(foreign_answers(model, X, labels), labels, y, 0.0, groups, ())


def external_validation(
    scores: Floats,
    labels: pd.Index,
    given: Any,
    threshold: float = 0.0,
    groups: Any = None,
    notes: tuple[Note, ...] = (),
    trained_on: Any = False,
) -> ExternalValidation:
    """From a model's `scores` for its classes `labels`, which are shifted by its `threshold`.

    Of the `notes` on the predictions, those on samples unlike the training data are kept. Such a
    sample counts with the class that its scores give, so that no failure is hidden. Samples that
    the model was `trained_on` do not count.
    """
    notes = tuple(note for note in notes if note.code in _ABOUT_SAMPLES)
    answers = Answers(scores, decide(scores))
    return _compare(answers, labels, given, threshold, groups, notes, np.asarray(trained_on))


def class_positions(labels: pd.Index, names: pd.Index) -> Integers:
    """Where each of `names` is among a model's `labels`, or −1."""

    def folded(index: pd.Index) -> pd.Index:
        return pd.Index([unicodedata.normalize("NFKC", str(name)).casefold() for name in index])

    # A file gives the class 1 as the text "1", and a column with gaps as 1.0.
    positions = labels.astype(object).get_indexer(names.astype(object))
    positions = np.maximum(positions, labels.astype(str).get_indexer(names.astype(str)))
    if not folded(labels).is_unique:  # the model tells its classes apart by case
        return positions
    return np.maximum(positions, folded(labels).get_indexer(folded(names)))


def _compare(
    answers: Answers,
    labels: pd.Index,
    given: Any,
    threshold: float,
    groups: Any,
    notes: tuple[Note, ...],
    trained_on: Flags | bool = False,
) -> ExternalValidation:
    n = len(answers.predicted)
    codes, names = column_codes(given, n, "label", "y", required=False)
    subjects = np.arange(n) if groups is None else column_codes(groups, n, "subject", "groups")[0]
    codes = np.where(trained_on, -1, codes)
    if len(names) and (codes < 0).all():
        raise InputError(
            "The model was trained on every one of these samples that has a class, so they cannot "
            "test it. Give other samples, or cross-validate.",
            code="only_training_samples",
            argument="X",
        )
    classes = np.append(class_positions(labels, names), -1)[codes]
    known, foreign = classes >= 0, (classes < 0) & (codes >= 0)
    if not known.any():
        theirs = f"Theirs are {named(names)}" if len(names) else "They have no class"
        raise InputError(
            f"No new sample has one of the model's classes, {named(labels)}. {theirs}. Name the "
            "classes as in the training data.",
            code="unknown_classes",
            argument="y",
        )
    unknown = pd.crosstab(
        names[codes[foreign]].rename("class"),
        labels[answers.predicted[foreign]].rename("predicted"),
    ).reindex(columns=labels.rename("predicted"), fill_value=0)
    if len(unknown):
        text = (
            f"The model was not trained on {named(unknown.index)}, so it is wrong for "
            f"{counted(int(foreign.sum()), 'more sample')}, which these figures leave out."
        )
        notes += (Note(text, code="unknown_classes", argument="y"),)
    if len(absent := labels.delete(np.unique(classes[known]))):
        text = f"No new sample is {named(absent, joint='or')}, so the error for that is unknown."
        notes += (Note(text, code="absent_classes", argument="y"),)
    scores, predicted = answers.scores[None, known], answers.predicted[None, known]
    outcomes = Outcomes(
        labels, classes[known], subjects[known], scores, predicted, threshold, False
    )
    return ExternalValidation(outcomes, unknown, notes)
