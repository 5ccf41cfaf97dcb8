"""scikit-learn estimators: thin wrappers over `Procedure`, which does not need scikit-learn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y

from hdviz.analysis.checks.columns import ids_of, in_order_of
from hdviz.analysis.checks.samples import Samples, dense, numeric_table
from hdviz.analysis.learners.procedure import AUTO, Procedure
from hdviz.analysis.models.archive import File
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.prediction import new_values, unlike_notes
from hdviz.analysis.models.storage import read_model
from hdviz.analysis.preprocessing.steps import Keywords
from hdviz.arrays import Flags, Floats
from hdviz.data.matching import numeric_marks, reading_of
from hdviz.errors import InputError
from hdviz.rules.distance import decide

# `numeric_table` judges the values themselves.
_CHECKS = {"dtype": float, "ensure_all_finite": False}
_SPOT_CHECKS = 16


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error), code="not_a_table") from error


def _is_plain(array: Any, dimensions: int, kinds: str) -> bool:
    """Whether scikit-learn's checks, which would outlast a small fit, have nothing to find."""
    plain = type(array) is np.ndarray and array.ndim == dimensions and array.size
    return bool(plain and array.dtype.kind in kinds)


def _warn_of(unlike: Flags, X: Any) -> None:
    ids = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(unlike))
    for note in unlike_notes(unlike, ids):
        warnings.warn(note, stacklevel=3)


