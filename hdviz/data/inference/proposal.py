"""A complete layout, proposed from the grid around the parts that the user has given."""

from collections.abc import Collection, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from hdviz.data import headings, reasons
from hdviz.data.formats.cells import count_lines
from hdviz.data.formats.grid import EMPTY, Grid
from hdviz.data.formats.source import Source
from hdviz.data.headings import looks_like_classes
from hdviz.data.inference import measures, tools
from hdviz.data.inference.evidence import HINT, LABEL_FILE, NAME, Evidence, resolve
from hdviz.data.inference.labels.label_file import LabelFile, read_label_file
from hdviz.data.inference.lines import Clues
from hdviz.data.inference.long import WIDEST, Pivot, pivot
from hdviz.data.inference.orientation import orient
from hdviz.data.inference.roles import Roles, assign_roles
from hdviz.data.inference.table import Table, table_rows
from hdviz.data.layout import FIXED_CHOICES, PLAIN, Layout, Question
from hdviz.data.reasons import LeftOut
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

_MOST_COMPANIONS, _MOST_COVARIATES = 6, 20


@dataclass(frozen=True, eq=False)
class Proposal:
    """What was understood. While there are `questions`, the rest is provisional.

    Attributes:
        layout: Every part, filled in.
        options: For each part of the layout that applies to this file, the values to offer.
        grid, rows: The cells as they stand in the file, and the rows that the table occupies.
            Of a very long table, only the first.
        pivot: For a long table, how it was made into the wide one that `table` describes.
    """

    layout: Layout
    questions: tuple[Question, ...]
    options: Mapping[str, tuple[Any, ...]]
    grid: Grid
    rows: range
    pivot: Pivot | None
    table: Table
    roles: Roles
    notes: tuple[Note, ...]
    other_sheets: tuple[str, ...]

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        """Everything in the files that is no sample or feature, and is not used to name them."""
        grid, rows, table = self.grid, self.rows, self.table
        outside = [*range(rows.start), *range(rows.stop, grid.shape[0])][:1000]
        word = table.samples_in.removesuffix("s")
        return (
            *(
                LeftOut(f"row {row + 1}", reasons.ABOVE if row < rows.start else reasons.BELOW)
                for row in outside
                if (grid.kinds[row] > EMPTY).any()
            ),
            *(self.pivot.left_out if self.pivot else ()),
            *(
                LeftOut(name or f"{word} {at + 1}", why)
                for at, (name, why) in table.other_lines.items()
            ),
            *(LeftOut(table.names[at], why) for at, why in self.roles.reasons.items()),
            *self.roles.unused,
            *grid.left_out,
            *(LeftOut(sheet, reasons.OTHER_TABLE) for sheet in self.other_sheets),
        )


def propose(
    source: Source,
    labels: Source | None = None,
    corrections: Layout = PLAIN,
    feature_names: Collection[str] = (),
) -> Proposal:
    """Fill in the parts of the layout that `corrections` leaves open.

    For new samples, the training data's `feature_names` settle the orientation and stay features.
    """
    known = frozenset(feature_names)
    if labels is None and corrections.label_sheet and source.sheets[1:]:
        labels = source
    if labels or corrections.label_sheet == "" or not source.sheets[1:]:
        return _propose(source, labels, corrections, known)
    readings = dict(_with_companions(source, corrections, known))
    try:
        alone = _propose(source, None, corrections, known)
    except InputError:
        if not readings:
            raise
        return next(iter(readings.values()))
    if any(alone.roles.classes) and not alone.questions:
        readings = {s: each for s, each in readings.items() if s not in source.likely_sheets}
    return _best_reading(alone, readings) if readings else alone


def _with_companions(
    source: Source, given: Layout, known: Set[str]
) -> Iterator[tuple[str, Proposal]]:
    """The readings with labels from another table of the file, if that describes these samples."""
    data = given.sheet or source.likely_sheets[0]
    rivals = () if given.sheet else source.likely_sheets
    others = [name for name in source.sheets if name != data and name not in rivals]
    for sheet in others[:_MOST_COMPANIONS] if source.format != "AnnData" else ():
        with suppress(InputError):
            found = _propose(source, source, replace(given, label_sheet=sheet), known)
            key, label = found.layout.label_id or "", found.roles.label
            linked = found.layout.label_id != "" or len(source.sheets) == 2 or _names_classes(sheet)
            classed = looks_like_classes([name or "" for name in found.roles.classes])
            classed = (classed or label.doubtful) and label.reason != "a_field"
            if linked and (classed or given.label) and not headings.is_a(key, headings.FEATURE):
                yield sheet, found


def _names_classes(sheet: str) -> bool:
    return headings.is_a(sheet, rf"(.*[ _.])?({headings.CLASS}|{headings.GROUPING})")


def _best_reading(alone: Proposal, others: dict[str, Proposal]) -> Proposal:
    """Readings that give the same classes are one, and one that joins by id has more to say."""
    joined = {sheet: each for sheet, each in others.items() if each.layout.label_id != ""}
    # A second table of measurements is no list of covariates.
    few = {s: each for s, each in joined.items() if len(each.roles.covariates) <= _MOST_COVARIATES}
    readings: dict[str, Proposal] = {}
    for sheet, each in (few | {"": alone} | others).items():
        if all(each.roles.classes != other.roles.classes for other in readings.values()):
            readings[sheet] = each
    evidence = []
    for sheet, each in readings.items():
        label, turned = each.roles.label, each.table.samples_in != alone.table.samples_in
        called = headings.is_a(each.layout.label_id or "", headings.SAMPLE, headings.SUBJECT)
        classed = label.choice and (sheet or not each.questions or label.strength > HINT)
        strength = LABEL_FILE if called else NAME
        evidence += [
            Evidence(sheet, "has_classes", label.strength, classed),
            Evidence(sheet, "named_as_classes", NAME, _names_classes(sheet)),
            Evidence(sheet, "names_the_samples", strength, turned and sheet in joined),
        ]
    verdict = resolve(evidence, next(iter(readings)))
    best = readings[verdict.choice]
    if not verdict.doubtful or len(verdict.choices) < 2:
        return best
    text = "Several tables of the file could give the classes. Which of them does?"
    return replace(
        best, questions=(Question("label_sheet", text, verdict.choices), *best.questions)
    )


