"""What a validation asks of a classifier, for hdviz's own and for any of scikit-learn's."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import AUTO, Procedure, procedure_of
from hdviz.analysis.validation.scoring import Scorer
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError, quoted
from hdviz.progress import Steps
from hdviz.rules.distance import decide


@dataclass(frozen=True, eq=False)
class Foreign:
    """A scikit-learn classifier that is not one of hdviz's."""

    estimator: Any

    def __post_init__(self) -> None:
        from sklearn.base import BaseEstimator, is_classifier

        if not (isinstance(self.estimator, BaseEstimator) and is_classifier(self.estimator)):
            raise InputError(
                f"classifier is {quoted(self.estimator)}. Give a classifier, such as "
                "hdviz.AutoClassifier() or one of scikit-learn's.",
                code="wrong_type",
                argument="classifier",
            )

    def __repr__(self) -> str:
        return " ".join(repr(self.estimator).split())


def method_of(classifier: Any) -> Procedure | Foreign:
    if isinstance(classifier, Foreign):
        return classifier
    return procedure_of(classifier) or Foreign(classifier)


class Answers(NamedTuple):
    """A score for each class, the smallest winning, and the class that was predicted."""

    scores: Floats
    predicted: Integers


def foreign_answers(model: Any, rows: Any) -> Answers:
    """Of a fitted classifier. Its `predict` has the last word, since it may use a threshold."""
    predicted = (model.predict(rows)[:, None] == np.asarray(model.classes_)).argmax(axis=1)
    k = len(model.classes_)
    if hasattr(model, "decision_function"):
        merit = model.decision_function(rows)
        merit = np.column_stack([-merit, merit]) if merit.ndim == 1 else merit
        if merit.shape[1] == k:
            return Answers(-merit, predicted)
    merit = model.predict_proba(rows) if hasattr(model, "predict_proba") else np.eye(k)[predicted]
    return Answers(-merit, predicted)


class Learner:
    """A method that trains on some rows of a study and answers for others, under any labels."""

    def __init__(self, samples: Samples, method: Procedure | Foreign) -> None:
        self.samples, self.method = samples, method
        self._scorer = Scorer(samples, method) if isinstance(method, Procedure) else None
        self.closed_form = self._scorer is not None and self._scorer.closed_form

    @property
    def seconds(self) -> float:
        """About what one training costs. It comes from sizes alone, so that a seed reproduces."""
        n, p = self.samples.values.shape
        if isinstance(self.method, Foreign):
            return 0.03 + 1e-7 * n * p
        products = 1e-10 * n * p * min(n, p)
        if self.method.rule == AUTO:
            return 0.008 + 2e-8 * n * p + 3 * products
        if self.closed_form:
            return 1e-3 + 2e-9 * n * min(n, p)
        return 1e-3 + 5e-9 * n * p + products * (not self.method.from_means)

    def left_out(self, classes: Integers) -> Answers:
        """For every sample without it, at once. Only where there is a `closed_form`."""
        assert self._scorer is not None
        scores = self._scorer.left_out(classes)
        return Answers(scores, decide(scores))

    def answer_steps(self, classes: Integers, train: Integers, test: Integers) -> Steps[Answers]:
        """Learned from `train` alone, which must hold every class."""
        yield 0.0
        if self._scorer is None:
            return self._foreign(classes, train, test)
        scores = yield from self._scorer.score_steps(classes, train, test)
        return Answers(scores, decide(scores))

    def _foreign(self, classes: Integers, train: Integers, test: Integers) -> Answers:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        assert isinstance(self.method, Foreign)
        samples, model = self.samples, clone(self.method.estimator)

        def rows(which: Integers) -> Any:
            if samples.feature_names.inferred_type != "string":
                return samples.values[which]
            return pd.DataFrame(samples.values[which], columns=samples.feature_names, copy=False)

        # The real labels and names, since its parameters may refer to them.
        labels = samples.labels.to_numpy()[classes[train]]
        takes_groups = has_fit_parameter(model, "groups")
        try:
            model.fit(
                rows(train), labels, **({"groups": samples.subjects[train]} if takes_groups else {})
            )
            return foreign_answers(model, rows(test))
        except ValueError as error:
            raise InputError(
                f"The classifier failed when trained on {len(train):,} of the samples: {error}",
                code="classifier_failed",
                argument="classifier",
            ) from error
