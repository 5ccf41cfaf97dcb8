"""Long tables, with one value in each row, pivoted to a row for each sample."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from hdviz.arrays import Integers
from hdviz.data import headings
from hdviz.data.formats.binary.frames import grid_of_samples
from hdviz.data.formats.grid import EMPTY, FRACTION, TEXT, WHOLE, Grid
from hdviz.data.inference import measures
from hdviz.data.inference.faults import ask_about_text
from hdviz.data.layout import Layout, LeftOut, Question, require_choice
from hdviz.data.limits import check_grid
from hdviz.errors import Argument, InputError

UNUSED = "another column of the long table"
_WIDEST = 150
_SAMPLE = rf"(r~)?({headings.SAMPLE}|{headings.SUBJECT}|run|(bio~)?replicate~name)"
_FEATURE = (
    rf"((pg|eg)~)?({headings.FEATURE}|(protein~(group|accession)|gene)s|assay|olinkid|marker|cytokine"
    r"|(target|molecule|precursor)~(name|id)|molecule|parameter|key)"
)
_PART_OF_FEATURE = rf"{_FEATURE}|.*(charge|panel|fragment|adduct|mode|polarity).*"
_VALUE = (
    rf"{measures.MEASURE}|values?|expr(ession)?|conc(entration)?|level|result|measurement|c[tq]"
)


@dataclass(frozen=True, eq=False)
class Pivot:
    """A long table as a wide grid, and the columns of the file that made it."""

    grid: Grid
    titles: list[str]
    sample: int
    feature: int
    value: int
    values: list[int]
    about: list[int]
    nameless: list[int]  # rows without a sample or a feature
    questions: tuple[Question, ...]

    @property
    def left_out(self) -> list[LeftOut]:
        used = {self.feature, self.value, *self.about}
        return [
            *(LeftOut(title, UNUSED) for at, title in enumerate(self.titles) if at not in used),
            *(LeftOut(f"row {at + 1}", "names no sample or no feature") for at in self.nameless),
        ]

    @property
    def options(self) -> dict[str, tuple[str, ...]]:
        naming = tuple(title for at, title in enumerate(self.titles) if at not in self.values)
        measured = tuple(self.titles[at] for at in self.values)
        return {"sample_id": naming, "feature_id": naming, "measure": measured}


class _Columns:
    """The columns under a header, each as codes that are worked out when they are needed."""

    def __init__(self, grid: Grid, rows: range) -> None:
        self.grid = grid
        self.titles = headings.made_unique(
            [title or f"column {at + 1}" for at, title in enumerate(grid.row(rows.start))]
        )
        below = np.arange(rows.start + 1, rows.stop)
        self.rows = below[(grid.kinds[rows.start + 1 : rows.stop] > EMPTY).any(axis=1)]
        some = grid.kinds[self.rows[:: len(self.rows) // 2000 + 1]]
        self.worded = (some == TEXT).sum(axis=0) > (some >= WHOLE).sum(axis=0)
        self.numeric = ~self.worded & (some >= WHOLE).any(axis=0)
        self.fractional = (some == FRACTION).any(axis=0)
        self._codes: dict[int, Integers] = {}

    def called(self, at: int, *patterns: str) -> bool:
        return headings.is_a(self.titles[at], *patterns)

    def codes(self, at: int) -> Integers:
        """From 0, in order of appearance."""
        if at not in self._codes:
            if self.numeric[at] and TEXT not in self.grid.kinds[self.rows, at]:
                codes = pd.factorize(self.grid.numbers[self.rows, at], use_na_sentinel=False)[0]
            else:
                codes = self.grid.strings(self.rows, at).dictionary_encode().indices.to_numpy()
            self._codes[at] = codes.astype(np.int64)
        return self._codes[at]

    def drop_rows_without(self, *columns: int) -> list[int]:
        named = (self.grid.kinds[self.rows[:, None], list(columns)] > EMPTY).all(axis=1)
        dropped = self.rows[~named].tolist()
        if dropped:
            self.rows, self._codes = self.rows[named], {}
        return dropped

    def count(self, at: int) -> int:
        return int(self.codes(at).max()) + 1

    def joined(self, *columns: int) -> Integers:
        codes = self.codes(columns[0])
        for at in columns[1:]:
            codes = pd.factorize(codes * self.count(at) + self.codes(at))[0]
        return codes

    def settle(self, columns: tuple[int, ...], other: int) -> bool:
        """Whether rows that agree in these columns agree in the other too."""
        codes, theirs = self.joined(*columns), self.codes(other)
        return bool((theirs[_firsts(codes)][codes] == theirs).all())


def _firsts(codes: Integers) -> Integers:
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def pivot(grid: Grid, rows: range, layout: Layout) -> Pivot | None:
    """None unless the table is long: each row gives a sample, a feature and their value."""
    wanted = layout.shape == "long" or layout.feature_id is not None
    if layout.shape == "wide" or (not wanted and (layout.samples_in or grid.declared.samples_in)):
        return None
    found = None
    if 3 <= grid.shape[1] <= _WIDEST and len(rows) > 4 and grid.kinds[rows.start].max() == TEXT:
        found = _find(_Columns(grid, rows), layout, wanted)
    if wanted and found is None:
        raise InputError(
            "A long table needs a header, and columns in which the samples and the features "
            "repeat, beside a column of values. Check ",
            *(Argument("sample_id"), " and ", Argument("feature_id"), ", or change "),
            *(Argument("shape"), "."),
            code="not_long",
        )
    return found


def _find(table: _Columns, layout: Layout, wanted: bool) -> Pivot | None:
    places = range(len(table.titles))

    def given(part: str) -> list[int]:
        if name := getattr(layout, part):
            require_choice(part, name, table.titles)
        return [table.titles.index(name)] if name else []

    naming = [at for at in places if table.worded[at] or table.called(at, _SAMPLE, _FEATURE, "id")]
    if len(naming) < 2 and not wanted:
        return None
    keys = [at for at in naming if 1 < table.count(at) <= len(table.rows) / 1.5]
    if len(keys) < 2 and not wanted:
        return None
    called_feature = [at for at in keys if table.called(at, _FEATURE)]
    called_feature.sort(key=lambda at: table.called(at, ".*id|uniprot"))
    others = [at for at in keys if at not in called_feature]
    called_sample = [at for at in others if table.called(at, _SAMPLE)]
    called_sample += [at for at in others if table.called(at, headings.IDENTIFIER)]
    numeric = [at for at in places if table.numeric[at] and at not in keys]
    called_value = [at for at in numeric if table.called(at, _VALUE)]
    called_value.sort(key=lambda at: measures.order(table.titles[at]))
    if not wanted and not called_feature and len(numeric) > 8:
        return None
    samples = (given("sample_id") if wanted else []) or called_sample or others
    features = given("feature_id") or called_feature or keys
    pairs = [pair for pair in product(samples[:6], features[:6]) if _crossed(table, *pair)]
    if not pairs:
        return None
    values = [at for at in numeric if not any(table.settle((key,), at) for key in pairs[0])]
    values.sort(key=lambda at: called_value.index(at) if at in called_value else len(places))
    chosen = (given("measure") if wanted or layout.measure in table.titles else []) or values[:1]
    if not chosen:
        return None
    value, sure = chosen[0], len(values) == 1 or chosen[0] in called_value
    settled = [pair for pair in pairs if table.settle(pair, value)]
    if not settled and not (wanted or (called_feature and called_sample and sure)):
        return None
    sample, feature = (settled or pairs)[0]
    counts = table.count(sample), table.count(feature)
    if not (wanted or called_feature or (len(values) <= 3 and max(counts) >= 10 - 6 * sure)):
        return None
    questions = []
    if not wanted and not (sure and (called_feature or len(values) == 1)):
        text = f"Is the table long, with a row for each “{table.titles[sample]}” and "
        text += f"“{table.titles[feature]}”, or wide, with all of a sample's values in one line?"
        questions.append(Question("shape", text, ("long", "wide")))
    if not (layout.feature_id or layout.sample_id or called_feature or called_sample):
        choices = table.titles[feature], table.titles[sample]
        questions.append(Question("feature_id", "Which column names the features?", choices))
    if not (sure or layout.measure):
        choices_of_value = tuple(table.titles[at] for at in values)
        questions.append(Question("measure", "Which column holds the values?", choices_of_value))
    if len(strays := table.rows[table.grid.kinds[table.rows, value] == TEXT]):
        where = strays, np.full(len(strays), value)
        questions.append(ask_about_text(table.grid, *where, table.titles[value], layout))
    nameless = table.drop_rows_without(sample, feature)
    grid, about = _widened(table, sample, feature, value)
    return Pivot(
        grid, table.titles, sample, feature, value, values, about, nameless, tuple(questions)
    )


def _crossed(table: _Columns, sample: int, feature: int) -> bool:
    """Whether samples have several features, and features several samples."""
    pairs = table.joined(sample, feature).max() + 1
    counts = table.count(sample), table.count(feature)
    return bool(pairs >= 1.5 * max(counts) and 10 * pairs >= counts[0] * counts[1])


def _widened(table: _Columns, sample: int, feature: int, value: int) -> tuple[Grid, list[int]]:
    down, across = _telling_apart(table, sample, feature, value)
    rows, columns = table.joined(*down), table.joined(*across)
    check_grid(rows.max() + 1, columns.max() + 1)
    values = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    values[rows, columns] = table.grid.numbers[table.rows, value]
    others = [at for at in range(len(table.titles)) if at not in (sample, value, *across)]
    about = [sample, *(at for at in others if table.settle(down, at))]
    cells = {table.titles[at]: table.grid.texts(table.rows[_firsts(rows)], at) for at in about}
    parts = (table.grid.texts(table.rows[_firsts(columns)], at) for at in across)
    names = [" ".join(part) for part in zip(*parts, strict=True)]
    return grid_of_samples(cells, names, values, has_ids=True), about


def _telling_apart(
    table: _Columns, sample: int, feature: int, value: int
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The columns that make a sample and a feature; a visit or a charge may be needed too."""
    if table.settle((sample, feature), value):
        return (sample,), (feature,)
    spare = [at for at in range(len(table.titles)) if at not in (sample, feature, value)]
    for at in sorted(spare, key=table.count):
        few = table.count(at) <= max(table.count(sample), table.count(feature)) * 4
        if few and not table.fractional[at] and table.settle((sample, feature, at), value):
            of_feature = table.called(at, _PART_OF_FEATURE)
            return ((sample,), (feature, at)) if of_feature else ((sample, at), (feature,))
    raise InputError(
        f"The table is long, but gives several values of “{table.titles[value]}” for one "
        f"“{table.titles[sample]}” and “{table.titles[feature]}”. Keep one row for each, "
        "or change ",
        *(Argument("sample_id"), ", ", Argument("feature_id"), " or ", Argument("shape"), "."),
        code="repeated_values",
    )
