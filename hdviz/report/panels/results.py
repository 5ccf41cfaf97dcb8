"""How well the classes separate."""

from collections.abc import Sequence
from functools import partial

from hdviz.analysis.procedure import AUTO
from hdviz.charts import results
from hdviz.charts.style import Figure
from hdviz.report import tables
from hdviz.report.analyses import PAPER, Trial
from hdviz.report.panels.panel import Panel, rows_height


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
