"""Faults among the values of a table: text in place of a number, and rows of the wrong length."""

import numpy as np

from hdviz.arrays import Flags, Integers
from hdviz.data.formats.grid import ABSENT, EMPTY, TEXT, Grid
from hdviz.data.inference.table import Table
from hdviz.data.layout import Layout, Question
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import listed, named

_MOST_CELLS = 100_000


def stray_text(table: Table, features: Flags, layout: Layout) -> tuple[Question, ...]:
    """Text among the values is asked about: neither its cell nor its feature is just dropped."""
    fields = np.flatnonzero(features & (table.seen & TEXT > 0))
    if not len(fields):
        return ()
    lines, which = np.nonzero(table.kinds[:, fields] == TEXT)
    where = table.samples[lines], table.fields[fields[which]]
    return (ask_about_text(table.grid, *where, table.names[fields[which[0]]], layout),)


def ask_about_text(
    grid: Grid, lines: Integers, places: Integers, name: str, layout: Layout
) -> Question:
    words = tuple(dict.fromkeys(grid.texts(lines[:_MOST_CELLS], places[:_MOST_CELLS])))
    text = Note(
        f"“{name}” holds “{words[0]}” in {'column' if grid.flipped else 'row'} {lines[0] + 1}, "
        "which is not a number. Change ",
        *(Argument("decimal"), " or ", Argument("leave_out")),
        f" or, if {named(words)} should count as missing, say so.",
    )
    return Question("missing", text, ((*layout.missing, *words[:100]),))


def check_row_lengths(table: Table) -> list[Note]:
    """Refuse a row that is too long, or a last row that breaks off; note other short rows."""
    grid, rows, top = table.grid, table.samples, table.header
    kinds, end = grid.kinds, table.fields[-1]
    last_value = end
    if grid.flipped:
        measured = (table.seen & TEXT == 0) & (table.fields > table.fields[0])
        measured[table.at(table.declared.annotations)] = False
        measured[:-1] &= table.seen[:-1] > EMPTY
        kinds, rows, top = kinds.T, table.fields[measured], table.fields[0]
        last_value, end = table.samples[-1], max([table.samples[-1], *table.other_lines])
    if not len(rows):
        return []
    short, remedy = kinds[rows, last_value] == ABSENT, " that hold the separator, or change "
    beyond = kinds[rows, end]
    if top is not None and kinds[top, end] == ABSENT and 2 * (beyond == ABSENT).sum() > len(rows):
        row = rows[beyond > EMPTY].min(initial=rows[-1]) + 1
        text = f"Row {row} has more cells than the header. Put quotes around cells{remedy}"
        raise InputError(text, Argument("separator"), ".", code="row_length")
    if short.all():
        text = f"The header has more cells than any row. Put quotes around names{remedy}"
        raise InputError(text, Argument("separator"), ".", code="row_length")
    if short[-1] and short.sum() == 1 and len(rows) > 1:
        raise InputError(
            f"Row {rows[-1] + 1}, the last, has fewer cells than the others. The file may be cut "
            "short: save it again, or remove that row.",
            code="row_length",
        )
    text = f"These rows end early, and the rest of each is missing: {listed(rows[short] + 1, 8)}."
    return [Note(text, code="row_length")] if short.any() else []
