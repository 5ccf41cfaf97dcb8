"""Classes for new samples and, where the true ones are known, how well they were predicted."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from hdviz.analysis.evidence.external import ExternalValidation
from hdviz.analysis.validation import Validation
from hdviz.charts import results
from hdviz.charts.samples import map_chart
from hdviz.errors import Note
from hdviz.jobs import Job
from hdviz.phrases import counted, listed
from hdviz.report.case import Case
from hdviz.report.new_samples import Classified, NewSamples
from hdviz.report.panels.panel import Content, Panel, rows_height
from hdviz.report.panels.results import auc_table, class_table

_ASSUMPTION = "frequencies"  # the code of a note that is no warning
_SURE = 0.995  # a few dozen samples cannot vouch for more


def forecast_for(case: Case, new: NewSamples) -> Job[Classified]:
    chosen, *paper = (trial.model for trial in case.trials)
    return new.forecast(chosen, case.threshold, *paper)


def _prediction_table(forecast: Classified) -> pd.DataFrame:
    """Without each class's probability and score, which are for the CSV."""
    table = forecast.table
    shares = ["over 99%" if share > _SURE else f"{share:.0%}" for share in table["confidence"]]
    table = table.assign(confidence=shares).astype(object)
    table.loc[forecast.table["unlike"], ["predicted", "confidence"]] = (
        "none: unlike the training data",
        "",
    )
    names = ["sample", "predicted", "confidence", "given class", "paper's rule"]
    names += ["missing"] if table["missing"].any() else []
    if table["trained_on"].any():
        table["trained on"] = ["yes" if seen else "" for seen in table["trained_on"]]
        names.append("trained on")
    return table.filter(names).fillna("").rename(columns=str.capitalize)


def _outcome(forecast: Classified) -> str:
    table, chosen = forecast.table, forecast.table["predicted"].dropna()
    shares = listed(f"{n:,} as {name}" for name, n in chosen.value_counts().sort_index().items())
    sentences = [f"{counted(len(chosen), 'sample')} classified: {shares}." if len(chosen) else ""]
    if unlike := len(table) - len(chosen):
        sentences.append(f"{counted(unlike, 'sample gets', 'samples get')} no class.")
    if "paper's rule" in table and len(chosen):
        same = (table["paper's rule"] == table["predicted"]).sum()
        sentences.append(f"The paper's rule agrees on {same:,}.")
    if threshold := forecast.model.threshold:
        sentences.append(f"The threshold is {threshold:.4g}.")
    return " ".join(filter(None, sentences))


def _warnings(forecast: Classified) -> tuple[Note, ...]:
    return tuple(note for note in forecast.notes if note.code != _ASSUMPTION)


def _external_outcome(forecast: Classified) -> str:
    if forecast.external is None:
        return ""
    sentences = [forecast.external.headline]
    if forecast.table["unlike"].any():
        sentences.append("Here a sample without a class counts with the one that it leans to.")
    if forecast.moved:
        sentences.append(
            "If you moved the threshold while watching these figures, they are no longer an "
            "independent test."
        )
    return " ".join(sentences)


def _assumption(forecast: Classified) -> str:
    if forecast.table["unlike"].all():
        return ""
    return " ".join(note for note in forecast.notes if note.code == _ASSUMPTION)


def prediction_panels(job: Job[Classified]) -> dict[str, Panel]:
    return {
        "outcome": Panel("", "", _outcome, [job]),
        "new-notes": Panel("", "", _warnings, [job], optional=True),
        "assumption": Panel("", "", _assumption, [job], optional=True),
        "predictions": Panel(
            "Predictions",
            "Confidence is the probability of the predicted class, calibrated on held-out samples.",
            _prediction_table,
            [job],
            optional=True,
        ),
    }


def _batch_warning(result: Validation) -> tuple[Note, ...]:
    if not (result.batches and result.batches.notes):
        return ()
    remedy = "see the error when whole batches are left out"
    if pd.isna(result.batches.balanced_error):
        remedy = "these data cannot tell by how much, since a class depends on a single batch"
    text = (
        "The confidence holds for samples from the training batches. For another batch it can be "
        f"far too high: {remedy}."
    )
    return (Note(text, code="new_batch"),)


def new_batch_panels(case: Case) -> dict[str, Panel]:
    return {"new-batch": Panel("", "", _batch_warning, [case.trials[0].verdict], optional=True)}


def new_map_panels(case: Case, new: NewSamples) -> dict[str, Panel]:
    if len(new.absent) and not new.allow_absent:
        return {}
    labels, steps = case.samples.labels, case.procedure.preprocessing
    return {
        "new-map": Panel(
            "Among the training samples",
            "New samples are hollow, in the colour of their predicted class, or grey without one. "
            "If they lie apart from all the others, they may come from another batch or scale.",
            lambda forecast, plane: map_chart(plane, labels, forecast.table["predicted"]),
            [forecast_for(case, new), new.projection(case.samples, steps)],
            380,
            optional=True,
        )
    }


def external_panels(job: Job[Classified], labels: pd.Index, positive: int = 1) -> dict[str, Panel]:
    """They stay out of sight unless some new samples have a class."""

    def panel(
        title: str, caption: str, build: Callable[[ExternalValidation], Content], height: int = 0
    ) -> Panel:
        def known(forecast: Classified) -> Content:
            return build(forecast.external) if forecast.external else ""

        return Panel(title, caption, known, [job], height, optional=True)

    height = rows_height(len(labels))
    return {
        "external": Panel("", "", _external_outcome, [job], optional=True),
        "external-confusion": panel(
            "Who was mistaken for whom", "", results.confusion_chart, height
        ),
        "external-roc": panel(
            "ROC curve of the new samples",
            "",
            lambda result: (
                results.roc_chart(result, result.outcomes.threshold, positive)
                if len(result.aucs)
                else ""
            ),
            height,
        ),
        "external-classes": panel("Errors on the new samples", "", class_table),
        "external-auc": panel("Area under the curve", "", partial(auc_table, positive=positive)),
    }
