"""Faults among the values of a table: text in place of a number, and rows of the wrong length."""

import numpy as np

from hdviz.arrays import Flags
from hdviz.data.formats.grid import ABSENT, EMPTY, TEXT
from hdviz.data.inference.table import Table
from hdviz.data.layout import Question
from hdviz.errors import InputError
from hdviz.phrases import named


def stray_text(table: Table, features: Flags, missing: tuple[str, ...]) -> tuple[Question, ...]:
    """Text among the values is asked about: neither its cell nor its feature is just dropped."""
    strays = (table.kinds == TEXT) & features
    if not strays.any():
        return ()
    lines, fields = np.nonzero(strays)
    words = table.grid.texts(table.samples[lines[:100_000]], table.fields[fields[:100_000]])
    distinct = tuple(dict.fromkeys(words))
    text = (
        f"{table.names[fields[0]]!r} holds {words[0]!r} in {table.samples_in[:-1]} "
        f"{table.samples[lines[0]] + 1}, which is not a number. Change decimal or leave_out or, "
        f"if {named(distinct)} should count as missing, say so."
    )
    return (Question("missing", text, ((*missing, *distinct[:100]),)),)


def check_row_lengths(table: Table) -> list[str]:
    """Refuse a row that is too long, or a last row that breaks off; note other short rows."""
    kinds, rows = table.kinds, table.samples
    if table.grid.flipped:
        measured = (kinds != TEXT).all(axis=0) & (table.fields > table.fields[0])
        measured[table.at(table.grid.declared.annotations)] = False
        kinds, rows = kinds.T[measured], table.fields[measured]
    if not len(rows):
        return []
    short = kinds[:, -1] == ABSENT
    if 2 * short.sum() > len(rows) and _is_nameless_end(table):
        overlong = rows[kinds[:, -1] > EMPTY]
        raise InputError(
            f"Row {overlong.min(initial=rows[-1]) + 1} has more cells than the header. Put quotes "
            "around cells that hold the separator, or change separator."
        )
    if short.all():
        raise InputError(
            "The header has more cells than any row. Put quotes around names that hold the "
            "separator, or change separator."
        )
    if short[-1] and short.sum() == 1 and len(rows) > 1:
        raise InputError(
            f"Row {rows[-1] + 1}, the last, has fewer cells than the others. The file may be cut "
            "short: save it again, or remove that row."
        )
    note = f"Rows {named((rows[short] + 1).tolist())} end early; the rest of each is missing."
    return [note] if short.any() else []


def _is_nameless_end(table: Table) -> bool:
    if table.grid.flipped:
        return bool(table.kinds[-1, 0] == ABSENT)
    return table.header is not None and table.grid.kinds[table.header, table.fields[-1]] == ABSENT
