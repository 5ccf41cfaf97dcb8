"""The part that each field of a table plays: id, description of the samples, or feature."""

import numpy as np
import pandas as pd

from hdviz.arrays import Flags, Floats
from hdviz.data.formats.grid import EMPTY
from hdviz.data.inference import headings
from hdviz.data.inference.classes import looks_like_classes
from hdviz.data.inference.table import Table

_MOST_DESCRIPTIONS = 200
_MOST_CODES = 12
# With fewer samples than this, some of many counts match the classes or run 1, 2, 3 by chance.
_BEYOND_CHANCE = 20


def descriptions(table: Table) -> dict[str, list[str]]:
    """The fields that may hold the classes or the subjects, with their cells."""
    declared = table.grid.declared
    named = table.called(headings.CLASS, headings.GROUPING, headings.SUBJECT, headings.BATCH)
    named &= table.whole
    flags = table.worded | named | _unnamed(table) | _apart(table)
    flags[coded_ends(table)] = True
    chosen = [*table.at(declared.labels), *np.flatnonzero(flags), *table.at(declared.annotations)]
    fields = list(dict.fromkeys(chosen))[:_MOST_DESCRIPTIONS]
    return {table.names[field]: table.categories(field) for field in fields}


def coded_ends(table: Table) -> list[int]:
    """First or last numeric fields that hold a few codes, where the others are measurements."""
    numeric = np.flatnonzero(~table.worded & ~identifiers(table))
    if len(numeric) < 2 or len(table.samples) < 4:
        return []

    def is_coded(field: int) -> bool:
        most = min(_MOST_CODES, len(table.samples) / 2)
        return bool(table.whole[field]) and 1 < len(np.unique(table.values[:, field])) <= most

    inner = numeric[1:-1][:: max(len(numeric) // 40, 1)]
    if 10 * sum(map(is_coded, inner)) > len(inner):
        return []
    return [int(field) for field in numeric[[0, -1]] if is_coded(field)]


def is_anonymous(table: Table, name: str) -> bool:
    """Whether a field holds numbers under a name that does not mark them as classes."""
    numeric = not table.worded[table.names.index(name)]
    return numeric and not headings.is_a(name, headings.CLASS, headings.GROUPING)


def unnamed_classes(table: Table) -> list[str]:
    """PAM's header rows have no names, and the last of them holds the classes."""
    return [table.names[at] for at in np.flatnonzero(_unnamed(table) & table.grid.flipped)[::-1]]


def _unnamed(table: Table) -> Flags:
    """The fields that stand before the first named one."""
    blank = np.logical_and.accumulate(table.called(""))
    return blank & (table.whole | table.worded) & (not blank.all())


def _apart(table: Table) -> Flags:
    """OmicLearn's clinical columns, whose names begin with an underscore."""
    marked = table.called("_.*")
    return marked & (not marked[~table.worded].all())


def identifiers(table: Table) -> Flags:
    first = table.fields == table.fields[0]
    flags = table.called(headings.IDENTIFIER) & (table.whole | table.worded | first)
    flags |= _unnamed(table)
    # The top row of a table of features in rows names the samples, whatever its corner says.
    if table.grid.flipped and table.header is not None:
        flags[0] |= headings.is_a(table.titles[0], headings.FEATURE, headings.IDENTIFIER, "")
    return flags


def propose_id(table: Table, label: str) -> str:
    """The field that tells most samples apart, with text before running numbers."""
    if declared := table.at((table.grid.declared.sample_id,)):
        return table.names[declared[0]]
    named, merits = identifiers(table), {}
    for field in np.flatnonzero(named | table.worded)[:_MOST_DESCRIPTIONS]:
        cells = table.cells(field)
        share = len(set(cells) - {""}) / len(cells)
        dated = headings.is_a(cells[0], headings.DATE)
        if table.names[field] == label or not share:
            continue
        if named[field] or (share == 1 and not dated) or (field == 0 and share >= 0.5):
            counted = _counts_up(table.values[:, [field]])[0]
            merits[table.names[field]] = (not counted, named[field], share, table.worded[field])
    return max(merits, key=merits.__getitem__, default="")


def propose_subject(candidates: dict[str, list[str]], label: str) -> str:
    """A field such as "patient" in which some value is repeated."""
    for name, cells in candidates.items():
        given = [cell for cell in cells if cell]
        if name != label and len(set(given)) < len(given) and headings.is_a(name, headings.SUBJECT):
            return name
    return ""


def propose_batch(candidates: dict[str, list[str]], label: str) -> str:
    """A field such as "site" or "plate" that puts the samples into groups."""
    for name, cells in candidates.items():
        if name != label and headings.is_a(name, headings.BATCH) and looks_like_classes(cells):
            return name
    return ""


def reasons_against(table: Table, classes: list[str | None]) -> dict[int, str]:
    """The fields that are not features, each with the reason."""
    declared = np.zeros(len(table.fields), bool)
    declared[table.at(table.grid.declared.annotations)] = True
    grouping = table.called(headings.CLASS, headings.GROUPING) & table.whole
    grouping[grouping] = [len(np.unique(x)) <= _MOST_CODES for x in table.values[:, grouping].T]
    heading = table.called(headings.FEATURE)
    heading[heading] = (table.kinds[:, heading] <= EMPTY).all(axis=0)
    last = np.arange(len(table.fields)) == len(table.fields) - 1
    rules = [
        (declared | _apart(table), "describes the samples"),
        (table.worded, "holds text"),
        (heading, "a heading"),
        (identifiers(table), "an identifier"),
        (table.called(headings.DESIGN) & table.whole, "describes the design of the study"),
        (table.called("(grand )?total|sum") & last, "a total of the features"),
    ]
    free = ~np.logical_or.reduce([flags for flags, _ in rules])
    running, recoded = np.zeros_like(free), np.zeros_like(free)
    suspects = free & table.whole & (_beyond_chance(table, free) | grouping)
    running[suspects] = _counts_up(table.values[:, suspects])
    recoded[suspects] = _follows_classes(table.values[:, suspects], classes)
    if not (free & ~running & ~recoded).any():
        running[:] = recoded[:] = False
    rules += [
        (recoded, "a recoding of the label"),
        (running, "a running number"),
        (grouping, "a grouping of the samples"),
    ]
    return {int(at): reason for flags, reason in rules[::-1] for at in np.flatnonzero(flags)}


def _beyond_chance(table: Table, free: Flags) -> Flags:
    """Where a telling pattern is no accident: in many samples, among fractions, or at an end."""
    count = len(table.samples)
    few_whole = count >= 4 and 2 * (table.whole & free).sum() < free.sum()
    flags = np.full(len(free), count >= _BEYOND_CHANCE or few_whole)
    if free.any() and count >= 6:
        flags[np.flatnonzero(free)[[0, -1]]] = True
    return flags | table.called(".*(code|class|label|group).*")


def _counts_up(values: Floats) -> Flags:
    """Columns of consecutive numbers: in order or, given enough samples, in any order."""
    if len(values) < 2:
        return np.zeros(values.shape[1], bool)
    flags = values.max(axis=0) == values.min(axis=0) + (len(values) - 1)
    spans = np.sort(values[:, flags], axis=0) if len(values) >= 10 else values[:, flags]
    flags[flags] = (spans[1:] == spans[:-1] + 1).all(axis=0)
    return flags


def _follows_classes(values: Floats, classes: list[str | None]) -> Flags:
    """Columns that are constant within each class, and not constant overall."""
    codes, names = pd.factorize(np.array(classes, dtype=object))
    if len(names) < 2 or (codes >= 0).sum() < len(names) + 2:
        return np.zeros(values.shape[1], bool)
    groups = [values[codes == code] for code in range(len(names))]
    lows = np.array([np.fmin.reduce(group) for group in groups])
    highs = np.array([np.fmax.reduce(group) for group in groups])
    mostly_given = np.isnan(values[codes >= 0]).mean(axis=0) < 0.2
    return (lows == highs).all(axis=0) & (lows != lows[0]).any(axis=0) & mostly_given
