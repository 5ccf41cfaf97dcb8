"""The fields that describe the samples, and which of them holds their ids."""

import numpy as np

from hdviz.data import headings
from hdviz.data.inference.fields import MOST_CODES, Fields, counts_up

Described = dict[str, list[str]]

_MOST = 200
NO_SPECIMEN = (headings.DESIGN, headings.BATCH, headings.COVARIATE, headings.BOOKKEEPING)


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
    coded &= ~table.called(coded, *NO_SPECIMEN)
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
