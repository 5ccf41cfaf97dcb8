"""Whether the samples are in the rows or in the columns."""

from collections.abc import Collection

import numpy as np

from hdviz.data.formats.grid import Grid
from hdviz.data.inference import fields, headings
from hdviz.data.inference.classes import looks_like_classes
from hdviz.data.inference.label_file import LabelFile
from hdviz.data.inference.table import Table, find_table
from hdviz.data.layout import FIXED_CHOICES, Layout, Question
from hdviz.errors import InputError

_GLANCE = 200


def orient(
    grid: Grid, rows: range, layout: Layout, labels: LabelFile | None, known: Collection[str]
) -> tuple[Table, tuple[Question, ...]]:
    """The table in its likelier orientation, with a question unless the evidence is clear."""
    choices = FIXED_CHOICES["samples_in"]
    given = layout.samples_in or grid.declared.samples_in
    tables = []
    for samples_in in [given] if given else choices:
        if layout.header and layout.header > grid.shape[samples_in == "columns"] and not given:
            continue
        tables.append(find_table(grid, rows, samples_in, layout))
    tables = [table for table in tables if len(table.samples) and not table.worded.all()]
    if not tables:
        raise InputError(
            "No table of numbers was found. The file needs samples with numeric features: "
            "check its sheet, separator, decimal and header."
        )
    if len(tables) == 1:
        return tables[0], ()
    proofs = [_proof(table, layout, labels, known) for table in tables]
    if proofs[0] != proofs[1]:
        return tables[proofs[1] > proofs[0]], ()
    points = [_points(table) for table in tables]
    best = tables[points[1] > points[0]]
    if max(points) - min(points) >= 2 or min(points) == 0 < max(points):
        return best, ()
    text = (
        f"Are the samples the {len(tables[0].samples):,} rows or the "
        f"{len(tables[1].samples):,} columns?"
    )
    return best, (Question("samples_in", text, choices),)


def _proof(
    table: Table, layout: Layout, labels: LabelFile | None, known: Collection[str]
) -> tuple[bool, ...]:
    """Evidence from outside the file, the strongest first."""
    wanted = {layout.sample_id, layout.subject, None if labels else layout.label} - {None, ""}
    share = 0.0
    if labels and (sample_id := fields.propose_id(table, "")):
        share = labels.matched_share(table.cells(table.names.index(sample_id)))
    return (
        bool(wanted) and wanted <= set(table.names),
        2 * len(set(known).intersection(table.names)) > len(known) if known else False,
        share > 0.5,
        labels is not None and labels.fits_count(len(table.samples)),
    )


def _points(table: Table) -> int:
    """Evidence from the file itself. No single sign is safe, so they are weighed."""
    corner, flipped = table.titles[0], table.grid.flipped
    titled = table.called(headings.CLASS, headings.GROUPING) & (table.worded | table.whole)
    count = len(table.samples)
    named = [at for at in np.flatnonzero(titled)[:20] if len(set(table.cells(at))) < count]
    unnamed = [table.names.index(name) for name in fields.unnamed_classes(table)[:1]]
    worded = np.flatnonzero(table.worded & ~table.called(headings.IDENTIFIER))[:20]
    ids = table.grid.texts(table.samples[:_GLANCE], table.fields[0])
    width = len(table.fields)
    repeating = any(looks_like_classes(table.cells(at)) for at in [*worded, *unnamed])
    signs = [
        (6, flipped and headings.is_a(corner, headings.FEATURE)),
        (1, not flipped and headings.is_a(corner, headings.IDENTIFIER)),
        (2, bool(named)),
        (2, table.worded[named].any()),
        (2, bool(named) or repeating),
        (1, not flipped and bool(fields.coded_ends(table))),
        (1, not flipped and table.header is not None and not table.worded[0] and bool(corner)),
        (2, headings.matches(ids, headings.LIKE_SAMPLE).mean() > 0.5),
        (2, headings.matches(table.titles[:_GLANCE], headings.LIKE_FEATURE).mean() >= 0.5),
        (2, table.header is not None and width >= max(_GLANCE, 5 * count)),
    ]
    return sum(points for points, seen in signs if seen)
