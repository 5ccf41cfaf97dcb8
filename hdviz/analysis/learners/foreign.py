"""Any classifier with scikit-learn's `fit` and `predict`, as a learner."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples, class_table
from hdviz.analysis.learners.learner import Answers, Learner
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError, quoted
from hdviz.progress import Steps

_INNER_FOLDS = 5  # scikit-learn's default


@dataclass(frozen=True, eq=False)
class Foreign:
    """A classifier that is not one of hdviz's. It is left as it is: each fit takes a copy."""

    estimator: Any

    def __post_init__(self) -> None:
        from sklearn.base import BaseEstimator, is_regressor

        given = self.estimator
        # By its class, since some have `predict` only once they are fitted.
        fits = {"fit", "predict"} <= set(dir(type(given)))
        if not fits or (isinstance(given, BaseEstimator) and is_regressor(given)):
            raise InputError(
                f"classifier is {quoted(given)}. Give a classifier, such as "
                "hdviz.AutoClassifier() or one of scikit-learn's.",
                code="wrong_type",
                argument="classifier",
            )

    def __repr__(self) -> str:
        return " ".join(repr(self.estimator).split())


def foreign_answers(model: Any, rows: Any, labels: pd.Index) -> Answers:
    """Of a fitted classifier. Its `predict` has the last word, since it may use a threshold."""
    predicted, scores = _predicted(model, rows, labels), _scores(model, rows, len(labels))
    return Answers(-np.eye(len(labels))[predicted] if scores is None else scores, predicted)


def _predicted(model: Any, rows: Any, labels: pd.Index) -> Integers:
    predicted = labels.get_indexer(np.ravel(model.predict(rows)))
    if predicted.shape != np.shape(rows)[:1] or (predicted < 0).any():
        raise ValueError("it did not predict one of its training labels for each sample.")
    return predicted


def _scores(model: Any, rows: Any, k: int) -> Floats | None:
    if hasattr(model, "decision_function"):
        merit = np.asarray(model.decision_function(rows))
        merit = np.column_stack([-merit, merit]) if merit.ndim == 1 else merit
        if merit.shape[1] == k:
            return -merit
    return -np.asarray(model.predict_proba(rows)) if hasattr(model, "predict_proba") else None


class ForeignLearner(Learner):
    def __init__(self, method: Foreign, samples: Samples, seed: int) -> None:
        self.method, self.samples = method, samples
        self._seed = seed

    def answer_steps(
        self, classes: Integers, train: Integers, test: Integers, in_full: bool = False
    ) -> Steps[Answers]:
        yield 0.0
        labels, rows = self.samples.labels, self._rows(test)
        with _blaming_the_classifier(len(train)):
            model = self._fitted(classes, train)
            answers = foreign_answers(model, rows, labels)
            if in_full and hasattr(model, "predict_proba"):
                answers = answers._replace(probabilities=model.predict_proba(rows))
            if in_full and (own := _scores(model, self._rows(train), len(labels))) is not None:
                middles = [np.median(own[classes[train] == i], axis=0) for i in range(len(labels))]
                answers = answers._replace(intercepts=np.mean(middles, axis=0))
        return answers

    def classify(self, new: Floats) -> Integers:
        classes = self.samples.classes
        with _blaming_the_classifier(len(classes)):
            model = self._fitted(classes, np.arange(len(classes)))
            return _predicted(model, new, self.samples.labels)

    def _rows(self, which: Integers) -> Any:
        values, names = self.samples.values[which], self.samples.feature_names
        named = names.inferred_type == "string"
        return pd.DataFrame(values, columns=names, copy=False) if named else values

    def _fitted(self, classes: Integers, train: Integers) -> Any:
        from sklearn import clone, config_context
        from sklearn.utils.validation import has_fit_parameter

        model = seeded(clone(self.method.estimator, safe=False), self._seed)
        # The real labels and names, since its parameters may refer to them.
        given = self._rows(train), self.samples.labels.to_numpy()[classes[train]]
        groups = self.samples.subjects[train]
        if self.samples.repeated:
            _search_by_subject(model, int(class_table(classes[train], groups).sum(axis=0).min()))
        _split_beforehand(model, *given, groups)
        if has_fit_parameter(model, "groups"):
            model.fit(*given, groups=groups)
        elif _takes_groups(model):
            with config_context(enable_metadata_routing=True):
                model.fit(*given, groups=groups)
        else:
            model.fit(*given)
        return model


@contextmanager
def _blaming_the_classifier(trained_on: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, np.linalg.LinAlgError) as error:
        raise InputError(
            f"The classifier failed when trained on {trained_on:,} samples: {error}",
            code="classifier_failed",
            argument="classifier",
        ) from error


def _parts(model: Any) -> list[Any]:
    """The model and all that is nested in it: estimators, splitters, and a search's grid."""
    if isinstance(model, dict | list | tuple):
        nested = model.values() if isinstance(model, dict) else model
        return [part for each in nested for part in _parts(each)]
    is_estimator = hasattr(model, "get_params") and not isinstance(model, type)
    return [model, *(_parts(model.get_params(deep=False)) if is_estimator else ())]


def seeded(model: Any, seed: int) -> Any:
    """With every unset `random_state` filled in, in place."""
    seed = int(np.random.default_rng(seed).integers(2**31))
    for part in _parts(model):
        # A splitter that does not shuffle never reads its seed.
        if getattr(part, "random_state", 0) is None:
            part.random_state = seed
    return model


def _takes_groups(model: Any) -> bool:
    from sklearn import config_context
    from sklearn.utils.metadata_routing import get_routing_for_object

    if not any(hasattr(part, "cv") or hasattr(part, "procedure") for part in _parts(model)):
        return False
    with config_context(enable_metadata_routing=True):
        try:
            return bool(get_routing_for_object(model).consumes("fit", ["groups"]))
        except NotImplementedError:  # some meta-estimators cannot pass anything on
            return False


def splits_of(splitter: Any, X: Any, y: Any, subjects: Integers) -> list[Any]:
    grouped = "groups" in splitter.get_metadata_routing().consumes("split", ["groups"])
    return list(splitter.split(X, y, subjects if grouped else None))


def _split_beforehand(model: Any, X: Any, y: Any, subjects: Integers) -> None:
    """Some, such as a stack, take a splitter but cannot pass groups on to it."""
    from sklearn.pipeline import Pipeline

    while type(model) is Pipeline:
        model = model[-1]
    if hasattr(getattr(model, "cv", None), "get_metadata_routing") and not _takes_groups(model):
        model.cv = splits_of(model.cv, X, y, subjects)


def _search_by_subject(model: Any, subjects: int) -> None:
    """An inner search that only names a number of folds keeps each subject together too."""
    from sklearn.model_selection import StratifiedGroupKFold

    for part in _parts(model):
        if isinstance(folds := getattr(part, "cv", ""), int | None) and subjects > 1:
            part.cv = StratifiedGroupKFold(min(folds or _INNER_FOLDS, subjects))
            if not _takes_groups(part):
                part.cv = folds
