"""Errors, ROC curves and their intervals, from answers for samples that a rule has not seen."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.learners.leads import leads
from hdviz.analysis.separation import members_of
from hdviz.analysis.validation.intervals import (
    auc_correlation,
    auc_interval,
    error_interval,
    predictive_interval,
    wilson,
)
from hdviz.analysis.validation.positive import positive_class
from hdviz.arrays import Flags, Floats, Integers
from hdviz.caching import cached_property
from hdviz.errors import InputError, quoted
from hdviz.model.parts import Number
from hdviz.phrases import percent, span

# In cross-validation each sample trains the others' rule, so their errors go together. These are
# the shares by which that raises the variance at chance level; see benchmarks/constants.py.
BALANCED_DEPENDENCE, CLASS_DEPENDENCE, AUC_DEPENDENCE = 0.65, 0.4, 0.95
_SAMPLES_A_BAND, _MOST_BANDS = 12, 5  # fewer in a band would show only noise
PREVALENCE = Number("Prevalence", 1e-9, 1 - 1e-9, (0.01, 0.99))


def class_errors(classes: Integers, predicted: Integers) -> Floats:
    return np.bincount(classes, predicted != classes) / np.bincount(classes)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The answers of one or more draws of folds, beside the truth."""

    labels: pd.Index
    classes: Integers  # (n,); a class may be absent
    subjects: Integers  # (n,)
    scores: Floats  # (draws, n, k)
    predicted: Integers  # (draws, n)
    threshold: float = 0.0  # by which the scores of two classes were shifted
    cross_validated: bool = True
    probabilities: Floats | None = None  # (draws, n, k)
    intercepts: Floats | float = 0.0  # by which each sample's fit differs from the usual fit

    @cached_property
    def losses(self) -> Floats:
        """(draws, n), 1 where a sample was misclassified."""
        return (self.predicted != self.classes).astype(float)

    @cached_property
    def leanings(self) -> Floats:
        """(draws, n, k), larger the more a sample is like a class. For two, the last is w."""
        shift = np.array([-1, 1]) * self.threshold if len(self.labels) == 2 else 0
        return leads(self.scores) + shift

    @cached_property
    def ranked(self) -> Floats:
        """`leanings` as if every fit had the usual intercept, so that they compare across folds."""
        return replace(self, scores=self.scores - self.intercepts).leanings

    def error(self, losses: Floats, of: int | None = None) -> tuple[float, float, float]:
        """The mean loss of one class, or the balanced one, with its 95% interval."""
        rows = slice(None) if of is None else self.classes == of
        dependence = BALANCED_DEPENDENCE if of is None else CLASS_DEPENDENCE
        return error_interval(
            losses[..., rows],
            self.classes[rows],
            self.subjects[rows],
            dependence * self.cross_validated,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """What cross-validation and external validation both report."""

    outcomes: Outcomes

    @cached_property
    def _present(self) -> Integers:
        return np.unique(self.outcomes.classes)

    @cached_property
    def _balanced(self) -> tuple[float, float, float]:
        return self.outcomes.error(self.outcomes.losses)

    @property
    def balanced_error(self) -> float:
        """The mean of the classes' errors."""
        return self._balanced[0]

    @property
    def balanced_interval(self) -> tuple[float, float]:
        """A 95% interval for the balanced error."""
        return self._balanced[1:]

    @property
    def chance(self) -> float:
        """The balanced error of guessing."""
        return 1 - 1 / len(self.outcomes.labels)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts of true class (rows) by predicted class, averaged over the draws of folds."""
        labels, predicted = self.outcomes.labels, self.outcomes.predicted
        k, draws = len(labels), len(predicted)
        counts = np.bincount((self.outcomes.classes * k + predicted).ravel(), minlength=k * k)
        table = (counts / draws if draws > 1 else counts).reshape(k, k)[self._present]
        return pd.DataFrame(
            table, labels[self._present].rename("class"), labels.rename("predicted")
        )

    @cached_property
    def classes(self) -> pd.DataFrame:
        """class, samples, errors, error, and its 95% interval from low to high."""
        outcomes, present = self.outcomes, self._present
        sizes = np.bincount(outcomes.classes)[present]
        right = self.confusion.to_numpy()[np.arange(len(present)), present]
        error, low, high = np.array([outcomes.error(outcomes.losses, of) for of in present]).T
        counts = {"class": outcomes.labels[present], "samples": sizes, "errors": sizes - right}
        return pd.DataFrame(counts | {"error": error, "low": low, "high": high})

    @property
    def _positives(self) -> Integers:
        """The classes that have a ROC curve against the rest."""
        if len(self._present) < 2:
            return self._present[:0]
        return self._present[-1:] if len(self.outcomes.labels) == 2 else self._present

    @cached_property
    def _placements(self) -> list[tuple[Flags, Floats]]:
        """For each curve, its positives and every sample's placement. Each draw is ranked alone."""
        groups = [(self.outcomes.classes == index, index) for index in self._positives]
        return [
            (rows, np.array([_placements(w, rows) for w in self.outcomes.ranked[..., index]]))
            for rows, index in groups
        ]

    @cached_property
    def aucs(self) -> pd.DataFrame:
        """class, auc, low, high: the last of two classes, or each of more against the rest."""
        subjects, dependence = (
            self.outcomes.subjects,
            AUC_DEPENDENCE * self.outcomes.cross_validated,
        )
        areas = [
            auc_interval(shares, rows, subjects, dependence) for rows, shares in self._placements
        ]
        table = pd.DataFrame(areas, columns=["auc", "low", "high"], dtype=float)
        table.insert(0, "class", self.outcomes.labels[self._positives])
        return table

    @property
    def auc(self) -> float:
        """The area under the ROC curve; for more than two classes, the mean of their areas."""
        return float(self.aucs["auc"].mean())

    @property
    def auc_interval(self) -> tuple[float, float]:
        """A 95% interval for `auc`."""
        if self.aucs.empty:
            return np.nan, np.nan
        curves = [(rows, shares.mean(axis=0)) for rows, shares in self._placements]
        correlation = auc_correlation(curves, self.outcomes.subjects)
        table = self.aucs[["auc", "low", "high"]].to_numpy()
        arms = (table[:, 1:] - table[:, :1]).T / len(table)
        below, above = (float(np.sqrt(arm @ correlation @ arm)) for arm in arms)
        return max(self.auc - below, 0), min(self.auc + above, 1)

    @cached_property
    def roc(self) -> pd.DataFrame:
        """class, threshold, sensitivity, specificity, from the highest threshold down."""
        curves = []
        for index in self._positives:
            leanings, positive = self.outcomes.ranked[..., index], self.outcomes.classes == index
            cuts = np.append(np.inf, np.unique(leanings)[::-1])
            under = [
                np.searchsorted(np.sort(group, axis=None), cuts) / group.size
                for group in (leanings[:, positive], leanings[:, ~positive])
            ]
            curve = {"threshold": cuts, "sensitivity": 1 - under[0], "specificity": under[1]}
            curves.append(
                pd.DataFrame({"class": self.outcomes.labels[[index] * len(cuts)]} | curve)
            )
        columns = ["class", "threshold", "sensitivity", "specificity"]
        return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame(columns=columns)

    def at_threshold(self, threshold: float = 0.0, positive: Any = None) -> pd.DataFrame:
        """Sensitivity and specificity when the last of two classes is chosen from `threshold` up.

        The scale is that of the classifier's `threshold`, and of `decision_function` without one.
        Sensitivity is about that class, unless the other is `positive`. The columns are measure,
        class, value, low and high.
        """
        outcomes = self.outcomes
        if len(outcomes.labels) != 2:
            raise InputError(
                f"A threshold needs two classes, and there are {len(outcomes.labels)}.",
                code="not_two_classes",
                argument="threshold",
            )
        if not isinstance(threshold, Real) or np.isnan(threshold):
            raise InputError(
                f"threshold is {quoted(threshold)}. Give a number.",
                code="wrong_type",
                argument="threshold",
            )
        losses = ((outcomes.leanings[..., 1] >= threshold) != outcomes.classes).astype(float)
        rows, first = [], 1 if positive is None else positive_class(outcomes.labels, positive)
        for index, measure in ((first, "sensitivity"), (1 - first, "specificity")):
            if index in self._present:
                error, low, high = outcomes.error(losses, index)
                rows.append((measure, outcomes.labels[index], 1 - error, 1 - high, 1 - low))
        return pd.DataFrame(rows, columns=["measure", "class", "value", "low", "high"])

    def predictive_values(
        self, prevalence: float, positive: Any = None, threshold: float | None = None
    ) -> pd.DataFrame:
        """How often each answer is right where the `positive` class has this `prevalence`.

        The columns are measure, class, value, low and high. The 95% intervals join those of
        sensitivity and specificity on the scale of log odds, after Zou and Donner (2008).
        """
        share = PREVALENCE.read(prevalence, "prevalence")
        shares = self.at_threshold(
            self.outcomes.threshold if threshold is None else threshold
        ).set_index("class")
        labels, rows = self.outcomes.labels, []
        if len(shares) < 2:
            text = "Predictive values need samples of both classes."
            raise InputError(text, code="absent_classes", argument="y")
        index = positive_class(labels, positive)
        for measure, own, odds in (
            ("positive predictive value", index, share / (1 - share)),
            ("negative predictive value", 1 - index, (1 - share) / share),
        ):
            found, spared = (
                shares.loc[labels[i], ["value", "low", "high"]].to_numpy(float)
                for i in (own, 1 - own)
            )
            rows.append((measure, labels[own], *predictive_interval(odds, found, 1 - spared)))
        return pd.DataFrame(rows, columns=["measure", "class", "value", "low", "high"])

    @property
    def brier(self) -> float:
        """The mean squared error of the probabilities, with each class counting alike.

        Equal probabilities give (k − 1)/2k, or 0.25 for two classes. It is NaN without any.
        """
        if (stated := self.outcomes.probabilities) is None:
            return np.nan
        truth = members_of(self.outcomes.classes, len(self.outcomes.labels)).T
        return float((((stated - truth) ** 2).sum(axis=-1) / 2).mean(axis=0) @ self._weights)

    @cached_property
    def _weights(self) -> Floats:
        """Each class counts alike, as the probabilities assume."""
        classes = self.outcomes.classes
        return 1 / (len(self._present) * np.bincount(classes)[classes])

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Samples in up to five bands of confidence: samples, stated, observed, low and high.

        `stated` is the mean probability of the predicted class, and `observed` how often that was
        right, with its 95% interval.
        """
        outcomes, rows = self.outcomes, []
        if outcomes.probabilities is not None:
            stated, right = (
                outcomes.probabilities.max(axis=-1).mean(axis=0),
                1 - outcomes.losses.mean(axis=0),
            )
            count = int(np.clip(len(stated) // _SAMPLES_A_BAND, 1, _MOST_BANDS))
            for band in np.array_split(np.argsort(stated, kind="stable"), count):
                weights = self._weights[band] / self._weights[band].sum()
                size = 1 / (np.bincount(outcomes.subjects[band], weights) ** 2).sum()
                observed = min(float(right[band] @ weights), 1.0)
                ends = map(float, wilson(observed * size, size))
                rows.append((len(band), stated[band] @ weights, observed, *ends))
        return pd.DataFrame(rows, columns=["samples", "stated", "observed", "low", "high"])

    def _figures(self) -> list[str]:
        """Lines for printing."""
        table = self.classes.assign(
            error=[percent(error, 1) for error in self.classes["error"]],
            **{"95% interval": list(map(span, self.classes["low"], self.classes["high"]))},
        ).drop(columns=["low", "high"])
        lines = [table.to_string(index=False, float_format="{:.1f}".format)]
        if len(self.aucs):
            low, high = self.auc_interval
            lines.append(f"AUC {self.auc:.2f} (95% interval {low:.2f} to {high:.2f})")
        return lines


def _placements(values: Floats, positive: Flags) -> Floats:
    """For each sample, the share of the other group that it is well ordered with; ties count ½."""
    shares = np.empty(len(values))
    for rows, sign in ((positive, 1), (~positive, -1)):
        others, own = np.sort(sign * values[~rows]), sign * values[rows]
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        shares[rows] = below / (2 * len(others))
    return shares
