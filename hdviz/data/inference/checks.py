"""Checks that every table must pass, whatever wrote it. One that fails becomes a question."""

from collections import defaultdict

import numpy as np

from hdviz.arrays import Flags, Integers
from hdviz.data.formats.grid import ABSENT, EMPTY, MARK, TEXT, WHOLE
from hdviz.data.inference.table import Table
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import listed, named

_MOST_CELLS = 100_000
_SHARED = 0.1  # Two panels may have this share of their features in common, as Olink's have IL6.


def stray_text(table: Table, features: Flags, layout: Layout) -> list[Question]:
    """Text among the values is asked about: neither its cell nor its feature is just dropped."""
    fields = np.flatnonzero(features & (table.seen & TEXT > 0))
    if not len(fields):
        return []
    lines, which = (found[:_MOST_CELLS] for found in np.nonzero(table.kinds[:, fields] == TEXT))
    words = table.grid.texts(table.samples[lines], table.fields[fields[which]])
    place = f"{table.samples_in[:-1]} {table.samples[lines[0]] + 1}"
    return [ask_about_text(table.names[fields[which[0]]], words, place, layout)]


def ask_about_text(name: str, cells: list[str], place: str, layout: Layout) -> Question:
    words = tuple(dict.fromkeys(cells))
    text = Note(
        f"“{name}” holds “{words[0]}” in {place}, which is not a number. Change ",
        *(Argument("decimal"), " or ", Argument("leave_out")),
        f" or, if {named(words)} should count as missing, say so.",
    )
    return Question("missing", text, ((*layout.missing, *words[:100]),))


def split_samples(
    table: Table, features: Flags, ids: list[str], classes: list[str | None]
) -> Integers | None:
    """Lines of one id and class with hardly a feature in common are one sample, on two panels.

    Returns the first line of each line's sample, or None unless most repeated ids are like that.
    """
    repeats = sum(map(bool, ids)) - len(set(ids) - {""})
    if not repeats:
        return None
    wholes = np.arange(len(ids))
    started: dict[tuple[str, str | None], dict[int, Flags]] = defaultdict(dict)
    for line, key in enumerate(zip(ids, classes, strict=True)):
        given = (table.kinds[line] >= WHOLE) & features
        fitting = (first for first, held in started[key].items() if _apart(held, given))
        first = wholes[line] = next(fitting, line) if key[0] and len(started[key]) < 20 else line
        started[key][first] = given | started[key].get(first, False)
    return wholes if 2 * np.count_nonzero(wholes != np.arange(len(ids))) > repeats else None


def _apart(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """From how many values each side has of each feature."""
    both = (ours > 0) & (theirs > 0)
    return all(side[both].sum() <= _SHARED * side.sum() for side in (ours, theirs))


def blocks(table: Table, features: Flags, ids: list[str], layout: Layout) -> list[Question]:
    """Samples that fall into blocks with hardly a feature in common cannot be compared."""
    complete = features & (table.seen & (EMPTY | MARK) == 0)
    if layout.gaps or complete.sum() > _SHARED * features.sum():
        return []
    given = (table.kinds >= WHOLE) & features
    counts = given.sum(axis=1)
    inside = (given & given[counts.argmax()]).sum(axis=1) > _SHARED * counts
    outside = (counts > 0) & ~inside
    sides = (given[side].sum(axis=0) for side in (inside, outside))
    if min(inside.sum(), outside.sum()) < 2 or not _apart(*sides):
        return []
    first, second = (ids[at] or f"sample {at + 1}" for at in (inside.argmax(), outside.argmax()))
    text = (
        f"{inside.sum():,} samples, such as “{first}”, share few features or none with the other "
        f"{outside.sum():,}, such as “{second}”. If they are the same samples measured on two "
        "panels, give them the same ids. If not, what are the empty cells?"
    )
    return [Question("gaps", text, FIXED_CHOICES["gaps"])]


def cut_short(row: int) -> InputError:
    return InputError(
        f"Row {row + 1}, the last, has fewer cells than the others. The file may be cut short: "
        "save it again, or remove that row.",
        code="row_length",
    )


def row_lengths(table: Table) -> list[Note]:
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
        raise cut_short(rows[-1])
    text = f"These rows end early, and the rest of each is missing: {listed(rows[short] + 1, 8)}."
    return [Note(text, code="row_length")] if short.any() else []
