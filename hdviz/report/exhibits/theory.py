"""What the paper's theory says of a data set."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import Estimates, EstimationSet, estimate
from hdviz.analysis.estimates.spikes import judge_spikes
from hdviz.analysis.estimates.subsets import growth_steps
from hdviz.analysis.learners.classifiers import own_learner
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.workbench import PAPER
from hdviz.analysis.validation.cross_validation import figure_steps
from hdviz.analysis.validation.result import Validation
from hdviz.charts import estimates, results
from hdviz.experiments.fitting import fit_scenario, fit_steps, misfit
from hdviz.jobs import Job
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.progress import Steps
from hdviz.report.exhibits.exhibit import Exhibit, rows_height

# How the page lays the exhibits out.
MODEL_ROW = ["fit", "model"]
THEORY_ROWS = (
    ["spikes"],
    ["predicted", "spectrum"],
    MODEL_ROW,
    ["by-features", "by-samples"],
    ["a-i", "a-v"],
    ["class-estimates", "pair-estimates"],
)


def _growth(study: Job[EstimationSet], over: str) -> Steps[pd.DataFrame]:
    return (yield from growth_steps((yield from study.steps()), over))


def _fit(study: Job[EstimationSet], observed: Job[pd.DataFrame]) -> Steps[pd.DataFrame]:
    table = yield from observed.steps()
    return (yield from fit_steps(study.result(), table))


class Survey:
    """What the data say about the theory. No feature is selected."""

    def __init__(self, samples: Samples, preprocessing: Preprocessing) -> None:
        self.study = Job.of(
            "Preparing the samples.", partial(EstimationSet.of, samples, preprocessing)
        )
        self.estimates = Job.of("Estimating.", estimate, self.study)
        self.spikes = Job.of("Looking for spikes.", judge_spikes, self.study)
        paper = own_learner(Procedure(PAPER, preprocessing), samples)
        self.validation = Job("Cross-validating.", partial(figure_steps, paper, quick=True))
        self.by_features, self.by_samples = (
            Job("Trying parts of the data.", partial(_growth, self.study, over))
            for over in ("features", "samples")
        )
        self.scenario = Job.of("Fitting a model.", fit_scenario, self.study)
        self.fit = Job("Trying the model.", partial(_fit, self.study, self.by_samples))


def survey_of(analysis: Analysis) -> Survey:
    preprocessing = replace(analysis.procedure.preprocessing, select=None)
    return analysis.workbench.remembered(
        (Survey, preprocessing), lambda: Survey(analysis.samples, preprocessing)
    )


def class_estimates(estimates: Estimates, result: Validation) -> pd.DataFrame:
    titles = {"class": "Class", "samples": "n", "trace": "tr(Σ)", "trace_squared": "tr(Σ²)"}
    errors = {"Predicted": estimates.classes["predicted"], "Observed": result.classes["error"]}
    shares = {title: column.map("{:.1%}".format) for title, column in errors.items()}
    return estimates.classes[list(titles)].rename(columns=titles).assign(**shares)


def pair_estimates(estimates: Estimates) -> pd.DataFrame:
    titles = {"class": "Class", "other": "Rival", "delta": "Δ", "signal_variance": "δ′Σδ"}
    return estimates.pairs.rename(columns=titles | {"kappa": "κ"})


def fit_sentence(table: pd.DataFrame) -> str:
    model = (
        "The model is Gaussian, with these data's sample sizes, spikes, mean differences and "
        "remaining noise."
    )
    if table.empty:
        return f"{model} There are too few samples to test it."
    widest = 100 * (table["predicted"] - table["observed"]).abs().max()
    return (
        f"{model} Its balanced error for the paper's rule is {100 * misfit(table)[0]:.1f} points "
        "from the observed one on average. For one class at one sample size, the widest gap is "
        f"{widest:.1f} points. "
        "It knows nothing of single features, so other rules may do better or worse on the data."
    )


def theory_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    survey, classes = survey_of(analysis), len(analysis.samples.labels)
    formula = "formula (2.3)" if classes == 2 else "the joint normal estimate"
    if classes > MOST_POPULATIONS:
        formula = "the bound (3.2), or guessing if that is less"
    checked: list[Job[Any]] = [survey.estimates, survey.validation]
    by_features = [survey.by_features]
    return {
        "spikes": Exhibit(
            "",
            "Σ is the covariance of the features within a class, and tr(Σ²) the sum of its squared "
            "eigenvalues. Numbers such as (A-i) and (2.3) are the paper's.",
            lambda verdict: verdict.sentence,
            [survey.spikes],
        ),
        "predicted": Exhibit(
            "Predicted beside observed error",
            f"For the paper's rule on all features. The prediction is {formula}, from the "
            "estimates at the foot of this section.",
            lambda found, result: results.class_error_chart(
                {"Cross-validated": result}, found.classes["predicted"].to_numpy()
            ),
            checked,
            rows_height(classes),
        ),
        "spectrum": Exhibit(
            "Spectrum within the classes",
            "An eigenvalue λ is the variance along one principal direction. Few samples inflate "
            "it. The bars have that noise taken off, and the diamonds avoid it by comparing two "
            "halves of the samples. A few tall bars are spikes.",
            lambda found: estimates.spectrum_chart(found.spectrum),
            [survey.estimates],
            rows_height(classes),
        ),
        "fit": Exhibit(
            "A model like these data",
            "The paper's rule as samples are added. Markers are observed, and lines are simulated "
            "from the model. The faint ones are single classes.",
            estimates.fit_chart,
            [survey.fit],
            320,
        ),
        "model": Exhibit("How well the model fits", "", fit_sentence, [survey.fit]),
        "by-features": Exhibit(
            "Error as features are added",
            "Markers are observed by leave-one-out, averaged over random subsets of the features, "
            f"with 95% intervals. Lines are {formula}. Preprocessing is done once and a subject "
            "gives one sample, so the last markers can differ from the cross-validated errors.",
            partial(estimates.growth_chart, what="features"),
            by_features,
            320,
        ),
        "by-samples": Exhibit(
            "Error as samples are added",
            "Markers are observed on other samples, averaged over random training sets, with 95% "
            f"intervals. Lines are {formula}.",
            partial(estimates.growth_chart, what="samples"),
            [survey.by_samples],
            320,
        ),
        "a-i": Exhibit(
            "(A-i): does no direction dominate?",
            "tr(Σ⁴)/tr(Σ²)² is 1 when one direction holds all of a class's variance. The theorems "
            "need it to fall towards 0 as features are added; levelling off signals a spike.",
            partial(estimates.subset_ratio_chart, column="a_i"),
            by_features,
            280,
        ),
        "a-v": Exhibit(
            "(A-v): is the noise spread out?",
            "δ′Σδ/κ is the share of the rule's variance κ that comes from noise along δ, the line "
            "between two class means. The theorems need this to fall towards 0 too.",
            partial(estimates.subset_ratio_chart, column="a_v"),
            by_features,
            280,
        ),
        "class-estimates": Exhibit(
            "Estimates for each class",
            "n counts independent samples. tr(Σ) is the total variance, and tr(Σ²) sets how much "
            "noise enters a squared distance.",
            class_estimates,
            checked,
        ),
        "pair-estimates": Exhibit(
            "Estimates for each pair",
            "Δ = ‖δ‖² is the squared distance between the two means, less sampling noise, and κ "
            "the variance of the rule's statistic. The chance of choosing the rival is about "
            "Φ(−Δ/(2√κ)), where Φ is the normal distribution function.",
            pair_estimates,
            [survey.estimates],
        ),
    }