def _propose(source: Source, labels: Source | None, given: Layout, known: Set[str]) -> Proposal:
    label_file = read_label_file(labels, given) if labels else None
    pieces = source.pieces(given.sheet, given.separator, given.decimal)
    marked = (piece.with_missing(tuple(given.missing)) for piece in pieces)
    long = None
    if grid := next(marked, None):
        tool, usual = tools.Tool(), None
        rows = range(table_rows(grid, given.skip_rows).start, grid.shape[0])
        whole = range(rows.start, count_lines(source.sheet(given.sheet).text))
        long = pivot(grid, whole, marked, given, known)
    if not (grid and long):
        streamed, grid = grid is not None, source.grid(given.sheet, given.separator, given.decimal)
        tool, usual = tools.recognise(grid)
        grid = grid.with_missing((*given.missing, *tool.missing))
        rows = table_rows(grid, given.skip_rows)
        long = None if streamed else pivot(grid, rows, iter(()), given, known)
    layout = replace(
        long.layout if long else given,
        sheet=given.sheet or next(iter(source.likely_sheets), None),
        separator=grid.separator,
        decimal=grid.decimal,
        skip_rows=rows.start,
        label_sheet=label_file.sheet if label_file else given.label_sheet,
    )
    clues = Clues(tool, usual, label_file, known)
    if long:
        fields, doubts = orient(long.grid, range(long.grid.shape[0]), layout, clues)
    else:
        fields, doubts = orient(grid, rows, given, clues)
        table = fields.table
        header = 0 if table.header is None else table.header + 1
        measure = table.measure if table.measures else None
        layout = replace(layout, samples_in=table.samples_in, header=header, measure=measure)
    table = fields.table
    if layout.zeros is None and _zeros_are_missing(tool, layout.measure or ""):
        layout = replace(layout, zeros="missing")
    asked = (*(() if given.sheet else source.sheet_questions()), *grid.questions)
    asked += (*(long.questions if long else ()), *doubts, *table.questions)
    try:
        roles = assign_roles(fields, layout, label_file, known)
    except InputError:
        if not asked:
            raise
        # The fault may lie in a provisional answer, so the question comes first.
        roles = Roles(layout)
    options = _options(source, labels, label_file, layout, table) | dict(roles.options)
    used = layout.sheet, layout.label_sheet if labels is source else None
    return Proposal(
        layout=roles.layout,
        questions=(*asked, *roles.questions),
        options=options | (long.options if long else {}),
        grid=grid,
        rows=rows,
        pivot=long,
        table=table,
        roles=roles,
        notes=(
            *_notes(source, labels, layout, table),
            *(long.notes if long else ()),
            *grid.notes,
            *roles.notes,
        ),
        other_sheets=tuple(sheet for sheet in source.sheets if sheet not in used),
    )


def _zeros_are_missing(tool: tools.Tool, measure: str) -> bool:
    """A count of 0 is a count. Only these tools write LFQ, whatever became of their headings."""
    return measures.is_intensity(measure) and (
        tool.zeros_missing or headings.is_a(measure, ".*lfq.*")
    )


def _notes(source: Source, labels: Source | None, layout: Layout, table: Table) -> list[Note]:
    notes = []
    if source.sheets[1:]:
        classes = f", with the classes in “{layout.label_sheet}”" if labels is source else ""
        text = f"Of the tables {named(source.sheets)}, “{layout.sheet}” was read{classes}."
        notes.append(Note(text, code="sheet", argument="sheet"))
    if others := [name for name in table.measures[:-1] if name and name != table.measure]:
        chosen = f"“{table.measure}”" if table.measure else "plain"
        text = f"The {chosen} columns are analysed. For {named(others, 4, 'or')}, change "
        if table.measure != measures.ALL:
            notes.append(Note(text, Argument("measure"), ".", code="measure"))
    return notes


def _options(
    source: Source,
    labels: Source | None,
    label_file: LabelFile | None,
    layout: Layout,
    table: Table,
) -> dict[str, tuple[Any, ...]]:
    wide = layout.shape != "long"
    narrow = len(table.samples if table.grid.flipped else table.fields) < WIDEST
    applies = [
        *source.sheet(layout.sheet).marks,
        *(["samples_in"] if wide else []),
        *(["cls_order"] if label_file and label_file.cls_notes is not None else []),
        *(["shape"] if narrow or not wide else []),
        *("zeros", "gaps"),
    ]
    own_sheets = ("", *source.sheets) if source.sheets[1:] and source.format != "AnnData" else ()
    options: dict[str, tuple[Any, ...]] = {
        "sheet": source.sheets if source.sheets[1:] else (),
        **{name: FIXED_CHOICES[name] for name in applies},
        "header": tuple(range(table.samples[0] + 2)) if wide else (),
        "measure": table.measures,
        "label_sheet": labels.sheets if labels and labels is not source else own_sheets,
    }
    return {name: choices for name, choices in options.items() if choices}
