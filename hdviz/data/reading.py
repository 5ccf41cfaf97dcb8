"""Reading a data set: `read_dataset` at once, or `load`, `propose` and `apply` step by step."""

from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.data import limits
from hdviz.data.assembly import apply
from hdviz.data.dataset import Dataset, match_features
from hdviz.data.formats.source import Source, load, load_frame
from hdviz.data.inference.proposal import Proposal, propose
from hdviz.data.layout import Layout, Question
from hdviz.data.reasons import LeftOut
from hdviz.errors import InputError, quoted
from hdviz.phrases import listed

__all__ = [
    "Dataset",
    "Layout",
    "LeftOut",
    "Proposal",
    "Question",
    "Source",
    "apply",
    "load",
    "match_features",
    "propose",
    "read_dataset",
]

Readable: TypeAlias = str | PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame


def read_dataset(
    path: Readable,
    labels: Readable | pd.Series | ArrayLike | None = None,
    label: str | None = None,
    **corrections: Any,
) -> Dataset:
    """Read samples and their classes from a file, as the program that made it saved it.

    The format and layout are worked out from the content. Where a file can be read in two ways,
    the error names the argument that settles it. A *field* is a column when samples are in rows,
    and a row when they are in columns.

    Parameters
    ----------
    path : path, open file or DataFrame
        The data: delimited text, Excel, Parquet, R, AnnData, NumPy, MATLAB, GCT, ARFF or a GEO
        series matrix, which may be compressed or in a zip.
    labels : path, open file, DataFrame, Series or list, optional
        The classes, if they are kept apart. They are joined by sample id, and by order only if
        one of the two has no ids.
    label : str, optional
        The field that holds the classes, in `labels` if that is given.
    **corrections
        Any other part of the reading. Rows and columns are counted from 1.

        - `sample_id`, `subject`, `batch`: the name of a field, or "" for none.
        - `samples_in`: "rows" or "columns".
        - `sheet`, `label_sheet`: a sheet, a variable, or a file in a zip.
        - `separator`, `decimal`, `skip_rows`: how the text is laid out.
        - `header`: the row or column of feature names, or 0 for none.
        - `first_feature`, `last_feature`: the rows or columns at which the features begin and end.
        - `measure`: which of a sample's several columns to analyse, such as "iBAQ".
        - `shape`, `feature_id`: "long" or "wide", and a long table's column of feature names.
        - `label_id`: the field of `labels` that holds the sample ids.
        - `cls_order`: whether a CLS file's names follow its "codes" or their "appearance".
        - `class_case`: whether "a" and "A" are the "same" class or "different" ones.
        - `missing`, `zeros`: more marks of a missing value; zeros as "values" or "missing".
        - `gaps`: whether empty cells, and a long table's absent rows, are "missing" or "zeros".
        - `standards`: whether a class such as "standard" is of "controls" or one of the "classes".
        - `leave_out`, `drop_samples`, `drop_classes`: names to go on without.
        - `keep`: names, or reasons or their codes, from `left_out` to take back.

    Returns
    -------
    Dataset
        Its `notes` and `left_out` say what to check.

    Raises
    ------
    InputError
        If the file cannot be read, is past a limit, or is ambiguous.

    Examples
    --------
    >>> import io
    >>> text = "gene,s1,s2,s3,s4\\nTP53,1.5,1.2,3.1,2.8\\nMYC,0.2,0.4,0.1,0.3\\n"
    >>> design = pd.DataFrame({"sample": ["s3", "s4", "s1", "s2"], "group": list("BBAA")})
    >>> data = hdviz.read_dataset(io.StringIO(text), design)
    >>> data
    Dataset of 4 samples × 2 features
    Classes: A (2) and B (2)
    >>> data.labels["s1"], data.layout.samples_in
    ('A', 'columns')
    """
    parts = [part.name for part in fields(Layout)]
    for name in corrections.keys() - parts:
        text = f"read_dataset has no argument {quoted(name)}. It has {listed(parts)}."
        raise InputError(text, code="unknown_argument", argument=name)
    layout = Layout(label=label, **corrections)
    if isinstance(labels, list | tuple | np.ndarray | pd.Series | pd.Categorical | pd.Index):
        labels = _as_frame(labels)
    given = labels
    if isinstance(path, pd.DataFrame) and isinstance(labels, pd.DataFrame):
        labels = _in_order_of(path, labels)
    label_source = None if labels is None else _source(labels, "labels")
    # The file's bytes are let go before the values are gathered.
    data = apply(propose(_source(path, "path"), label_source, layout))
    if labels is given:
        return data
    return replace(data, notes=tuple(note for note in data.notes if note.code != "by_order"))


def _as_frame(labels: Any) -> pd.DataFrame:
    if np.ndim(labels) != 1:
        text = f"labels has the shape {np.shape(labels)}. Give one class for each sample."
        raise InputError(text, code="wrong_type", argument="labels")
    classes = pd.Series(labels)
    return classes.to_frame(classes.name if isinstance(classes.name, str) else "class")


def _in_order_of(table: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """Row numbers are no ids to the reader, but pandas keeps them through a shuffle."""
    ours, theirs = table.index, labels.index
    same = ours.is_unique and len(ours) == len(theirs) and ours.isin(theirs).all()
    return labels.loc[ours] if same and not ours.equals(theirs) else labels


def _source(given: Any, argument: str) -> Source:
    what = "the label table" if argument == "labels" else "the table"
    if isinstance(given, pd.DataFrame):
        return load_frame(given, what)
    name = given if isinstance(given, str | PathLike) else getattr(given, "name", what)
    try:
        if isinstance(given, str | PathLike):
            limits.check_bytes((file := Path(given)).stat().st_size)
            return load(file.read_bytes(), file.name)
        if hasattr(given, "read"):
            return load(limits.read_within_limit(given), Path(str(name)).name)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        text = f"{str(name)[:200]} cannot be opened: {cause}. Check the path."
        raise InputError(text, code="cannot_open", argument=argument) from error
    text = f"{argument} is {quoted(given)}. Give a path, an open file or a DataFrame."
    raise InputError(text, code="wrong_type", argument=argument)
