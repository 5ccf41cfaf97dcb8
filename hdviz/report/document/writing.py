"""The Classify page's report, from Python."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.columns import covariate_table, ids_of, in_order_of, require_rows
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.screening import read_consequences
from hdviz.analysis.learners.procedure import own_procedure
from hdviz.analysis.learners.thresholds import needs_two
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import NewSamples, unlabelled_rows
from hdviz.analysis.upload.workbench import Workbench
from hdviz.analysis.validation.performance import PREVALENCE
from hdviz.analysis.validation.positive import positive_class
from hdviz.data.dataset import Dataset
from hdviz.errors import InputError, require
from hdviz.jobs import Job
from hdviz.model.seeds import read_seed
from hdviz.progress import Steps, each, finish
from hdviz.report.document.html import Report


def write_report(
    path: str | PathLike[str],
    classifier: Any,
    X: Any,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    *,
    covariates: Any = None,
    consequences: Any = None,
    positive: Any = None,
    prevalence: float | None = None,
    new: Any = None,
    seed: int = 0,
    title: str = "Classification report",
) -> Path:
    """Write everything that the Classify page shows to one HTML file, which opens offline.

    It holds the validated error, the check of the data, the covariates, any batches, the features,
    a methods paragraph, an appendix and the Python that gives the same numbers.

    Parameters
    ----------
    path : str or Path
        The file to write. One that exists is replaced.
    classifier : AutoClassifier, DistanceClassifier or str
        What to validate, or the key of a rule.
    X : Dataset, DataFrame or array
        The samples, one in each row. A Dataset brings its own classes, subjects and batches.
    y : array-like, optional
        Each sample's class.
    groups, batches : array-like, optional
        Each sample's subject and batch, as for `cross_validate`.
    covariates, consequences
        As for `cross_validate`. A Dataset brings its own covariates.
    positive : str, optional
        Of two classes, the one that sensitivity is about. By default the last in sorted order,
        unless only that one is named like a control.
    prevalence : float, optional
        How common that class is where the classifier will be used. It adds predictive values.
    new : Dataset, DataFrame or array, optional
        Samples to classify. Those of a Dataset that have a class serve as an external validation.
        By default, the rows of a Dataset `X` that have no class.
    seed : int, default 0
        Decides the folds and the shuffles.
    title : str
        The report's heading.

    Returns
    -------
    Path
        The file that was written.

    Examples
    --------
    >>> import tempfile
    >>> data = hdviz.load_example("coffee")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = hdviz.write_report(f"{folder}/coffee.html", hdviz.DistanceClassifier(), data)
    ...     print("We analysed 56 samples" in file.read_text(encoding="utf-8"))
    True
    """
    require(path, str | PathLike, "path", "Give the name of the file to write.")  # type: ignore[arg-type]
    if not (file := Path(path)).parent.is_dir() or file.is_dir():
        text = f"{file} cannot be written. Name a file in a folder that exists."
        raise InputError(text, code="unwritable", argument="path")
    procedure, data = own_procedure(classifier), _dataset(X, y, groups, batches, covariates)
    workbench = Workbench(data)
    positive_class(labels := workbench.samples.labels, positive)
    if prevalence is not None and len(labels) != 2:
        raise InputError(needs_two("prevalence", len(labels)), code="not_two")
    analysis = Analysis(
        str(title),
        workbench,
        procedure,
        read_seed(seed),
        "",
        detected=positive,
        prevalence=None if prevalence is None else PREVALENCE.read(prevalence, "prevalence"),
        consequences=None
        if consequences is None
        else read_consequences(consequences, workbench.samples),
    )
    samples = unlabelled_rows(analysis.workbench) if new is None else _new_samples(new, data)
    report = Report(analysis, samples, data.notes)
    finish(each(map(_attempt, report.jobs)), "Writing the report")
    for job in report.methods_jobs:
        job.result()  # without these there is no report, so their problems are raised
    file.write_text(report.html(), encoding="utf-8")
    return file


def _attempt(job: Job[Any]) -> Steps[None]:
    while not job.finished:
        job.advance()
        yield job.progress


def _dataset(X: Any, y: Any, groups: Any, batches: Any, covariates: Any) -> Dataset:
    """A Dataset keeps whatever is not given beside it."""
    if not isinstance(X, Dataset):
        if y is None:
            text = "y is missing. Give each sample's class, or a Dataset as X."
            raise InputError(text, code="no_labels", argument="y")
        samples = Samples.as_given(X, None)
        table = pd.DataFrame(samples.values, samples.ids, samples.feature_names, copy=False)
        ids, data = ids_of(X), Dataset(table, pd.Series(index=table.index))
    else:
        ids, data = X.features.index, X
    rows, columns = data.features.index, dict[str, Any]()
    given = [("labels", "label", "y", y), ("subjects", "subject", "groups", groups)]
    for name, what, argument, column in [*given, ("batches", "batch", "batches", batches)]:
        if column is not None:
            entries = np.asarray(in_order_of(ids, column, argument), dtype=object).ravel()
            require_rows(len(entries), len(rows), what, argument)
            columns[name] = pd.Series(entries, rows).infer_objects()
    if covariates is not None:
        fields = covariate_table(in_order_of(ids, covariates, "covariates"), len(rows))
        columns["covariates"] = fields.set_axis(rows)
    return replace(data, **columns)


def _new_samples(new: Any, training: Dataset) -> NewSamples:
    if not isinstance(new, Dataset):
        table = pd.DataFrame(new)
        if not isinstance(new, pd.DataFrame) and table.shape[1] == training.features.shape[1]:
            table.columns = training.features.columns
        new = Dataset(table, pd.Series(index=table.index, dtype=object))
    return NewSamples(new, training, "")
