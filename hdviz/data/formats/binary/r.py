"""The data frames, matrices and vectors of R's .rds and .RData files."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from hdviz.data.formats.binary.arrays import Tables, array_tables
from hdviz.data.formats.binary.r_stream import CODE, LIST, LOGICAL, Item, Stream
from hdviz.data.headings import made_unique
from hdviz.errors import InputError
from hdviz.phrases import named


def r_tables(content: bytes) -> Tables:
    file, several = io.BytesIO(content), content.startswith(b"RD")
    if several:
        file.readline()
    stored = Stream(file).item()
    variables = dict(stored.value or ()) if several else {"": stored}
    try:
        return array_tables({name: _plain(item) for name, item in variables.items()})
    except InputError as error:
        classes = [name for item in variables.values() for name in _classes(item)]
        if not classes:
            raise
        raise InputError(
            f"The R file holds an object of class {named(classes[:1])}, which is not read. Save "
            "its matrix, such as assay(x) or exprs(x), as the data, and "
            "as.data.frame(colData(x)) or pData(x) as the label file.",
            code="unread_format",
        ) from error


def _classes(item: Item) -> list[str]:
    return list(item.attribute("class")) if "class" in item.attributes else []


def _plain(item: Item) -> Any:
    """An array, a Series or DataFrame if it has names, a dictionary, or None if it is no data."""
    if item.kind == LIST:
        if "data.frame" in _classes(item):
            return _frame(item)
        # What remembers a call is a fitted model, whose copy of the data is no rival to them.
        if _classes(item) and any(part.kind == CODE for part in item.value):
            return None
        return dict(zip(made_unique(_names(item)), map(_plain, item.value), strict=True))
    if not isinstance(item.value, np.ndarray):
        return None
    values, shape = _cells(item), item.attribute("dim")
    axes = [axis.value for axis in item.attribute("dimnames") or ()]
    if shape is not None and len(shape) > 1 and shape[1:].prod() > 1:
        matrix = np.asarray(values).reshape(shape.astype(int), order="F")
        return pd.DataFrame(matrix, *axes) if axes and matrix.ndim == 2 else matrix
    return pd.Series(values, axes[0] if axes else item.attribute("names"))


def _names(item: Item) -> list[str]:
    names: Iterable[Any] = item.attribute("names") if "names" in item.attributes else ()
    given = dict(enumerate(names))
    return [given.get(at) or str(at + 1) for at in range(len(item.value))]


def _cells(item: Item) -> Any:
    values, classes = item.value, _classes(item)
    if "factor" in classes:
        levels = np.array([*item.attribute("levels"), None], object)
        return pd.Categorical(levels[np.nan_to_num(values).astype(int) - 1])
    if "integer64" in classes:  # as fread stores large numbers: their bits lie in doubles
        return np.where((whole := values.view(np.int64)) == -(2**63), np.nan, whole)
    if {"Date", "POSIXct"} & set(classes):
        return pd.to_datetime(values, unit="D" if "Date" in classes else "s", errors="coerce")
    return pd.array(values, "boolean") if item.kind == LOGICAL else values


def _frame(item: Item) -> pd.DataFrame:
    names, columns = zip(*pairs, strict=True) if (pairs := list(_columns(item))) else ((), ())
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis(list(names), axis=1)
    rows = item.attribute("row.names")
    # Rows that are only numbered are stored as NA and their count.
    numbered = rows is None or pd.isna(rows[:1]).all() or (rows == np.arange(len(rows)) + 1).all()
    return frame if numbered or not pairs else frame.set_axis(rows)


def _columns(frame: Item) -> Iterator[tuple[str, Any]]:
    """A column may itself be a matrix, as scale() makes it, or a data frame."""
    for name, item in zip(_names(frame), frame.value, strict=True):
        if isinstance(item.value, np.ndarray) and "dim" not in item.attributes:
            yield name, _cells(item)
        elif isinstance(part := _plain(item), pd.Series):
            yield name, part.array
        elif getattr(part, "ndim", 0) == 2:
            for title, column in pd.DataFrame(part).items():
                yield f"{name}.{title + 1 if isinstance(title, int) else title}", column.array
        else:
            yield name, "(a list)"
