"""The Classify page's report, from Python."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import procedure_of
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import NewSamples, unlabelled_rows
from hdviz.analysis.upload.workbench import Workbench
from hdviz.data.dataset import Dataset
from hdviz.errors import InputError, quoted, require
from hdviz.model.seeds import read_seed
from hdviz.report.document.html import Report


def write_report(
    path: str | PathLike[str],
    classifier: Any,
    X: Any,
    y: Any = None,
    groups: Any = None,
    batches: Any = None,
    *,
    new: Any = None,
    seed: int = 0,
    title: str = "Classification report",
) -> Path:
    """Write everything that the Classify page shows to one HTML file, which opens offline.

    It holds the validated error, the check of the data, any batches, the features, the theory, a
    methods paragraph and the Python that gives the same numbers.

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
    if (procedure := procedure_of(classifier)) is None:
        text = f"classifier is {quoted(classifier)}. Give an AutoClassifier or DistanceClassifier."
        raise InputError(text, code="wrong_type", argument="classifier")
    data = _dataset(X, y, groups, batches)
    analysis = Analysis(str(title), Workbench(data), procedure, read_seed(seed), "")
    samples = unlabelled_rows(analysis.workbench) if new is None else _new_samples(new, data)
    report = Report(analysis, samples, data.notes)
    for job in report.methods_jobs:
        job.result()  # without these there is no report, so their problems are raised
    for job in report.jobs:
        while not job.finished:
            job.advance()
    file.write_text(report.html(), encoding="utf-8")
    return file


def _dataset(X: Any, y: Any, groups: Any, batches: Any) -> Dataset:
    given = {"labels": y, "subjects": groups, "batches": batches}
    if isinstance(X, Dataset):
        data = X
    elif y is None:
        text = "y is missing. Give each sample's class, or a Dataset as X."
        raise InputError(text, code="no_labels", argument="y")
    else:
        samples = Samples.of(X, y, groups, batches)
        table = pd.DataFrame(samples.values, samples.ids, samples.feature_names, copy=False)
        data = Dataset(table, pd.Series(index=table.index))
    rows = data.features.index
    columns: dict[str, Any] = {}
    for name, column in given.items():
        if column is None:
            continue
        if np.size(column) != len(rows):
            text = f"There are {len(rows):,} samples but {np.size(column):,} {name}. Give one each."
            raise InputError(text, code="wrong_length")
        columns[name] = pd.Series(np.asarray(column, dtype=object).ravel(), rows).infer_objects()
    return replace(data, **columns)


def _new_samples(new: Any, training: Dataset) -> NewSamples:
    if not isinstance(new, Dataset):
        table = pd.DataFrame(new)
        if not isinstance(new, pd.DataFrame) and table.shape[1] == training.features.shape[1]:
            table.columns = training.features.columns
        new = Dataset(table, pd.Series(index=table.index, dtype=object))
    return NewSamples(new, training, "")
