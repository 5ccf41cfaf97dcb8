"""Which lines of a grid are samples, for one orientation."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Flags, Integers
from hdviz.data import headings
from hdviz.data import reasons as why
from hdviz.data.formats.grid import EMPTY, NUMBER, TEXT, WHOLE, Grid, kinds_in, select
from hdviz.data.ids import Keys, Words, loosened
from hdviz.data.inference import measures
from hdviz.data.inference.evidence import (
    FORMAT,
    LABEL_FILE,
    NAME,
    TOOL,
    USER,
    VALUES,
    Evidence,
    excluded,
)
from hdviz.data.inference.header import HEAD, best_names, may_name, numbers_are_names, titles_of
from hdviz.data.inference.labels.label_file import LabelFile
from hdviz.data.inference.lookalikes import unlike_samples
from hdviz.data.inference.table import Table, declared_for
from hdviz.data.inference.tools import Tool
from hdviz.data.layout import Layout, Question
from hdviz.data.limits import MAX_SAMPLES
from hdviz.errors import Argument, InputError, Note

_PROBE = 120


@dataclass(frozen=True)
class Clues:
    """What is known apart from the cells.

    Attributes:
        usual: Where the tool that wrote the file puts the samples.
        known: The features of the training data.
        most_lines: Past this many, the lines' names are not looked at. A sample may have several.
    """

    tool: Tool
    usual: str | None
    labels: LabelFile | None
    known: Set[str]
    most_lines: int = 10 * MAX_SAMPLES


def find_table(grid: Grid, rows: range, samples_in: str, layout: Layout, clues: Clues) -> Table:
    inside = grid.kinds[rows.start : rows.stop]
    lines = np.flatnonzero(kinds_in(inside, 1) > EMPTY) + rows.start
    fields = np.flatnonzero(kinds_in(inside, 0) > EMPTY)
    if samples_in == "columns":
        grid, lines, fields = grid.transposed(), fields, lines
    declared = declared_for(grid)
    given = declared.header if layout.header is None else layout.header - 1
    empty, worded = _without_values(grid, lines, fields[~np.isin(fields, declared.annotations)])
    heading = (lines < declared.first_sample) | (lines == given)
    free = ~(empty | worded | heading)
    found = _Named(grid, lines, fields, free, layout, clues)
    unclaimed = free[0] and given is None and not found.matched[0]
    if unclaimed and numbers_are_names(grid, lines, fields):
        heading[0], free[0] = True, False
    evidence = [
        Evidence(False, why.ABOUT_FEATURES, FORMAT, heading),
        Evidence(False, why.TEXT_LINE, VALUES, worded),
        Evidence(False, why.NO_VALUES, VALUES, empty),
    ]
    reasons = excluded(evidence, len(lines))[0]
    if given != -1 and len(lines) <= clues.most_lines:
        reasons |= found.no_samples(free, worded & ~heading)
    free[list(reasons)] = False
    leading = lines[np.logical_and.accumulate(~free)]
    header = None if given == -1 else given
    if given is None:
        naming = leading[: 2 * HEAD][may_name(grid, leading[: 2 * HEAD], fields)]
        last = lines[-1:] if grid.flipped and worded[-1] else naming
        header = best_names(
            grid, naming if len(naming) else last, fields, clues.tool.feature_names, clues.known
        )
    elif header is not None and header not in lines:
        text = f" is {header + 1}, which is not in the table. Choose another."
        raise InputError(Argument("header"), text, code="out_of_range")
    if header is not None and not grid.flipped and header < lines[-1]:
        reasons |= dict.fromkeys(np.flatnonzero(free & (lines < header)).tolist(), why.ABOVE_NAMES)
        free &= lines >= header
    titles = titles_of(grid, header, leading, fields)
    for place, name in declared.names.items():
        if (at := np.searchsorted(fields, place)) < len(fields) and fields[at] == place:
            titles[at] = name
    others = [at for at in sorted(reasons) if lines[at] != header]
    names = grid.texts(lines[others], found.place)
    familiar = bool(declared.samples_in or clues.tool.name or found.keys)
    asked = () if familiar or given is not None else _header_question(grid, leading, fields, header)
    renamed = found.keys is not None or bool(found.blocks.title)
    return Table(
        grid,
        header,
        lines[free],
        fields,
        titles,
        {int(lines[at]): (name, reasons[at]) for at, name in zip(others, names, strict=True)},
        id_field=int(np.searchsorted(fields, found.place)) if renamed else None,
        ids=[found.names[at] for at in np.flatnonzero(free)] if renamed else None,
        measure=found.blocks.title,
        measures=found.blocks.choices,
        familiar=familiar,
        questions=(*found.blocks.questions, *asked),
    )


def _without_values(grid: Grid, lines: Integers, fields: Integers) -> tuple[Flags, Flags]:
    """The lines that hold no numbers, and those that hold far more text."""
    below = select(grid.kinds, lines[min(1, len(lines) - 1) :], fields)
    kinds = select(grid.kinds, lines, fields[kinds_in(below, 0) & NUMBER > 0])
    seen = kinds_in(kinds, 1)
    worded, mixed = seen & TEXT > 0, np.flatnonzero(seen & TEXT)
    words, numbers = (kinds[mixed] == TEXT).sum(axis=1), (kinds[mixed] >= WHOLE).sum(axis=1)
    worded[mixed] = (words > 10 * numbers) | ((words >= numbers) & (mixed == 0))
    return seen & NUMBER == 0, worded


def _header_question(
    grid: Grid, leading: Integers, fields: Integers, header: int | None
) -> tuple[Question, ...]:
    """Several full rows above the samples are a layout that only its user can explain."""
    full = [
        int(row) + 1 for row in leading[:HEAD] if (grid.kinds[row, fields] > EMPTY).mean() > 0.5
    ]
    if grid.flipped or header is None or len(full) < 3:
        return ()
    text = f"{len(full)} rows stand above the samples. Which of them names the features?"
    return (Question("header", text, tuple(dict.fromkeys([header + 1, *full]))),)


class _Named:
    """The lines by their names: those that the label file has, and the blocks that they form."""

    def __init__(
        self,
        grid: Grid,
        lines: Integers,
        fields: Integers,
        flags: Flags,
        layout: Layout,
        clues: Clues,
    ) -> None:
        self.grid, self.lines, self.fields = grid, lines, fields
        self.layout, self.tool, free = layout, clues.tool, np.flatnonzero(flags)
        keys = clues.labels.keys if clues.labels else []
        self.place, self.keys = _naming_field(grid, lines[free], fields, keys)
        self.matched, self.blocks = np.zeros(len(lines), bool), measures.Measures({})
        self.names: list[str] = []
        if len(lines) > clues.most_lines:
            self.keys = None
            return
        self.written = grid.texts(lines, self.place)
        self.names = list(self.written)
        self.outside: dict[Note, Integers] = {}
        if grid.flipped and not declared_for(grid).samples_in:
            self._choose_block(free)
        if self.keys:
            inside = sorted(set(free.tolist()).difference(*self.outside.values()))
            rows = self.keys.match([self.names[at] for at in inside])
            # Both files may have the same heading above their ids.
            heading = 0 if headings.is_a(self.keys.cells[0], headings.IDENTIFIER) else None
            self.matched[inside] = [row not in (None, heading) for row in rows]
            if self.matched.sum() < 2:
                self.keys, self.matched[:] = None, False

    def _choose_block(self, free: Integers) -> None:
        names = [self.names[at] for at in free]
        if len(set(names) - {""}) < len(names):
            above = range(max(self.place - 3, 0), min(self.place + 2, self.grid.shape[1]))
            rows = [self.grid.texts(self.lines[free], row) for row in above if row != self.place]
            names = measures.spanned(rows, names)
        self.blocks = measures.find_blocks(
            names, self.keys, self.layout.measure, bool(self.tool.name)
        )
        for title, block in self.blocks.others.items():
            other = Note(f"another measure, {title}", code="other_measure")
            self.outside[other if title else why.ABOUT_FEATURES] = free[list(block)]
        for at, name in self.blocks.chosen.items() if self.blocks.others else ():
            self.names[free[at]] = name

    def no_samples(self, free: Flags, worded: Flags) -> dict[int, Note]:
        """Which `free` lines are no samples after all: totals, annotation, other measures."""
        grid, lines, kept = self.grid, self.lines, set(self.layout.keep)
        described, order = self._described(free), np.arange(len(lines))
        against = [(reason, TOOL, np.isin(order, block)) for reason, block in self.outside.items()]
        for rule in self.tool.samples:
            for field in self.fields[:HEAD]:
                cells = grid.texts(lines, field)
                if headings.matches(cells, rule.heading).any():
                    against.append((rule.reason, TOOL, headings.matches(cells, rule.cell)))

        def verdicts() -> dict[int, Note]:
            evidence = [
                *(Evidence(False, reason, strength, free & x) for reason, strength, x in against),
                Evidence(True, "given", USER, np.isin(self.written, list(kept))),
                Evidence(True, "in_label_file", LABEL_FILE, self.matched),
            ]
            found = excluded(evidence, len(lines))[0]
            return {at: reason for at, reason in found.items() if not kept & {reason, reason.code}}

        left = free & ~np.isin(order, list(verdicts()))
        # Beside a block of headings, what stands before the first id belongs to the headings.
        named = grid.kinds[lines, self.place] > EMPTY
        before = np.logical_and.accumulate(~(named & left))
        if self.keys or grid.flipped or worded[:HEAD].sum() > 1:
            before &= named[left & ~before].all() and not before.all()
            against.append((why.ABOUT_FEATURES, VALUES, before & (~described | bool(self.keys))))
        annotation = headings.matches(self.names, headings.ABOUT_FEATURES, headings.MEASURE)
        against += [
            (why.SUMMARY, NAME, ~described & headings.matches(self.names, headings.SUMMARY)),
            (why.ABOUT_FEATURES, NAME, ~described & annotation & grid.flipped),
        ]
        if self.blocks.title:
            against.append((why.SUMMARY, NAME, measures.channel_totals(self.names, left)))
        else:
            left = free & ~np.isin(order, list(verdicts()))
            sure = self.matched if self.keys else None
            odd = unlike_samples(
                grid, lines, self.fields[self.fields != self.place], self.names, left, worded, sure
            )
            odd &= ~described & (grid.kinds[lines, self.place] == TEXT)
            against.append((why.ABOUT_FEATURES if grid.flipped else why.UNLIKE, VALUES, odd))
        return verdicts()

    def _described(self, free: Flags) -> Flags:
        """Lines that share a word, such as a class, with another in one of the outer fields."""
        flags = np.zeros(len(self.lines), bool)
        outer = np.union1d(self.fields[:HEAD], self.fields[-5:])
        words = (self.grid.kinds[self.lines[free, None], outer] == TEXT).sum(axis=0)
        for field in outer[(2 * words > free.sum()) & (outer != self.place)]:
            cells = np.array(self.grid.texts(self.lines, field))
            _, which, counts = np.unique(cells, return_inverse=True, return_counts=True)
            flags |= (counts[which] > 1) & (self.grid.kinds[self.lines, field] == TEXT)
        return flags


def _naming_field(
    grid: Grid, lines: Integers, fields: Integers, keys: Sequence[Keys]
) -> tuple[int, Keys | None]:
    """The place of the field that names the lines, and the label file's ids if it holds them."""
    probe = lines[np.unique(np.linspace(0, len(lines) - 1, min(_PROBE, len(lines))).astype(int))]
    outer = np.union1d(fields[:HEAD], fields[-10:])
    worded = 2 * (grid.kinds[probe[:, None], outer] == TEXT).sum(axis=0) > len(probe)
    declared = declared_for(grid).sample_id
    places = [*outer[worded].tolist(), int(fields[0])]
    places = list(dict.fromkeys(places if declared is None else [declared, *places]))
    names = {place: set(grid.texts(probe, place)) - {""} for place in places}
    best, most = (places[0], None), (1, 0)
    for place, cells in names.items() if keys else ():
        whole = set(map(loosened, cells))
        inner = {form for cell in cells for form, _, _ in Words(cell).spans() if not form.isdigit()}
        for each in keys:
            merit = len((whole | inner) & each.forms.keys()), len(cells.intersection(each.cells))
            if merit > most and merit[0] > 1:
                best, most = (place, each), merit  # type: ignore[assignment]
    if best[1] or declared is not None:
        return best
    fullest = max(sorted(places), key=lambda at: len(names[at]))
    return fullest if grid.flipped else int(fields[0]), None
