"""scikit-learn estimators: thin wrappers over `Procedure`, which does not need scikit-learn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, has_fit_parameter

from hdviz.analysis.evidence.held_out import HeldOut
from hdviz.analysis.prediction import matched_values
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import AUTO, Fitted, Procedure
from hdviz.analysis.samples import Samples, numeric_table
from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.rules.distance import decide

# `numeric_table` judges the values themselves.
_CHECKS = {"dtype": float, "ensure_all_finite": False}


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(str(error)) from error


class _Classifier(ClassifierMixin, BaseEstimator):
    def procedure(self) -> Procedure:
        steps = self.get_params()
        return Procedure(steps.pop("rule", AUTO), Preprocessing(**steps))

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's subject, where subjects were measured more than once."""
        named = isinstance(X, pd.DataFrame)
        # scikit-learn checks a DataFrame column by column, which would outlast the fit.
        with _as_input_error():
            values, y = check_X_y(numeric_table(X) if named else X, y, estimator=self, **_CHECKS)
            check_classification_targets(y)
        self.fitted_ = Fitted(Samples.of(values, y, groups), self.procedure())
        self.classes_ = np.asarray(self.fitted_.labels, dtype=y.dtype)
        self.n_features_in_ = values.shape[1]
        self._columns = X.columns if named and X.columns.inferred_type == "string" else None
        return self

    @property
    def feature_names_in_(self) -> Any:
        if self._columns is None:
            raise AttributeError("The training features had no names.")
        return self._columns.to_numpy(dtype=object)

    def class_scores(self, X: Any) -> Floats:
        """A score for each class of `classes_`. The smallest wins; none is a probability.

        The columns of a DataFrame are matched by name if the training features had names.
        """
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            X = matched_values(X, X.columns if self._columns is None else self._columns)
        with _as_input_error():
            values = numeric_table(check_array(X, estimator=self, **_CHECKS))
        if values.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {values.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Give those that it was trained on."
            )
        return self.fitted_.scores(values)

    def decision_function(self, X: Any) -> Floats:
        """For two classes, half the difference in score, which is w of (1.2); else −scores."""
        scores = self.class_scores(X)
        return (scores[:, 0] - scores[:, 1]) / 2 if scores.shape[1] == 2 else -scores

    def predict(self, X: Any) -> Any:
        chosen = decide(self.class_scores(X))
        return self.classes_[chosen]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class DistanceClassifier(_Classifier):
    """Yata and Aoshima's rule (3.1): the class with the smallest ‖x − mᵢ‖² − tr(Sᵢ)/nᵢ.

    A tie goes to the last class. Missing values become the training mean of their feature.

    Parameters
    ----------
    rule : a key of `hdviz.rules.catalog.RULES`, for another rule than (3.1).
    log : replace x by sign(x)·log₂(1 + |x|).
    normalise : None, "standard" or "rank", applied within each sample.
    scale : scale each feature to unit variance.
    select : keep this many features, those with the largest F statistic.
    """

    def __init__(
        self,
        rule: str = "corrected",
        *,
        log: bool = False,
        normalise: str | None = None,
        scale: bool = False,
        select: int | None = None,
    ) -> None:
        self.rule = rule
        self.log, self.normalise, self.scale, self.select = log, normalise, scale, select


class AutoClassifier(_Classifier):
    """An average of the distance rules that do best on the training data.

    The parameters are those of `DistanceClassifier`, and apply to every candidate. After `fit`,
    `explanation_` says what was chosen and `candidates_` how each candidate did.
    """

    def __init__(
        self,
        *,
        log: bool = False,
        normalise: str | None = None,
        scale: bool = False,
        select: int | None = None,
    ) -> None:
        self.log, self.normalise, self.scale, self.select = log, normalise, scale, select

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        choice = super().fit(X, y, groups).fitted_.choice
        assert choice is not None
        self.explanation_, self.candidates_ = choice.explanation, choice.table
        return self


def leave_one_out(classifier: Any, X: Any, y: Any, groups: Any = None) -> Any:
    """Each sample's label as predicted without it or, given `groups`, without its subject.

    Any scikit-learn classifier will do; hdviz's own share work between the folds.
    """
    if type(classifier) not in (DistanceClassifier, AutoClassifier):
        if groups is None:
            return cross_val_predict(classifier, X, y, cv=LeaveOneOut())
        params = {"groups": groups} if has_fit_parameter(classifier, "groups") else None
        folds = LeaveOneGroupOut().split(X, y, groups)
        return cross_val_predict(classifier, X, y, cv=folds, params=params)
    samples = Samples.of(X, y, groups)
    predicted = np.empty_like(samples.classes)
    held_out = HeldOut(samples, classifier.procedure(), folds=len(predicted))
    for rows, scores in held_out.batches(samples.classes):
        predicted[rows] = decide(scores)
    return samples.labels.to_numpy()[predicted]
