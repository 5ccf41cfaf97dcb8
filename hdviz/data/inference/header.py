"""Which line names the fields."""

from collections.abc import Set

import numpy as np
import pyarrow.compute as pc

from hdviz.arrays import Flags, Floats, Integers
from hdviz.data import headings
from hdviz.data.formats.grid import EMPTY, FRACTION, TEXT, WHOLE, Grid

_HEADINGS = (headings.IDENTIFIER, headings.CLASS, headings.GROUPING, headings.FEATURE)
# A shorter line is too easily in order, or whole, by chance.
_LONG_LINE = 8
_LONGEST_NAME = 50
HEAD = 40  # Headings lie within this many fields of the start.


def best_names(
    grid: Grid, lines: Integers, fields: Integers, heading: str, known: Set[str]
) -> int | None:
    """Of some lines that are no samples, the one with the `known` names, the tool's `heading`,
    or else the most names. Numbers and long descriptions make poorer names."""

    def merit(line: int) -> tuple[int, bool, float]:
        names = grid.strings(line, fields)
        head = names[:HEAD].to_pylist()
        titled = bool(heading) and headings.matches(head, heading).any()
        count = pc.count_distinct(names).as_py()
        numeric = 2 * np.count_nonzero(grid.kinds[line, fields] >= WHOLE) > len(fields)
        long = line != lines[0] and pc.mean(pc.utf8_length(names)).as_py() > _LONGEST_NAME
        familiar = len(known & set(names.to_pylist())) if known else 0
        return familiar, bool(titled), count * (0.5 if numeric else 0.4 if long else 1)

    return int(lines[0]) if len(lines) == 1 else max(lines.tolist(), key=merit, default=None)


def may_name(grid: Grid, lines: Integers, fields: Integers) -> Flags:
    """Lines of text, and lines of numbers that come first or are called ids."""
    kinds = grid.kinds[lines[:, None], fields[:: len(fields) // 200 + 1]]
    flags = (kinds == TEXT).sum(axis=1) >= (kinds >= WHOLE).sum(axis=1)
    for at in np.flatnonzero(~flags):
        head = grid.texts(lines[at], fields[:HEAD])
        flags[at] = at == 0 or headings.matches(head, headings.IDENTIFIER).any()
    return flags


def numbers_are_names(grid: Grid, lines: Integers, fields: Integers) -> bool:
    """Whether a first line of numbers is a header: wavelengths, gene numbers or 0, 1, 2 …"""
    if len(lines) < 2:
        return False
    first, second = grid.kinds[lines[0], fields], grid.kinds[lines[1], fields]
    if first[0] <= EMPTY < second[0] and (grid.kinds[lines[1:], fields[0]] > EMPTY).all():
        return True
    for field in fields[first == TEXT][:20]:
        name, *cells = grid.texts(lines[:200], field)
        if name not in cells and headings.is_a(name, *_HEADINGS):
            return True
    numeric = first >= WHOLE
    values, below = (grid.numbers[line, fields[numeric]] for line in lines[:2])
    if len(values) >= 3 and np.array_equal(values, np.arange(len(values))):
        return True
    if len(values) < _LONG_LINE or not np.isfinite(values).all():
        return False
    codes = FRACTION not in first and FRACTION in second[numeric]
    numbered = codes and len(np.unique(values)) == len(values)
    return numbered or (_in_order(values[1:-1]) and not _in_order(below[1:-1]))


def _in_order(values: Floats) -> bool:
    return bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())


def titles_of(grid: Grid, header: int | None, leading: Integers, fields: Integers) -> list[str]:
    """The header's cells; where one is empty, the cell of another line before the samples."""
    if header is None:
        return [""] * len(fields)
    titles = grid.texts(header, fields)
    blank = np.flatnonzero(grid.kinds[header, fields] <= EMPTY)
    for line in leading[: 2 * HEAD]:
        found = grid.kinds[line, fields[blank]] > EMPTY
        for at, title in zip(blank[found], grid.texts(line, fields[blank[found]]), strict=True):
            titles[at] = title
        blank = blank[~found]
    return titles
