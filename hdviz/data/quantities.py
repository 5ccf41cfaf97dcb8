"""What a column of text about the samples means: numbers, dates, or only names."""

import pandas as pd

from hdviz.data import headings
from hdviz.data.formats.numbers import marks_that_fit

# Such as 54, >89, 90+, 2,281,099 or 54 years.
_QUANTITY = (
    r"(?i)^[<>≤≥=~ ]*(?P<number>[+-]?[.,]?\d[\d.,]*(?:e[+-]?\d+)?)\+? ?"
    r"(?P<unit>(?:[^\W\d_]|[%°/²])*?)s?$"
)
_MOSTLY, _MOST_LEVELS = 0.8, 6  # among so many numbers, of more values, a word is a gap
_MARKS = (-9, -99, -999, -9999)


def as_numbers(text: pd.Series, decimal: str | None = None) -> pd.Series:
    """Or else the text itself. `decimal` settles a comma that could also group thousands."""
    parts = text.astype("str").str.strip().str.replace("−", "-").str.extract(_QUANTITY)
    written, units = parts["number"], set(parts["unit"].dropna().str.lower()) - {""}
    fits = written.map(marks_that_fit, na_action="ignore")
    doubtful = written.str.contains(",") & (decimal == "," or (fits == ",").any())
    with_comma = (fits == ",") | ((fits == ".,") & doubtful)
    pointed = written.str.replace(".", "").str.replace(",", ".")
    plain = written.str.replace(",", "").mask(with_comma, pointed).mask(fits == "")
    numbers = pd.to_numeric(plain, errors="coerce").astype(float).rename(text.name)
    share = 1 if numbers.nunique() <= _MOST_LEVELS else _MOSTLY
    if len(units) > 1 or numbers.count() < share * text.count():
        return text
    marked = numbers.isin(_MARKS)
    return numbers if (numbers[~marked] < 0).any() else numbers.mask(marked)


def as_dates(text: pd.Series) -> pd.Series | None:
    """Where day and month could be exchanged, the reading that spans less time."""
    cells = text.astype("str").str.strip()
    dated = headings.matches(cells.dropna().tolist(), headings.DATE, r"\d\d?[./-]\w+[./-]\d{4}.*")
    if not len(dated) or dated.mean() < _MOSTLY:
        return None
    readings = [pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)]
    slashed = cells.str.replace(r"[.-]", "/", regex=True)
    for order in ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d/%b/%Y", "%d/%b/%y"):
        for clock in ("", " %H:%M", " %H:%M:%S"):
            readings.append(
                pd.to_datetime(slashed, errors="coerce", format=order + clock, utc=True)
            )
    readings = [each for each in readings if each.count() >= _MOSTLY * cells.count()]
    return min(readings, key=lambda each: (-each.count(), each.max() - each.min()), default=None)


def places(names: pd.Series) -> pd.Series:
    """Each one's place in their natural order, in which run 2 comes before run 10."""
    dates = as_dates(names)
    keys = as_numbers(names) if dates is None else dates
    if keys is names:
        keys = names.astype("str").str.replace(r"\d+", lambda run: run[0].zfill(20), regex=True)
    return keys.rank(method="dense")
