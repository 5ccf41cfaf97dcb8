"""The fields that describe the samples, and which of them holds their ids."""

from collections.abc import Mapping, Set

import numpy as np

from hdviz.data import headings
from hdviz.data.inference.evidence import FORMAT, HINT, NAME, VALUES, Evidence, resolve
from hdviz.data.inference.fields import MOST_CODES, Fields, counts_up
from hdviz.errors import Note

Described = dict[str, list[str]]

_MOST = 200
NO_SPECIMEN = (headings.DESIGN, headings.BATCH, headings.COVARIATE, headings.BOOKKEEPING)


def descriptions(fields: Fields, known: Set[str]) -> Described:
    """The fields that may hold the classes, subjects or batches, with their cells."""
    table, declared = fields.table, fields.table.declared
    coded = fields.identifiers | fields.grouping | fields.design | fields.codes
    flags = table.worded | fields.apart | (fields.edges & coded)
    flags[list(fields.conventional)] = False
    chosen = [*table.at(declared.labels), *np.flatnonzero(flags), *table.at(declared.annotations)]
    own = {table.names[at]: table.categories(int(at)) for at in list(dict.fromkeys(chosen))[:_MOST]}
    if not headings.matches(list(own), headings.CLASS, headings.GROUPING).any():
        # Sorting the columns by name can put the label among the features.
        amid = table.whole & headings.matches(
            table.name_array, "class|label|(?-i:[Ss]tatus|[Dd]iagnosis)"
        )
        own |= {table.names[at]: table.categories(at) for at in np.flatnonzero(amid).tolist()}
    traits = {name: [cells[at] for at in table.samples] for name, cells in declared.traits.items()}
    marks = set(fields.tool.missing)
    return {
        name: ["" if cell in marks else cell for cell in cells]
        for name, cells in (traits | own | traits).items()
        if name not in known
    }


def left_out_cells(fields: Fields, own: Described, reasons: Mapping[int, Note]) -> Described:
    """Those of the fields that are no features, but for what a tool marks as not real."""
    table = fields.table
    gathered = {at for places in table.declared.trait_fields.values() for at in places}
    real = [at for at in reasons if at not in fields.conventional or fields.personal[at]]
    names = {
        table.names[at]: at
        for at in real[:_MOST]
        if table.fields[at] not in gathered and reasons[at].code != "total"
    }
    traits = {name: own[name] for name in table.declared.traits if name in own}
    return traits | {name: own.get(name) or table.categories(at) for name, at in names.items()}


def may_be_classes(name: str, cells: list[str]) -> bool:
    """Numbers that take many values are ids or measurements."""
    return len(set(cells)) <= MOST_CODES + 1 or not is_anonymous(name, cells)


def is_anonymous(name: str, cells: list[str]) -> bool:
    """Whether a field holds numbers under a name that does not mark them as classes."""
    numeric = all(cell.lstrip("+-").replace(".", "", 1).isdigit() for cell in cells if cell)
    return numeric and not headings.is_a(name, headings.CLASS, headings.GROUPING)


def propose_id(fields: Fields, taken: Set[str] = frozenset()) -> str:
    """The field that tells most samples apart, but none of those `taken`. A tie is harmless."""
    table = fields.table
    given = table.at((table.declared.sample_id,)) if table.id_field is None else [table.id_field]
    named = fields.identifiers & fields.edges
    named |= table.called(fields.annotations, headings.IDENTIFIER)
    coded = fields.edges & fields.codes & (fields.distinct == len(table.samples))
    coded &= ~table.called(coded, *NO_SPECIMEN, headings.ABOUT_SAMPLES, headings.WHEN)
    coded &= ~fields.may_be_analytes
    shares = {}
    for at in () if given else np.flatnonzero(named | table.worded | coded)[:_MOST].tolist():
        cells = table.cells(at)
        share, dated = len(set(cells) - {""}) / len(cells), headings.is_a(cells[0], headings.DATE)
        fits = named[at] or (share == 1 and not dated) or (at == 0 and share >= 0.5)
        if fits and share and table.names[at] not in taken:
            shares[at] = share
    # Row numbers are the last resort.
    telling = [at for at in shares if not counts_up(table.values(np.array([at])))[0]] or shares
    evidence = [Evidence(table.names[at], "declared", FORMAT) for at in given]
    for at in sorted(telling, key=lambda at: (-shares[at], not table.worded[at])):
        evidence += [
            Evidence(table.names[at], "named_as_id", NAME if shares[at] == 1 else HINT, named[at]),
            Evidence(table.names[at], "tells_apart", VALUES if shares[at] == 1 else HINT),
        ]
    return resolve(evidence).choice
