"""Every chart, table and sentence about a data set, with its caption: for the page and report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import pandas as pd

from hdviz.analysis.procedure import AUTO
from hdviz.charts import estimates, results
from hdviz.charts.style import Figure
from hdviz.jobs import Job
from hdviz.report import tables
from hdviz.report.analyses import PAPER, NewSamples, Survey, Trial
from hdviz.report.data_sentences import describe_predictions

Content: TypeAlias = Figure | pd.DataFrame | str


@dataclass(frozen=True)
class Panel:
    """`build` takes the values of the `jobs`. A chart has a `height`, in pixels.

    An `early` one is built again as each job finishes, and reads the jobs for itself.
    """

    title: str
    caption: str
    build: Callable[..., Content | None]
    jobs: Sequence[Job[Any]]
    height: int = 0
    early: bool = False
    rows: Sequence[Any] = ()  # the names down its side, which can be drawn before the rest

    def content(self) -> Content | None:
        """None while there is nothing to show yet."""
        if self.early:
            return self.build()
        values = [job.value for job in self.jobs]
        return None if any(value is None for value in values) else self.build(*values)

    @property
    def problem(self) -> str:
        return "" if self.early else next((job.problem for job in self.jobs if job.problem), "")


def rows_height(rows: int) -> int:
    return max(290, 70 + 30 * rows)


def result_panels(trials: Sequence[Trial]) -> dict[str, Panel]:
    chosen, labels = trials[0], trials[0].samples.labels
    height = rows_height(len(labels))
    own, both = [chosen.validation], [trial.validation for trial in trials][::-1]

    def errors() -> Figure | None:
        known = {trial.title: trial.validation.value for trial in trials}
        return results.class_error_chart(known) if any(known.values()) else None

    def why(explanation: str) -> str:
        if chosen.procedure.rule in (AUTO, PAPER):
            return explanation
        return (
            f"{chosen.title}: {explanation} The paper's rule differs: it takes the plain distance "
            "to each class mean, with every direction weighed alike, less the sampling noise."
        )

    return {
        "margins": Panel(
            "Each sample, when held out",
            "The margin is half the lead, in score, of a sample's own class over its best rival. "
            "Scores are distances, not probabilities. The worst mistakes are named.",
            results.margin_chart,
            own,
            height,
            rows=labels,
        ),
        "errors": Panel(
            "Error for each class",
            "Every sample is classified by a rule that was trained without it. "
            "A small class gives a wide interval.",
            errors,
            both,
            height,
            early=True,
            rows=labels,
        ),
        "rules": Panel(
            "",
            "The balanced error is the mean of the classes' errors. The p-value is the chance of "
            "doing as well with shuffled labels; 0.005 is the least that the test can give.",
            partial(tables.rule_table, trials),
            both,
            early=True,
        ),
        "why": Panel("", "", why, [chosen.explanation]),
        "confusion": Panel("Who is mistaken for whom", "", results.confusion_chart, own, height),
        "classes": Panel("Errors in numbers", "", tables.class_table, own),
        "misclassified": Panel("Misclassified samples", "", tables.misclassified_table, own),
    }


def feature_panels(paper: Trial, survey: Survey) -> dict[str, Panel]:
    labels = paper.samples.labels
    return {
        "map": Panel(
            "The samples in two dimensions",
            "The first two principal components. They ignore the labels, so a gap here is real, "
            "but classes that overlap here may still separate in other directions.",
            partial(results.map_chart, labels=labels),
            [survey.projection],
            420,
        ),
        "drivers": Panel(
            "Features that drive the distance",
            "Each feature's part of the squared distance between class means in the paper's rule, "
            "coloured by the class in which it is highest. SD is the gap between the highest and "
            "lowest class, in standard deviations.",
            partial(results.driver_chart, labels=labels),
            [paper.drivers],
            420,
        ),
    }


def prediction_panels(new: NewSamples, chosen: Trial) -> dict[str, Panel]:
    job, labels = new.predictions(chosen.procedure), chosen.samples.labels
    return {
        "outcome": Panel("", "", describe_predictions, [job]),
        "predictions": Panel(
            f"Predictions: {chosen.title}",
            "The margin is half the winner's lead in score, so near 0 is a close call; scores are "
            "distances, not probabilities. Missing values are filled in with the training mean.",
            tables.prediction_table,
            [job],
        ),
        "new-map": Panel(
            "Among the training samples",
            "New samples are hollow, in the colour of their predicted class. If they lie apart "
            "from all the others, they may come from another batch or scale: trust them less.",
            lambda table, plane: results.map_chart(plane, labels, table["predicted"]),
            [job, new.projection(chosen.procedure.preprocessing)],
            380,
        ),
    }


def theory_panels(survey: Survey, classes: int) -> dict[str, Panel]:
    formula = "formula (2.3)" if classes == 2 else "the upper bound (3.2)"
    checked: list[Job[Any]] = [survey.estimates, survey.validation]
    by_features = [survey.by_features]
    return {
        "spikes": Panel(
            "",
            "Σ is the covariance of the features within a class, and tr(Σ²) the sum of its squared "
            "eigenvalues. Numbers such as (A-i) and (2.3) are the paper's.",
            lambda verdict: verdict.sentence,
            [survey.spikes],
        ),
        "predicted": Panel(
            "Predicted beside observed error",
            f"For the paper's rule on all features. The prediction is {formula}, from the "
            "estimates at the foot of this section.",
            lambda found, result: results.class_error_chart(
                {"Cross-validated": result}, found.classes["predicted"].to_numpy()
            ),
            checked,
            rows_height(classes),
        ),
        "spectrum": Panel(
            "Spectrum within the classes",
            "An eigenvalue λ is the variance along one principal direction. Few samples inflate "
            "it; the bars have that noise taken off. A few tall bars are spikes.",
            lambda found: estimates.spectrum_chart(found.spectrum),
            [survey.estimates],
            rows_height(classes),
        ),
        "by-features": Panel(
            "Error as features are added",
            "Markers are observed by leave-one-out, averaged over random subsets of the features, "
            f"with 95% intervals. Lines are {formula}.",
            partial(estimates.growth_chart, what="features"),
            by_features,
            320,
        ),
        "by-samples": Panel(
            "Error as samples are added",
            "Markers are observed on other samples, averaged over random training sets, with 95% "
            f"intervals. Lines are {formula}.",
            partial(estimates.growth_chart, what="samples"),
            [survey.by_samples],
            320,
        ),
        "a-i": Panel(
            "(A-i): does no direction dominate?",
            "tr(Σ⁴)/tr(Σ²)² is 1 when one direction holds all of a class's variance. The theorems "
            "need it to fall towards 0 as features are added; levelling off signals a spike.",
            partial(estimates.subset_ratio_chart, column="a_i"),
            by_features,
            280,
        ),
        "a-v": Panel(
            "(A-v): is the noise spread out?",
            "δ′Σδ/κ is the share of the rule's variance κ that comes from noise along δ, the line "
            "between two class means. The theorems need this to fall towards 0 too.",
            partial(estimates.subset_ratio_chart, column="a_v"),
            by_features,
            280,
        ),
        "class-estimates": Panel(
            "Estimates for each class",
            "n counts independent samples. tr(Σ) is the total variance, and tr(Σ²) sets how much "
            "noise enters a squared distance.",
            tables.class_estimates,
            checked,
        ),
        "pair-estimates": Panel(
            "Estimates for each pair",
            "Δ = ‖δ‖² is the squared distance between the two means, less sampling noise, and κ "
            "the variance of the rule's statistic. The chance of choosing the rival is about "
            "Φ(−Δ/(2√κ)), where Φ is the normal distribution function.",
            tables.pair_estimates,
            [survey.estimates],
        ),
    }
