"""Among the fields that describe the samples: their ids, subjects and batches."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hdviz.data.inference import headings
from hdviz.data.inference.fields import MOST_CODES, Fields, counts_up
from hdviz.data.inference.labels.classes import looks_like_classes

Described = dict[str, list[str]]

_MOST = 200
_NO_SPECIMEN = (headings.DESIGN, headings.BATCH, headings.COVARIATE, headings.BOOKKEEPING)


def descriptions(fields: Fields) -> Described:
    """The fields that may hold the classes, subjects or batches, with their cells."""
    table, declared = fields.table, fields.table.declared
    coded = fields.identifiers | fields.grouping | fields.design | fields.codes
    flags = table.worded | fields.apart | (fields.edges & coded)
    flags[list(fields.conventional)] = False
    chosen = [
        *table.at(declared.labels),
        *np.flatnonzero(flags),
        *np.flatnonzero(fields.annotations),
    ]
    own = {table.names[at]: table.categories(int(at)) for at in list(dict.fromkeys(chosen))[:_MOST]}
    if not headings.matches(list(own), headings.CLASS, headings.GROUPING).any():
        # Sorting the columns by name can put the label among the features.
        amid = table.whole & headings.matches(table.name_array, "class|label")
        own |= {table.names[at]: table.categories(at) for at in np.flatnonzero(amid).tolist()}
    traits = {name: [cells[at] for at in table.samples] for name, cells in declared.traits.items()}
    return traits | {name: cells for name, cells in own.items() if name not in traits}


def may_be_classes(name: str, cells: list[str]) -> bool:
    """Numbers that take many values are ids or measurements."""
    return len(set(cells)) <= MOST_CODES + 1 or not is_anonymous(name, cells)


def is_anonymous(name: str, cells: list[str]) -> bool:
    """Whether a field holds numbers under a name that does not mark them as classes."""
    numeric = all(cell.lstrip("+-").replace(".", "", 1).isdigit() for cell in cells if cell)
    return numeric and not headings.is_a(name, headings.CLASS, headings.GROUPING)


def propose_id(fields: Fields, label: str = "") -> str:
    """The field that tells most samples apart, with text before running numbers."""
    table = fields.table
    if (
        given := table.at((table.declared.sample_id,))
        if table.id_field is None
        else [table.id_field]
    ):
        return table.names[given[0]]
    named = fields.identifiers & fields.edges
    named |= table.called(fields.annotations, headings.IDENTIFIER)
    coded = fields.edges & fields.codes & (fields.distinct == len(table.samples))
    coded &= ~table.called(coded, *_NO_SPECIMEN)
    merits = {}
    for field in np.flatnonzero(named | table.worded | coded)[:_MOST]:
        cells = table.cells(field)
        share = len(set(cells) - {""}) / len(cells)
        if table.names[field] == label or not share:
            continue
        dated = headings.is_a(cells[0], headings.DATE)
        if named[field] or (share == 1 and not dated) or (field == 0 and share >= 0.5):
            counted = counts_up(table.values(np.array([field])))[0]
            merit = not counted, share == 1, named[field], share, table.worded[field]
            merits[table.names[field]] = merit
    return max(merits, key=merits.__getitem__, default="")


def possible_codes(fields: Fields, own: Described, has_ids: bool) -> list[str]:
    """The table's fields that may name specimens, whatever they are called.

    Among counts, a field with few values may as well be a rare gene. And beside the samples' ids,
    a few repeats may be the ties of a measurement.
    """
    flags = fields.table.worded | (fields.edges & fields.codes & fields.in_decimals)
    names = (fields.table.names[at] for at in np.flatnonzero(flags & ~fields.apart))
    return [n for n in names if n in own and (not has_ids or looks_like_classes(own[n]))]


def propose_subject(
    candidates: Mapping[str, list[str]], own: Sequence[str], classes: Sequence[str | None]
) -> str:
    """A field such as "patient" in which some value is repeated, or a repeated specimen code.

    `own` are the candidates that may be such a code, whatever they are called.
    """
    repeating = {
        name: cells
        for name, cells in candidates.items()
        if 1 < len(set(cells) - {""}) < len(cells) - cells.count("")
    }
    for name in repeating:
        if headings.is_a(name, headings.SUBJECT):
            return name
    for name, cells in repeating.items():
        if not headings.is_a(name, *_NO_SPECIMEN, headings.CLASS, headings.GROUPING):
            called = headings.is_a(name, headings.IDENTIFIER)
            if (called or name in own) and _is_specimen_code(cells, classes, called):
                return name
    return ""


def _is_specimen_code(cells: list[str], classes: Sequence[str | None], called_id: bool) -> bool:
    """Each class has several codes and, unless the name says "id", no code is in two classes."""
    codes: dict[str | None, set[str]] = defaultdict(set)
    for cell, group in zip(cells, classes, strict=True):
        if cell and (group is not None or not any(classes)):
            codes[group].add(cell)
    everything = set().union(*codes.values())
    nested = len(codes) > 1 and sum(map(len, codes.values())) == len(everything)
    numbered = all(any(letter.isdigit() for letter in cell) for cell in everything)
    several = len(everything) >= 4 and min(map(len, codes.values())) > 1
    return several and (called_id or (nested and numbered))


def propose_batch(candidates: Mapping[str, list[str]]) -> str:
    """A field such as "site" or "plate" that puts the samples into groups."""
    named = [name for name in candidates if headings.is_a(name, headings.BATCH)]
    return next((name for name in named if looks_like_classes(candidates[name])), "")
