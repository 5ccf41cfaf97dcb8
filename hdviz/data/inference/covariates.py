"""The fields that describe the samples, as a table of covariates."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from hdviz.data import headings
from hdviz.data.inference.labels.classes import NO_CLASS, repeats_label
from hdviz.data.layout import Layout
from hdviz.data.matching import numeric_marks
from hdviz.data.quantities import as_dates, as_numbers, places

# Under such a name a field is what it says, even if it counts the rows or follows the classes.
_TELLING = (
    *(headings.COVARIATE, headings.ABOUT_SAMPLES, headings.LIKE_BATCH, headings.WHEN),
    r".*(order|injection|acq|(?<!candi)date|time).*|sequence",
)
_RUN_ORDER = r"(run~|injection~|acq[a-z]*~)order|injection"
_NUMBERING = r".*(no|nr|num|number|#|barcode|accession)\.?|eid|tube"
# These tell of the record, or of the class in other words.
_REMARKS = r"comments?|notes?|remarks?|title|(description|source~name).*|.*(update|modified).*"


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
        if headings.is_a(name, _REMARKS) or repeats_label(cells, classes):
            continue
        column = _typed(cells, layout)
        telling, distinct = headings.is_a(name, *_TELLING), column.nunique()
        telling |= headings.is_a(name, headings.BATCH) and not column.is_unique
        if column.dtype == float:
            names = (name in counters or _numbers_the_samples(name, column)) and not telling
        else:
            names = 4 * distinct > 3 * column.count() and as_dates(column) is None
            if names and headings.is_a(name, _RUN_ORDER):
                names, column = False, places(column)
        names |= headings.is_a(name, headings.IDENTIFIER) and not telling
        if distinct > 1 and not names and (telling or not _recodes(column, classes)):
            found[name] = column
    return found


def _numbers_the_samples(name: str, column: pd.Series) -> bool:
    """Whole numbers that all differ, and that rise down the table or are named like an id."""
    own = len(column) > 2 and column.is_unique and (column % 1 == 0).all()
    rising = column.is_monotonic_increasing and (len(column) > 7 or column.diff().max() == 1)
    return bool(own and (rising or headings.is_a(name, _NUMBERING)))


def _typed(cells: list[str], layout: Layout) -> pd.Series:
    marks = {*layout.missing} - {"0"}  # a zero that is missing among intensities is none here
    gaps = NO_CLASS | {mark.lower() for mark in marks}
    text = pd.Series([None if cell.lower() in gaps else cell for cell in cells], dtype="str")
    column = as_numbers(text, layout.decimal)
    return column.mask(column.isin(numeric_marks(marks)))


def _recodes(column: pd.Series, labels: Sequence[str | None]) -> bool:
    pairs = pd.DataFrame({"ours": column, "theirs": labels}).dropna().drop_duplicates()
    return len(pairs) > 1 and pairs["ours"].is_unique and pairs["theirs"].is_unique
