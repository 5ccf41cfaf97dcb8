"""The data frames and matrices of R's .rds and .RData files."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from hdviz.data.formats.binary.arrays import Tables, array_tables
from hdviz.errors import InputError
from hdviz.phrases import named


def r_tables(content: bytes) -> Tables:
    import rdata

    several = content.startswith(b"RD")
    # The library warns of each class, such as a tibble, that it reads as its parent.
    with warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(content, extension=".rda" if several else ".rds")
        stored = rdata.conversion.convert(parsed, default_encoding="utf_8")
    variables = stored if several else {"": stored}
    try:
        return array_tables(_plain(variables))
    except InputError as error:
        objects = [vars(value) for value in variables.values() if hasattr(value, "class")]
        if not objects:
            raise
        raise InputError(
            f"The R file holds an object of class {named(np.ravel(objects[0]['class'])[:1])}, "
            "which is not read. Save its matrix, such as assay(x) or exprs(x), as the data, and "
            "as.data.frame(colData(x)) or pData(x) as the label file.",
            code="unread_format",
        ) from error


def _plain(value: Any) -> Any:
    """Lists as dictionaries, and matrices with names as DataFrames."""
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, pd.DataFrame):
        unnamed = np.array_equal(value.index, np.arange(1, len(value) + 1))
        return value.reset_index(drop=True) if unnamed else value
    if hasattr(value, "dims") and value.ndim == 2:
        index, columns = (value.indexes.get(name) for name in value.dims)
        return pd.DataFrame(_plain(value.data), index, columns).rename_axis(
            index=None, columns=None
        )
    if hasattr(value, "dims"):
        return _plain(value.data)
    if isinstance(value, np.ma.MaskedArray):
        return np.ma.filled(value.astype(float if value.dtype.kind in "biuf" else object), np.nan)
    return value
