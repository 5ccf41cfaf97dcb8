"""What the check of the data found, and the batches."""

from functools import partial

import pandas as pd

from hdviz.analysis.checks.data_check import DataCheck
from hdviz.analysis.inspection.projection import for_batches
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.validation.result import Validation
from hdviz.charts import samples as charts
from hdviz.report.exhibits.exhibit import Exhibit, rows_height


def _all_clear(check: DataCheck) -> str:
    found = len(check.notes) or len(check.cells) or check.samples["outlying"].any()
    return "" if found else "The check found no outlying sample or cell, and no copies."


def _outlying_samples(check: DataCheck) -> pd.DataFrame:
    found = check.samples[check.samples["outlying"]].sort_values("distance", ascending=False)
    return found[["sample", "class", "distance"]].round(1).rename(columns=str.capitalize)


def _outlying_cells(check: DataCheck) -> pd.DataFrame:
    usual = [
        f"{low:.3g} to {high:.3g}"
        for low, high in check.cells[["usual_low", "usual_high"]].to_numpy()
    ]
    found = check.cells[["sample", "feature", "value"]].assign(usual=usual)
    return found.rename(columns=str.capitalize)


def _copies(check: DataCheck) -> pd.DataFrame:
    rows = [
        [", ".join(map(str, members["sample"])), members["kind"].iloc[0]]
        for _, members in check.copies.groupby("group")
    ]
    return pd.DataFrame(rows, columns=["Samples", "Kind"])


def check_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    """Only those that apply to these data."""
    check, labels = [analysis.workbench.check], analysis.samples.labels
    exhibits = {
        "clear": Exhibit("", "", _all_clear, check, optional=True),
        "outlying-cells": Exhibit(
            "Outlying cells",
            "Values far outside their feature's usual range. They are used as they are.",
            _outlying_cells,
            check,
            optional=True,
        ),
        "outlying-samples": Exhibit(
            "Outlying samples",
            "Distance from the other samples, where 1 is typical. They are used as they are.",
            _outlying_samples,
            check,
            optional=True,
        ),
        "copies": Exhibit(
            "Copies", "The samples of a row count as one subject.", _copies, check, optional=True
        ),
    }
    if not analysis.samples.missing:
        return exhibits
    most = analysis.procedure.preprocessing.max_missing
    return exhibits | {
        "missing-samples": Exhibit(
            "Missing values by sample",
            "A gap is filled in with its feature's training mean. The automatic rule also tries "
            "taking it as a value too low to measure.",
            lambda found: charts.missing_by_sample_chart(found.samples, labels),
            check,
            rows_height(len(labels)),
            rows=labels,
        ),
        "missing-features": Exhibit(
            "Missing values by feature",
            "Features past the limit are left out, unless one class has them in 70% of its "
            "samples. That is decided afresh in each fold, so the count there can differ.",
            lambda found: charts.missing_by_feature_chart(found.features, most),
            check,
            rows_height(len(labels)),
        ),
    }


def _batch_errors(result: Validation) -> pd.DataFrame:
    assert result.batches
    errors = result.batches.errors
    shares = [
        "cannot be left out" if pd.isna(error) else f"{error:.1%}" for error in errors["error"]
    ]
    columns = {"Batch left out": errors["batch"], "Samples": errors["samples"], "Error": shares}
    return pd.DataFrame(columns)


def batch_exhibits(analysis: Analysis) -> dict[str, Exhibit]:
    samples, verdict = analysis.samples, [analysis.evaluations[0].verdict]
    if samples.batches is None:
        return {}
    height = max(340, rows_height(len(samples.batch_names)))
    return {
        "batch-summary": Exhibit("", "", lambda result: result.batches.summary, verdict),
        "batches": Exhibit(
            "Class against batch",
            "Where batches differ in their mix of classes, a rule can do well by recognising the "
            "batch.",
            partial(charts.batch_chart, samples),
            [],
            height,
        ),
        "batch-map": Exhibit(
            "The samples, coloured by batch",
            "The first two principal components of the scaled features. Batches that lie apart "
            "here differ in what was measured, whatever the cause.",
            partial(charts.batch_map_chart, labels=samples.labels),
            [analysis.workbench.projection(for_batches(analysis.procedure.preprocessing))],
            height,
        ),
        "batch-errors": Exhibit(
            "Leaving out whole batches",
            "Each batch is classified by a rule that was trained on the others, as a new batch "
            "would be. The error is the mean over the batch's classes.",
            _batch_errors,
            verdict,
        ),
    }
