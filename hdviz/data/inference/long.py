"""Long tables, with one value in each row, pivoted to a row for each sample."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from hdviz.data import headings, reasons
from hdviz.data.formats.binary.frames import grid_of_samples
from hdviz.data.formats.columns import Columns
from hdviz.data.formats.grid import TEXT, Grid
from hdviz.data.inference import checks, measures
from hdviz.data.inference.evidence import HINT, NAME, USER, VALUES, Evidence, resolve
from hdviz.data.layout import FIXED_CHOICES, Layout, Question, require_choice
from hdviz.data.limits import check_grid
from hdviz.data.reasons import LeftOut
from hdviz.errors import Argument, InputError, Note

WIDEST = 150
_SAMPLE = rf"(r~)?({headings.SAMPLE}|{headings.SUBJECT}|run|(bio~)?replicate~name)"
_FEATURE = (
    rf"((pg|eg)~)?({headings.FEATURE}|(protein~(group|accession)|gene)s|assay|olinkid|marker|cytokine"
    r"|(peptide|modified)~sequence|(target|molecule|precursor)~(name|id)|molecule|parameter|key)"
)
_PART_OF_FEATURE = rf"{_FEATURE}|.*(charge|panel|fragment|adduct|mode|polarity).*"
_VALUE = (
    rf"{headings.MEASURE}|values?|expr(ession)?|conc(entration)?|level|result|measurement|c[tq]"
)
_COUNT = r".*(counts?|reads|umis?)|n|freq(uency)?|abundance"


@dataclass(frozen=True, eq=False)
class Pivot:
    """A long table as a wide grid, and its columns as parts of the `layout`."""

    grid: Grid
    layout: Layout
    titles: list[str]
    options: dict[str, tuple[str, ...]]
    left_out: list[LeftOut]
    questions: list[Question]
    notes: list[Note]


def pivot(
    head: Grid, rows: range, rest: Iterator[Grid], layout: Layout, known: Set[str]
) -> Pivot | None:
    """None unless the table is long. Its `rows` begin in `head`, and go on through the `rest`."""
    wanted = layout.shape == "long" or layout.feature_id is not None
    if layout.shape == "wide" or (not wanted and (layout.samples_in or head.declared.samples_in)):
        return None
    found = None
    if 3 <= head.shape[1] <= WIDEST and len(rows) > 4 and head.kinds[rows.start].max() == TEXT:
        table = Columns(head, rows)
        naming = table.worded | headings.matches(table.titles, _SAMPLE, _FEATURE, "id")
        naming |= np.isin(table.titles, [layout.sample_id or "", layout.feature_id or ""])
        features = headings.matches(table.titles, _FEATURE) & naming
        few = (table.numeric & ~naming).sum() <= 8
        valued = headings.matches(table.titles, _VALUE).any()
        if wanted or (naming.sum() > 1 and (few or (features.any() and valued))):
            table.fill(chain([head], rest), naming)
            could = _Candidates(table, np.flatnonzero(naming).tolist(), layout, wanted)
            found = _find(could, known)
    if wanted and found is None:
        raise InputError(
            "A long table needs a header, and columns in which the samples and the features "
            "repeat, beside a column of values. Check ",
            *(Argument("sample_id"), " and ", Argument("feature_id"), ", or change "),
            *(Argument("shape"), "."),
            code="not_long",
        )
    return found


class _Candidates:
    """The columns that could play each part, by their names and their counts."""

    def __init__(self, table: Columns, naming: list[int], layout: Layout, wanted: bool) -> None:
        self.table, self.layout, self.wanted, count = table, layout, wanted, table.count
        self.keys = [at for at in naming if 1 < count(at) < table.size]
        self.features = self._called([at for at in naming if count(at) > 1], _FEATURE)
        self.features.sort(key=lambda at: headings.is_a(table.titles[at], ".*id|uniprot"))
        others = [at for at in naming if at not in self.features and count(at) <= table.size / 1.5]
        self.samples = self._called(others, _SAMPLE) + self._called(others, headings.IDENTIFIER)
        self.samples.sort(key=lambda at: count(at) == 1)
        self.numeric = [at for at in np.flatnonzero(table.numeric).tolist() if at not in naming]
        self.values = self._called(self.numeric, _VALUE)
        self.values.sort(key=lambda at: measures.order(table.titles[at]))
        samples = (self.given("sample_id") if wanted else []) or self.samples or others
        features = self.given("feature_id") or self.features or self.keys
        pairs = [(s, f) for s in dict.fromkeys(samples[:6]) for f in features[:12] if s != f]
        self.pairs = [pair for pair in pairs if _crossed(table, *pair)]
        sparse = [(s, f) for s, f in pairs if 5 * count(s) <= table.size <= 2 * count(s, f)]
        # However sparse a table is, its few classes are crossed with the features.
        lone, exact = len(self.numeric) == 1, {p for p in sparse if count(*p) == table.size}
        self.full = bool(self.pairs) and not (lone and exact and exact.isdisjoint(self.pairs))
        # A sparse table shows only in its names, or in having nothing else to call features.
        if not self.full and (wanted or (self.samples and self.values) or lone):
            self.pairs = pairs if wanted else sparse

    def given(self, part: str) -> list[int]:
        if name := getattr(self.layout, part):
            require_choice(part, name, self.table.titles)
        return [self.table.titles.index(name)] if name else []

    def _called(self, among: list[int], pattern: str) -> list[int]:
        return [at for at in among if headings.is_a(self.table.titles[at], pattern)]

    def varying(self) -> list[int]:
        """The columns of numbers that belong to neither the sample nor the feature alone."""
        keys = [(key,) for key in self.pairs[0]]
        found = [at for at in self.numeric if all(self.table.clashes(key, at) for key in keys)]
        called = [at for at in self.values if at in found or not self.full]
        return list(dict.fromkeys([*called, *found]))

    def best_pair(self, value: int, known: Set[str]) -> tuple[int, int, bool]:
        """The first with one value for each sample and feature or, failing that, the nearest."""
        table, clashes = self.table, {}
        trained = {at: len(known & set(table.labels(at))) for _, at in self.pairs if known}
        for sample, feature in sorted(self.pairs, key=lambda pair: -trained.get(pair[1], 0)):
            clashes[sample, feature] = table.clashes((sample, feature), value)
            if clashes[sample, feature]:
                continue
            # Features copy each other if the value belongs to a wider one, such as their protein.
            free = self.full and not (self.layout.feature_id or known)
            wider = [at for at in self.keys if free and table.count(at) < table.count(feature)]
            fitting = (at for at in wider if not table.clashes((sample, at), value))
            return sample, min(fitting, key=table.count, default=feature), True
        nearest = (pair for pair in clashes if pair[0] == self.pairs[0][0])
        return *min(nearest, key=clashes.__getitem__), False


def _find(could: _Candidates, known: Set[str]) -> Pivot | None:
    table, layout, titles = could.table, could.layout, could.table.titles
    values = could.varying() if could.pairs else []
    chosen = (could.given("measure") if could.wanted or layout.measure in titles else []) or values
    if not (chosen and could.pairs):
        return None
    value, sure = chosen[0], len(values) == 1 or chosen[0] in could.values
    sample, feature, settled = could.best_pair(value, known)
    large = len(values) <= 3 and max(map(table.count, (sample, feature))) >= 10 - 6 * sure
    plain = could.full and sure and (could.features or (large and len(values) == 1))
    evidence = [
        Evidence("long", "given", USER, could.wanted),
        Evidence("long", "three_names", NAME, could.features and could.samples and sure),
        Evidence("long", "one_value", VALUES, settled and plain),
        Evidence("long", "crossed", HINT, settled and (could.features or large)),
    ]
    if not (shape := resolve(evidence)).choice:
        return None
    questions, offered = [], tuple(titles[at] for at in values)
    if shape.doubtful:
        text = f"Is the table long, with a row for each “{titles[sample]}” and "
        text += f"“{titles[feature]}”, or wide, with all of a sample's values in one line?"
        questions.append(Question("shape", text, ("long", "wide")))
    if not (layout.feature_id or layout.sample_id or could.features or could.samples):
        choices = titles[feature], titles[sample]
        questions.append(Question("feature_id", "Which column names the features?", choices))
    if not (sure or layout.measure):
        questions.append(Question("measure", "Which column holds the values?", offered))
    if strays := table.strays[value]:
        place = f"row {next(iter(strays.values())) + 1}"
        questions.append(checks.ask_about_text(titles[value], list(strays), place, layout))
    found = _widened(table, sample, feature, value, layout)
    other = tuple(title for title in titles if title not in offered)
    options = {"sample_id": other, "feature_id": other, "measure": offered}
    return replace(found, options=options, questions=[*questions, *found.questions])


def _crossed(table: Columns, sample: int, feature: int) -> bool:
    """Whether samples have several features, and features several samples."""
    pairs, counts = table.count(sample, feature), (table.count(sample), table.count(feature))
    return pairs >= 1.5 * max(counts) and 10 * pairs >= counts[0] * counts[1]


def _widened(table: Columns, sample: int, feature: int, value: int, layout: Layout) -> Pivot:
    if table.ends_early:
        raise checks.cut_short(table.last_row)
    titles, nameless = table.titles, table.drop_rows_without(sample, feature)
    down, across = _telling_apart(table, sample, feature, value)
    check_grid(table.count(*down), table.count(*across))
    others = [at for at in range(len(titles)) if at not in (sample, value, *across)]
    about = [sample, *(at for at in others if not table.clashes(down, at))]
    cells = {titles[at]: table.first_cells(down, at) for at in about}
    parts = (table.first_cells(across, at) for at in across)
    names = [" ".join(part) for part in zip(*parts, strict=True)]
    text = (
        f"The table is long. Each row gives the “{titles[value]}” of one sample, "
        f"“{titles[sample]}”, and one feature, “{titles[feature]}”."
    )
    notes = [Note(text, code="long", argument="shape"), *_cut_notes(table, sample, feature)]
    for at in (at for at in others if at not in about):
        if not headings.is_a(titles[at], headings.CLASS, headings.GROUPING):
            continue
        usual, strays = table.usual_cells(down, at)
        if 10 * strays < table.size and len(set(usual)) > 1:
            cells[titles[at]], about = usual, [*about, at]
            text = f"Some rows of a sample differ in “{titles[at]}”. Each sample has its commonest."
            notes += [Note(text, code="differing_rows")] if strays else []
    share = table.count(*down, *across) / (len(names) * table.count(*down))
    gaps, questions = _gaps(table, value, share, layout)
    values = table.spread(down, across, value)
    used = {feature, value, *about}
    layout = replace(layout, sample_id=titles[sample], feature_id=titles[feature], gaps=gaps)
    layout = replace(layout, shape="long", measure=titles[value], samples_in=None, header=None)
    left_out = [
        *(LeftOut(title, reasons.UNUSED) for at, title in enumerate(titles) if at not in used),
        *(LeftOut(f"row {at + 1}", reasons.NAMELESS) for at in nameless[:1000]),
    ]
    grid = grid_of_samples(cells, names, values, has_ids=True)
    layout = replace(layout, first_feature=None, last_feature=None)
    return Pivot(grid, layout, titles, {}, left_out, questions, notes)


def _gaps(
    table: Columns, value: int, share: float, layout: Layout
) -> tuple[str | None, list[Question]]:
    """What absent rows mean, when only a `share` of the pairs of sample and feature have one."""
    numbers, title = table.numbers(value), table.titles[value]
    sparse = share < 0.9 and bool(numbers.min() > 0) and not measures.is_intensity(title)
    counts = sparse and bool((numbers == np.rint(numbers)).all())
    evidence = [
        Evidence(layout.gaps, "given", USER, layout.gaps),
        Evidence("zeros", "counts_without_zeros", NAME, counts and headings.is_a(title, _COUNT)),
        Evidence("zeros", "no_zeros", HINT, sparse and share < 0.5),
    ]
    text = f"{1 - share:.0%} of the values have no row, and no row holds a zero. What are they?"
    verdict, question = resolve(evidence, None), Question("gaps", text, FIXED_CHOICES["gaps"])
    return verdict.choice, [question] if verdict.doubtful else []


def _cut_notes(table: Columns, sample: int, feature: int) -> Iterator[Note]:
    """The last sample, or feature, lacks more rows than the others differ by."""
    for at, what in ((sample, "sample"), (feature, "feature")):
        *usual, last = table.tally(at)
        if len(usual) > 1 and last < 2 * min(usual) - max(usual) and table.is_last(at, last):
            yield Note(
                f"The file may be cut short: its last {what}, “{table.labels(at)[-1]}”, has "
                f"{last:,} rows, and every other has {min(usual):,} or more. If so, save it again.",
                code="cut_short",
            )
            return


def _telling_apart(
    table: Columns, sample: int, feature: int, value: int
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The columns that make a sample and a feature; a visit or a charge may be needed too."""
    if not table.clashes((sample, feature), value):
        return (sample,), (feature,)
    most, ways = 4 * max(table.count(sample), table.count(feature)), []
    for at, title in enumerate(table.titles):
        if at in (sample, feature, value) or table.fractional[at] or table.count(at) > most:
            continue
        if not table.clashes((sample, feature, at), value):
            of_feature = headings.is_a(title, _PART_OF_FEATURE)
            ways.append(((sample,), (feature, at)) if of_feature else ((sample, at), (feature,)))
    if ways:
        return min(ways, key=lambda way: table.count(*way[0]) * table.count(*way[1]))
    raise InputError(
        f"The table is long, but gives several values of “{table.titles[value]}” for one "
        f"“{table.titles[sample]}” and “{table.titles[feature]}”. Keep one row for each, "
        "or change ",
        *(Argument("sample_id"), ", ", Argument("feature_id"), " or ", Argument("shape"), "."),
        code="repeated_values",
    )
