"""Cross-validated errors of a whole procedure, and what may be claimed from them."""

from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.learners.leads import leads
from hdviz.analysis.validation.evidence import Evidence
from hdviz.analysis.validation.headline import headline, p_text
from hdviz.caching import cached_property


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Evidence):
    """How a classifier does on samples that it was not trained on.

    Attributes
    ----------
    headline : str
        The result in plain words, as at the top of the Classify page.
    separates : bool
        Whether the headline says that the classes separate. That takes an interval wholly below
        the error of guessing, and a permutation test with p ≤ 0.05 (0.025 with batches). If
        covariates go with the class, the features must also add to them.
    verdict : str
        "separates", "no_sign", "confounded" (with batch), "explained" (by a covariate) or, without
        a test, "pending".
    balanced_error, chance : float
        The mean of the classes' errors, and the same for guessing.
    balanced_interval : (float, float)
        A 95% interval for the balanced error of the rule trained on all these samples.
    p_value : float or None
        Of the permutation test, whose details are in `test`.
    auc, auc_interval : float, (float, float)
        The area under the ROC curve. For more than two classes it is the mean of their areas
        against the rest, which are in `aucs`. The curves are in `roc`, and `at_threshold` gives
        sensitivity and specificity.
    classes, confusion, samples : DataFrame
        Each class's error with its interval; true against predicted class; and each sample's
        result. Counts are means over the repeats.
    batches : BatchValidation or None
        Class against batch (`counts`, `confounded`), and the result of leaving out whole batches
        (`errors`, `balanced_error`, `balanced_interval`, `worse`).
    explanation : Explanation
        Each covariate against the class (`table`), the result of the covariates without the
        features (`baseline`), and the `p_value` of the test that the features add to them.
    brier, calibration : float, DataFrame
        The Brier score of the held-out probabilities, and stated against observed shares.
        `predictive_values` gives those of two classes at a prevalence.
    lone_feature : str or None
        The feature that gives the result by itself, if one does.
    notes : tuple of Note
        What needs attention. `check` has the tables behind those on the data.
    scheme, repeats, seed : str, int, int
        How the folds were made.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 500))
    >>> result = hdviz.cross_validate(hdviz.DistanceClassifier(), X, ["a", "b"] * 20)
    >>> result.verdict, result.scheme
    ('no_sign', 'leave-one-out cross-validation')
    """

    @property
    def repeats(self) -> int:
        return len(self.outcomes.scores)

    @property
    def missing(self) -> int:
        """The number of missing values."""
        return int(self.rows["missing"].sum())

    @cached_property
    def samples(self) -> pd.DataFrame:
        """sample, class, predicted (most often), correct, margin, missing, fold, wrong (a share),
        and the held-out probability of each class if the classifier has one.
        """
        outcomes = self.outcomes
        labels, classes = outcomes.labels, outcomes.classes
        lead = leads(outcomes.scores).mean(axis=0)
        votes = (outcomes.predicted[..., None] == np.arange(len(labels))).sum(axis=0)
        predicted = np.where(votes == votes.max(axis=1, keepdims=True), lead, -np.inf).argmax(1)
        table = self.rows.assign(wrong=outcomes.losses.mean(axis=0))
        table.insert(1, "margin", lead[np.arange(len(classes)), classes])
        table.insert(1, "correct", predicted == classes)
        table.insert(1, "predicted", labels[predicted])
        table.insert(1, "class", labels[classes])
        if outcomes.probabilities is not None:
            table[[f"probability {label}" for label in labels]] = outcomes.probabilities.mean(
                axis=0
            )
        return table

    @property
    def lone_feature(self) -> Any:
        return None if self.lone is None else self.lone.name

    @property
    def headline(self) -> str:
        return headline(self)

    def __repr__(self) -> str:
        test = "" if self.test is None else f"; permutation test {p_text(self.test.p_value)}"
        if self.test and not self.test.possible:
            test = "; no permutation test is possible"
        how = f"By {self.scheme} (seed {self.seed}){test}"
        notes = (fill(f"Note: {note}", 100) for note in self.notes)
        return "\n".join([fill(self.headline, 100), *self._figures(), how, *notes])