@dataclass(kw_only=True, eq=False, repr=False)
class _Classifier(Keywords, ClassifierMixin, BaseEstimator):
    threshold: float = 0.0
    targets: tuple[float, float] | None = None
    # So that a search or a pipeline around it passes the subjects on.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def procedure(self) -> Procedure:
        """The parameters, checked."""
        return Procedure.of(**{"rule": AUTO} | self.get_params())

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's subject, where subjects were measured more than once."""
        framed = isinstance(X, pd.DataFrame)
        values, y = numeric_table(X) if framed else dense(X), in_order_of(ids_of(X), y, "y")
        y = y.to_numpy() if isinstance(y, pd.Series) else y
        if not (_is_plain(values, 2, "f") and _is_plain(y, 1, "iubU") and len(y) > 1):
            with _as_input_error():
                values, y = check_X_y(values, y, estimator=self, **_CHECKS)
                check_classification_targets(y)
        procedure = self.procedure()
        if procedure.rule != AUTO:  # it is calibrated on first use, when X may have been changed
            values = values.copy()
        table = pd.DataFrame(values, *X.axes, copy=False) if framed else values
        # A mark that occurs in X has been put back on purpose, as by fillna(0).
        reading = reading_of(X)
        marks = [m for m in reading.missing_marks if not np.isin(values, numeric_marks([m])).any()]
        zeros = "values" if reading.zeros == "values" else None
        reading = replace(reading, missing=marks, zeros=zeros)
        self._adopt(Fitted(Samples.as_given(table, y, groups), procedure, reading), y.dtype)
        return self

    def _adopt(self, fitted: Fitted, label_type: Any = None) -> None:
        self.fitted_, self.threshold_ = fitted, fitted.threshold
        self.classes_ = np.asarray(fitted.labels, dtype=label_type)
        self.n_features_in_ = len(fitted.feature_names)

    @property
    def feature_names_in_(self) -> Any:
        if self.fitted_.feature_names.inferred_type != "string":
            raise AttributeError("The training features had no names.")
        return self.fitted_.feature_names.to_numpy(dtype=object)

    @property
    def features_(self) -> pd.Index:
        """The features that new samples must have."""
        return self.fitted_.needed

    @property
    def reading_(self) -> dict[str, Any]:
        """The arguments with which `read_dataset` reads new samples as the training file."""
        return self.fitted_.reading.arguments()

    @property
    def frequencies_(self) -> pd.Series:
        """The class frequencies that `predict_proba` assumes."""
        return self.fitted_.frequencies

    def class_scores(self, X: Any) -> Floats:
        """A score for each class of `classes_`. The smallest wins; none is a probability.

        The columns of a DataFrame are matched by name if the training features had names.
        """
        values = self._values(X)
        return self.fitted_.scores(values)

    def decision_function(self, X: Any) -> Floats:
        """For two classes, w of (1.2) less the threshold; otherwise minus the scores."""
        scores = self.class_scores(X)
        return (scores[:, 0] - scores[:, 1]) / 2 if scores.shape[1] == 2 else -scores

    def predict(self, X: Any) -> Any:
        """Each sample's class. It warns if the samples as a whole are unlike the training data."""
        values = self._values(X)
        some = values[:: 1 + len(values) // _SPOT_CHECKS]
        if (unlike := self.fitted_.likeness.unlike(self.fitted_.table(some))).all():
            _warn_of(unlike, X)
        return self.classes_[decide(self.fitted_.scores(values))]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class of `classes_`, if classes are as common as `frequencies_`.

        The largest is that of `predict`. A sample that is unlike the training data gets equal
        probabilities, with a warning.
        """
        values = self._values(X)
        _, probabilities, unlike = self.fitted_.assess(values)
        _warn_of(unlike, X)
        return probabilities

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that are classified rightly."""
        weights = in_order_of(ids_of(X), sample_weight, "sample_weight")
        return float(super().score(X, in_order_of(ids_of(X), y, "y"), weights))

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        if not (isinstance(X, pd.DataFrame) or _is_plain(X, 2, "f")):
            with _as_input_error():
                X = check_array(dense(X), estimator=self, **_CHECKS)
        return new_values(self.fitted_, X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


@dataclass(eq=False, repr=False)
class DistanceClassifier(_Classifier):
    """Yata and Aoshima's rule (3.1): the class with the smallest ‖x − mᵢ‖² − tr(Sᵢ)/nᵢ.

    A tie goes to the last class. Missing values become the training mean of their feature.

    Parameters
    ----------
    rule : str
        Another rule than (3.1), such as "ridge", "fisher", "dwd" or "shrunken_centroids".
    penalty : float, optional
        For the rule "regularised": λ in S + λI, in units of tr(S)/p. By default 1.
    log : {False, True, "proportions"}
        Replace x by sign(x)·log₂(1 + |x|). "proportions" multiplies it by a million first.
    normalise : {None, "total", "median", "standard", "rank"}
        Scale each sample to a total of a million or a median of 1,000, before any log; or
        standardise or rank its values.
    scale : bool
        Scale each feature to unit variance.
    select : int, optional
        Keep this many features, those with the largest F statistic.
    max_missing : float
        Drop a feature that is missing in more than this share of the training samples, unless
        one class has it in 70% of its own.
    threshold : float
        Of two classes, choose the first when w is below this, as in a plan's `threshold`. w is
        `decision_function` at threshold 0.
    targets : (float, float), optional
        The errors to aim at in the first and the second class. The threshold is then set from
        the training data, by Yata and Aoshima's adjusted rule.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    features_ : Index
        The features that new samples must have.
    threshold_ : float
        The threshold in use.
    frequencies_ : Series
        The class frequencies that `predict_proba` assumes: equal, unless the threshold has moved.

    Examples
    --------
    >>> X = [[0, 1], [1, 0], [1, 1], [5, 6], [6, 5], [6, 6]]
    >>> model = hdviz.DistanceClassifier().fit(X, list("aaabbb"))
    >>> print(model.predict([[1, 2], [5, 4]]))
    ['a' 'b']
    """

    rule: str = "corrected"
    penalty: float | None = field(default=None, kw_only=True)


@dataclass(eq=False, repr=False)
class AutoClassifier(_Classifier):
    """An average of the distance rules that do best on the training data.

    The candidates differ in how they scale the features, how many they use, and how far they
    discount the directions in which samples of one class vary most.

    Parameters
    ----------
    log, normalise, scale, select, max_missing, threshold, targets
        As for `DistanceClassifier`. The steps apply to every candidate, and w is in units of the
        spread of held-out scores.

    Attributes
    ----------
    explanation_ : str
        What was chosen.
    candidates_ : DataFrame
        Each candidate's `inner_error`, whether it was `kept`, and its `weight`.
    classes_, features_, threshold_, frequencies_
        As for `DistanceClassifier`.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> model = hdviz.AutoClassifier(select=20).fit(data.features, data.labels)
    >>> len(model.features_), model.predict_proba(data.features).shape
    (20, (63, 4))
    """

    @property
    def explanation_(self) -> str:
        assert self.fitted_.choice is not None
        return self.fitted_.choice.explanation

    @property
    def candidates_(self) -> pd.DataFrame:
        assert self.fitted_.choice is not None
        return self.fitted_.choice.table


def load_model(source: File) -> DistanceClassifier | AutoClassifier:
    """A fitted classifier from a file of `save_model`. Nothing in the file is run as code.

    Parameters
    ----------
    source : path or binary file

    Returns
    -------
    DistanceClassifier or AutoClassifier
        It gives the same classes, scores and probabilities as the one that was saved.

    Examples
    --------
    >>> import io
    >>> data, file = hdviz.load_example("khan"), io.BytesIO()
    >>> hdviz.save_model(hdviz.AutoClassifier(select=20).fit(data.features, data.labels), file)
    >>> hdviz.load_model(io.BytesIO(file.getvalue()))
    AutoClassifier(select=20)
    """
    fitted = read_model(source)
    rule, arguments = fitted.procedure.rule, fitted.procedure.arguments
    model = AutoClassifier(**arguments) if rule == AUTO else DistanceClassifier(rule, **arguments)
    model._adopt(fitted)
    return model
