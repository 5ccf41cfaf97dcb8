"""The fields that describe the samples, as a table of covariates."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hdviz.data import headings
from hdviz.data.inference.labels.classes import NO_CLASS

# Under such a name a field is what it says, even if it counts the rows or follows the classes.
_TELLING = (
    *(headings.COVARIATE, headings.ABOUT_SAMPLES, headings.LIKE_BATCH, headings.BATCH),
    r".*(order|injection|date|time).*",
)


def covariates(
    described: Mapping[str, list[str]], classes: Sequence[str | None]
) -> dict[str, pd.Series]:
    """Those that vary, as numbers or text; without ids, row numbers and copies of the label."""
    found = {}
    for name, cells in described.items():
        column = _typed(cells)
        telling, distinct = headings.is_a(name, *_TELLING), column.nunique()
        if column.dtype == float:
            names = distinct > 2 and bool((column.diff()[1:] == 1).all()) and not telling
        else:
            names = 4 * distinct > 3 * column.count()
        names |= headings.is_a(name, headings.IDENTIFIER) and not telling
        if distinct > 1 and not names and (telling or not _recodes(column, classes)):
            found[name] = column
    return found


def _typed(cells: list[str]) -> pd.Series:
    text = pd.Series([None if cell.lower() in NO_CLASS else cell for cell in cells], dtype="str")
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers)) if numbers.count() == text.count() else text


def _recodes(column: pd.Series, labels: Sequence[str | None]) -> bool:
    pairs = pd.DataFrame({"ours": column, "theirs": labels}).dropna().drop_duplicates()
    return len(pairs) > 1 and pairs["ours"].is_unique and pairs["theirs"].is_unique
