"""Classes for new samples and, where the true ones are known, how well they were predicted."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import Classified, NewSamples
from hdviz.analysis.validation.external import ExternalValidation
from hdviz.analysis.validation.result import Validation
from hdviz.charts import results
from hdviz.charts.samples import map_chart
from hdviz.errors import Note
from hdviz.jobs import Job
from hdviz.phrases import counted, listed
from hdviz.report.exhibits.exhibit import Content, Exhibit, rows_height
from hdviz.report.exhibits.results import auc_table, class_table

_ASSUMPTION = "frequencies"  # the code of a note that is no warning
_SURE = 0.995  # a few dozen samples cannot vouch for more


def forecast_for(analysis: Analysis, new: NewSamples) -> Job[Classified]:
    chosen, *paper = (evaluation.model for evaluation in analysis.evaluations)
    return new.forecast(chosen, analysis.threshold, *paper)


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


def prediction_exhibits(job: Job[Classified]) -> dict[str, Exhibit]:
    return {
        "outcome": Exhibit("", "", _outcome, [job]),
        "new-notes": Exhibit("", "", _warnings, [job], optional=True),
        "assumption": Exhibit("", "", _assumption, [job], optional=True),
        "predictions": Exhibit(
            "Predictions",
            "Confidence is the probability of the predicted class, calibrated on held-out samples.",
            _prediction_table,
            [job],
            optional=True,
        ),
    }


def _artefact_warning(result: Validation) -> tuple[Note, ...]:
    if result.explanation and result.verdict == "explained":
        rivals = listed(result.explanation.names, 4)
        text = f"This model may read {rivals} and not the class, so its answers cannot be trusted."
        return (Note(text, code="explained"),)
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


def new_batch_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    return {
        "new-batch": Exhibit(
            "", "", _artefact_warning, [analysis.evaluations[0].verdict], optional=True
        )
    }


def new_map_exhibits(analysis: Analysis, new: NewSamples) -> dict[str, Exhibit]:
    if len(new.absent) and not new.allow_absent:
        return {}
    labels, preprocessing = analysis.samples.labels, analysis.procedure.preprocessing
    return {
        "new-map": Exhibit(
            "Among the training samples",
            "New samples are hollow, in the colour of their predicted class, or grey without one. "
            "If they lie apart from all the others, they may come from another batch or scale.",
            lambda forecast, plane: map_chart(plane, labels, forecast.table["predicted"]),
            [forecast_for(analysis, new), new.projection(analysis.samples, preprocessing)],
            380,
            optional=True,
        )
    }


def external_exhibits(
    job: Job[Classified], labels: pd.Index, positive: int = 1
) -> dict[str, Exhibit]:
    """They stay out of sight unless some new samples have a class."""

    def exhibit(
        title: str, caption: str, build: Callable[[ExternalValidation], Content], height: int = 0
    ) -> Exhibit:
        def known(forecast: Classified) -> Content:
            return build(forecast.external) if forecast.external else ""

        return Exhibit(title, caption, known, [job], height, optional=True)

    height = rows_height(len(labels))
    return {
        "external": Exhibit("", "", _external_outcome, [job], optional=True),
        "external-confusion": exhibit(
            "Who was mistaken for whom", "", results.confusion_chart, height
        ),
        "external-roc": exhibit(
            "ROC curve of the new samples",
            "",
            lambda result: (
                results.roc_chart(result, result.outcomes.threshold, positive)
                if len(result.aucs)
                else ""
            ),
            height,
        ),
        "external-classes": exhibit("Errors on the new samples", "", class_table),
        "external-auc": exhibit("Area under the curve", "", partial(auc_table, positive=positive)),
    }
