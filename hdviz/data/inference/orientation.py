"""Whether the samples are in the rows or in the columns."""

from dataclasses import replace

import numpy as np

from hdviz.data import headings
from hdviz.data.formats.grid import Grid
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference.descriptions import propose_id
from hdviz.data.inference.fields import Fields
from hdviz.data.inference.labels.label_file import LabelFile
from hdviz.data.inference.lines import Clues, find_table
from hdviz.data.inference.table import Table
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.errors import Argument, InputError

_GLANCE, _MOST_LINES = 200, 1500


def orient(
    grid: Grid,
    rows: range,
    layout: Layout,
    labels: LabelFile | None,
    clues: Clues,
    usual: str | None,
) -> tuple[Fields, tuple[Question, ...]]:
    """The table in its likelier orientation, with a question unless the evidence is clear.

    `usual` is where the tool that wrote the file puts the samples.
    """
    given = layout.samples_in or grid.declared.samples_in
    # The wrong way round, every feature is a line, and studying their names would be slow.
    hasty = clues if given else replace(clues, most_lines=_MOST_LINES)
    fields, questions = _likelier(grid, rows, given, layout, labels, hasty, usual)
    table = fields.table
    if not given and len(table.samples) + len(table.other_lines) >= _MOST_LINES:
        fields, _ = _likelier(grid, rows, table.samples_in, layout, labels, clues, usual)
    return fields, questions


def _likelier(
    grid: Grid,
    rows: range,
    given: str | None,
    layout: Layout,
    labels: LabelFile | None,
    clues: Clues,
    usual: str | None,
) -> tuple[Fields, tuple[Question, ...]]:
    choices = FIXED_CHOICES["samples_in"]
    found, refusals = [], []
    for samples_in in [given] if given else choices:
        try:
            table = find_table(grid, rows, samples_in, layout, clues)
        except InputError as error:
            refusals.append(error)
            continue
        if len(table.samples) and not table.worded.all():
            found.append(Fields(table, clues.tool, layout.first_feature))
    # A header can be out of range one way round only; a wrong measure is wrong either way.
    for refusal in refusals:
        if not found or refusal.argument != "header":
            raise refusal
    if not found:
        raise InputError(
            "No table of numbers was found. The file needs samples with numeric features: check ",
            *(Argument("separator"), ", ", Argument("decimal"), " and ", Argument("header"), "."),
            code="no_table",
        )
    if len(found) == 1:
        return found[0], ()
    views = [(fields.table, _glance(fields)) for fields in found]
    proofs = [_proof(*view, layout, labels, clues, usual) for view in views]
    if proofs[0] != proofs[1]:
        return found[proofs[1] > proofs[0]], ()
    points = [_points(*view) for view in views]
    best, (low, high) = found[points[1] > points[0]], sorted(points)
    if (high - low >= 2 and (low < 6 or high >= 2 * low)) or low == 0 < high:
        return best, ()
    counts = [len(fields.table.samples) for fields in found]
    text = f"Are the samples the {counts[0]:,} rows or the {counts[1]:,} columns?"
    return best, (Question("samples_in", text, choices),)


def _glance(fields: Fields) -> Fields:
    """Some of the samples. The wrong way round, there may be a great many."""
    table = fields.table
    if len(table.samples) <= _GLANCE:
        return fields
    some = slice(None, None, len(table.samples) // _GLANCE + 1)
    fewer = replace(table, samples=table.samples[some], ids=table.ids and table.ids[some])
    return Fields(fewer, fields.tool, fields.first_feature)


def _proof(
    table: Table,
    fields: Fields,
    layout: Layout,
    labels: LabelFile | None,
    clues: Clues,
    usual: str | None,
) -> tuple[bool, ...]:
    """Evidence from outside the file, the strongest first."""
    known = clues.known
    wanted = {layout.sample_id, layout.subject, None if labels else layout.label} - {None, ""}
    keyed = False
    if labels and (sample_id := propose_id(fields)):
        keyed = labels.names_most_of(table.cells(table.names.index(sample_id)))
    return (
        bool(wanted) and wanted <= set(table.names),
        bool(known) and 2 * len(known & set(table.names)) > len(known),
        keyed,
        table.samples_in == usual,
        labels is not None and labels.fits_count(len(table.samples)),
    )


def _points(whole: Table, fields: Fields) -> int:
    """Evidence from the file itself. No single sign is safe, so they are weighed."""
    table = fields.table
    corner, flipped, count = table.titles[0], table.grid.flipped, len(table.samples)
    titled = table.called(
        fields.outer & (table.worded | table.whole), headings.CLASS, headings.GROUPING
    )
    named = [at for at in np.flatnonzero(titled)[:20] if 2 * len(set(table.cells(at))) <= count + 1]
    text = table.worded & fields.outer
    worded = np.flatnonzero(text & ~table.called(text, headings.IDENTIFIER))[:20]
    unnamed = np.flatnonzero(fields.unnamed & flipped)[-1:]
    repeating = any(looks_like_classes(table.cells(at)) for at in [*worded, *unnamed])
    ids = table.ids or table.grid.texts(table.samples[:_GLANCE], table.fields[0])
    beside = [name for name, _ in list(table.other_lines.values())[:20]]
    signs = [
        (6, flipped and headings.is_a(corner, headings.FEATURE)),
        (2, flipped and headings.matches(beside, headings.FEATURE).any()),
        (3, flipped and headings.matches(beside, headings.ABOUT_FEATURES).sum() > 2),
        (4, flipped and bool(table.measure) and len(whole.samples) < len(table.fields)),
        (1, not flipped and headings.is_a(corner, headings.IDENTIFIER)),
        (2, bool(named)),
        (2, table.worded[named].any()),
        (2, bool(named) or repeating),
        (1, not flipped and (fields.edges & fields.codes & (2 * fields.distinct <= count)).any()),
        (1, not flipped and table.header is not None and not table.worded[0] and bool(corner)),
        (2, headings.matches(ids[:_GLANCE], headings.LIKE_SAMPLE).mean() > 0.5),
        (2, headings.matches(table.titles[:_GLANCE], headings.LIKE_FEATURE).mean() >= 0.5),
        (2, table.header is not None and len(table.fields) >= max(_GLANCE, 5 * len(whole.samples))),
    ]
    return sum(points for points, seen in signs if seen)
