"""How well the classes separate."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.workbench import PAPER, Evaluation
from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.result import Validation
from hdviz.charts import results
from hdviz.charts.results import area_text, count_text
from hdviz.charts.style import Figure
from hdviz.phrases import short_percent
from hdviz.report.exhibits.exhibit import Exhibit, rows_height
from hdviz.report.tables import with_interval
from hdviz.rules.catalog import RULES

_WAITING = "…"


def rule_table(evaluations: Sequence[Evaluation]) -> pd.DataFrame:
    """As far as each evaluation has come."""
    rows = []
    for evaluation in evaluations:
        if (result := evaluation.result) is None:
            rows.append(
                [
                    evaluation.title,
                    (evaluation.validation.problem and "no result") or _WAITING,
                    "",
                    "",
                ]
            )
            continue
        error = with_interval(result.balanced_error, *result.balanced_interval)
        p_value = _WAITING if result.test is None else f"{result.test.p_value:.3g}"
        if result.test and not result.test.as_good:
            p_value += " (its floor)"
        if result.test and not result.test.possible:
            p_value = "no test is possible"
        rows.append(
            [evaluation.title, error, p_value, result.scheme.replace(" cross-validation", "")]
        )
    columns = ["Rule", "Balanced error (95% interval)", "Permutation p-value", "Cross-validation"]
    return pd.DataFrame(rows, columns=columns)


def class_table(result: Performance) -> pd.DataFrame:
    rows = [
        [label, f"{count_text(errors)} of {samples:,}", with_interval(*error)]
        for label, samples, errors, *error in result.classes[
            ["class", "samples", "errors", "error", "low", "high"]
        ].to_numpy(dtype=object)
    ]
    return pd.DataFrame(rows, columns=["Class", "Misclassified", "Error (95% interval)"])


def auc_table(result: Performance, positive: int = 1) -> pd.DataFrame:
    labels, areas = result.outcomes.labels, result.aucs[["auc", "low", "high"]].to_numpy()
    names = [labels[positive]] * len(areas) if len(labels) == 2 else result.aucs["class"]
    texts = ["{} ({} to {})".format(*map(area_text, row)) for row in areas]
    return pd.DataFrame({"Class against the rest": names, "AUC (95% interval)": texts})


def threshold_table(result: Performance, analysis: Analysis) -> pd.DataFrame:
    threshold, labels, positive = analysis.in_force, result.outcomes.labels, analysis.positive
    figures = ["value", "low", "high"]
    rows = [
        [f"{row['measure'].capitalize()}: {row['class']} recognised", with_interval(*row[figures])]
        for _, row in result.at_threshold(threshold, labels[positive]).iterrows()
    ]
    if prevalence := analysis.prevalence:
        assumed = f"if {short_percent(prevalence)} are {labels[positive]}"
        values = result.predictive_values(prevalence, labels[positive], threshold)
        rows += [
            [
                f"{row['measure'].capitalize()}, {assumed}",
                with_interval(*row[figures]),
            ]
            for _, row in values.iterrows()
        ]
    return pd.DataFrame(
        rows, columns=[f"At a threshold of {threshold:.4g}", "Share (95% interval)"]
    )


def misclassified_table(result: Validation) -> pd.DataFrame | str:
    outcomes = result.outcomes
    votes = (outcomes.predicted[..., None] == np.arange(len(outcomes.labels))).sum(axis=0)
    votes[np.arange(len(votes)), outcomes.classes] = 0
    samples = result.samples.assign(predicted=outcomes.labels[votes.argmax(axis=1)])
    wrong = samples[samples["wrong"] > 0].sort_values("margin")
    titles = {"sample": "Sample", "class": "Class", "predicted": "Mistaken for"}
    titles |= {"wrong": "Wrong in"} if result.repeats > 1 else {"margin": "Margin"}
    counts = (wrong["wrong"] * result.repeats).round()
    wrong = wrong.assign(wrong=counts.map(lambda count: f"{count:.0f} of {result.repeats} repeats"))
    return wrong[list(titles)].rename(columns=titles) if len(wrong) else "None."


def _explain(title: str, model: Fitted) -> str:
    if model.choice:
        return model.choice.explanation
    summary = RULES[model.procedure.rule].summary
    if model.procedure.rule == PAPER:
        return summary
    return (
        f"{title}: {summary} The paper's rule differs: it takes the plain distance to each class "
        "mean, with every direction weighed alike, less the sampling noise."
    )


def result_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    evaluations, labels = analysis.evaluations, analysis.samples.labels
    chosen, paper, height = evaluations[0], evaluations[-1], rows_height(len(labels))
    own, both = [chosen.validation], [evaluation.validation for evaluation in evaluations][::-1]

    def margins() -> Figure | None:
        if result := chosen.validation.value:
            return results.margin_chart(result)
        if (result := paper.glance.value) and not chosen.validation.problem:
            return results.margin_chart(result, "A first look, with the paper's rule")
        return None

    def errors() -> Figure | None:
        known = {evaluation.title: evaluation.validation.value for evaluation in evaluations}
        return results.class_error_chart(known) if any(known.values()) else None

    exhibits = {
        "notes": Exhibit("", "", lambda result: result.notes, [chosen.verdict], optional=True),
        "margins": Exhibit(
            "Each sample, when held out",
            "The margin is half the lead, in score, of a sample's own class over its best rival. "
            "It is averaged over any repeats. The worst mistakes are named.",
            margins,
            [paper.glance, chosen.validation],
            height,
            early=True,
            rows=labels,
        ),
        "errors": Exhibit(
            "Error for each class",
            "Every sample is classified by a rule that was trained without it. "
            "A small class gives a wide interval.",
            errors,
            both,
            height,
            early=True,
            rows=labels,
        ),
        "rules": Exhibit(
            "",
            "The balanced error is the mean of the classes' errors. The p-value is the chance of "
            "doing as well with shuffled labels; at its floor, no shuffle did as well.",
            partial(rule_table, evaluations),
            [*both, *(evaluation.verdict for evaluation in evaluations)],
            early=True,
        ),
        "why": Exhibit("", "", partial(_explain, chosen.title), [chosen.model]),
        "roc": Exhibit(
            "ROC curve",
            "Sensitivity is the share of a class that is recognised, and specificity the share of "
            "the rest that is not taken for it. The curve runs through every threshold.",
            partial(results.roc_chart, threshold=analysis.in_force, positive=analysis.positive),
            own,
            340,
        ),
        "auc": Exhibit(
            "Area under the curve",
            "The chance that a held-out sample of the class looks more like it than one of the "
            "rest does. Guessing gives 0.5.",
            partial(auc_table, positive=analysis.positive),
            own,
        ),
    }
    if len(labels) == 2:
        exhibits["threshold"] = Exhibit(
            "",
            "The threshold governs the predictions and the saved model, but not the headline or "
            "the other errors here. One that is picked from this curve will do a little worse on "
            "new samples.",
            partial(threshold_table, analysis=analysis),
            own,
        )
    unmoved = ", before the threshold was moved" if analysis.threshold else ""
    return exhibits | {
        "calibration": Exhibit(
            "Can the probabilities be trusted?",
            "Held-out samples in bands of confidence, with each class counting alike. A point "
            "above the line was right more often than stated. The Brier score is the mean squared "
            "error of the probabilities.",
            results.calibration_chart,
            own,
            340,
        ),
        "confusion": Exhibit(
            f"Who is mistaken for whom{unmoved}",
            "Where the folds are repeated, a count is the mean over the repeats.",
            results.confusion_chart,
            own,
            height,
        ),
        "classes": Exhibit(f"Errors in numbers{unmoved}", "", class_table, own),
        "misclassified": Exhibit(f"Misclassified samples{unmoved}", "", misclassified_table, own),
    }
