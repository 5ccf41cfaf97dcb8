"""The fields that describe the samples, as a table of covariates."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from hdviz.data import headings
from hdviz.data.inference.labels.classes import NO_CLASS
from hdviz.data.layout import Layout
from hdviz.data.matching import numeric_marks
from hdviz.data.quantities import as_dates, as_numbers, places

# Under such a name a field is what it says, even if it counts the rows or follows the classes.
_TELLING = (
    *(headings.COVARIATE, headings.ABOUT_SAMPLES, headings.LIKE_BATCH, headings.BATCH),
    headings.WHEN,
    r".*(order|injection|acq|date|time).*|sequence",
)
_RUN_ORDER = r"(run~|injection~|acq[a-z]*~)order|injection"


def covariates(
    described: Mapping[str, list[str]],
    classes: Sequence[str | None],
    layout: Layout,
    counters: Collection[str],
) -> dict[str, pd.Series]:
    """Those that vary, as numbers or text; without ids, row numbers and copies of the label.

    `counters` number the rows of the label file.
    """
    found = {}
    for name, cells in described.items():
        column = _typed(cells, layout)
        telling, distinct = headings.is_a(name, *_TELLING), column.nunique()
        if column.dtype == float:
            counts = name in counters or (distinct > 2 and bool((column.diff()[1:] == 1).all()))
            names = counts and not telling
        else:
            names = 4 * distinct > 3 * column.count() and as_dates(column) is None
            if names and headings.is_a(name, _RUN_ORDER):
                names, column = False, places(column)
        names |= headings.is_a(name, headings.IDENTIFIER) and not telling
        if distinct > 1 and not names and (telling or not _recodes(column, classes)):
            found[name] = column
    return found


def _typed(cells: list[str], layout: Layout) -> pd.Series:
    marks = {*layout.missing} - {"0"}  # a zero that is missing among intensities is none here
    gaps = NO_CLASS | {mark.lower() for mark in marks}
    text = pd.Series([None if cell.lower() in gaps else cell for cell in cells], dtype="str")
    column = as_numbers(text, layout.decimal)
    return column.mask(column.isin(numeric_marks(marks)))


def _recodes(column: pd.Series, labels: Sequence[str | None]) -> bool:
    pairs = pd.DataFrame({"ours": column, "theirs": labels}).dropna().drop_duplicates()
    return len(pairs) > 1 and pairs["ours"].is_unique and pairs["theirs"].is_unique
