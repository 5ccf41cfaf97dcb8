"""Which fields of a table are features.

What describes the samples stands at the edges of a table, so only there is a field of numbers
judged by its name or its look. In the midst of the features it is a feature.
"""

import re
from collections import Counter

import numpy as np

from hdviz.arrays import Flags, Floats
from hdviz.caching import cached_property
from hdviz.data import headings
from hdviz.data.formats.grid import EMPTY, FRACTION, NUMBER
from hdviz.data.inference.header import HEAD
from hdviz.data.inference.table import Table
from hdviz.data.inference.tools import EVERYWHERE, PREAMBLES, Tool
from hdviz.data.layout import Layout
from hdviz.errors import Note

_STEM = re.compile(r"[^\W\d_]*")
MOST_CODES = 12
_NEAR = 10  # How many fields of numbers may stand between an end of the table and a description.
_FEWEST_FEATURES = 5  # In a smaller table nothing can be said to stand beside the features.


class Fields:
    """Flags, with one entry for each field of the table."""

    def __init__(self, table: Table, tool: Tool, layout: Layout) -> None:
        self.table, self.tool, self.layout = table, tool, layout
        self.count = len(table.fields)
        self.annotations = np.zeros(self.count, bool)
        self.annotations[table.at(table.declared.annotations)] = True
        self.outer = np.zeros(self.count, bool)
        self.outer[: 2 * HEAD] = self.outer[-2 * HEAD :] = not table.declared.closed
        self.numeric = ~table.worded & ~self.annotations

    def _called(self, *patterns: str) -> Flags:
        return self.table.called(self.outer & self.table.whole, *patterns)

    def where(self, among: Flags, flags: Flags) -> Flags:
        spread = among.copy()
        spread[among] = flags
        return spread

    def values(self, among: Flags) -> Floats:
        return self.table.values(np.flatnonzero(among))

    @cached_property
    def distinct(self) -> np.ndarray:
        """How many values each outer field of whole numbers takes; 0 for the others."""
        counts, among = np.zeros(self.count, int), self.outer & self.table.whole
        counts[among] = count_distinct(self.values(among))
        return counts

    @cached_property
    def unnamed(self) -> Flags:
        """The fields that stand before the first named one."""
        blank = np.logical_and.accumulate(self.table.called(self.outer, ""))
        return blank & (self.table.whole | self.table.worded) & any(self.table.titles)

    @cached_property
    def apart(self) -> Flags:
        """OmicLearn's clinical columns, whose names begin with an underscore."""
        marked = self.table.called(self.outer, "_.*")
        return marked & (self.outer & self.numeric & ~marked).any()

    @cached_property
    def beside_header(self) -> Flags:
        """The columns to the left of a block of header rows, which another row names."""
        table, flags = self.table, np.zeros(self.count, bool)
        if table.header is None or table.grid.flipped:
            return flags
        blank = table.grid.kinds[table.header, table.fields] <= EMPTY
        flags = np.logical_and.accumulate(blank) & self.outer
        return flags & ~table.called(flags, "") & (2 * flags.sum() < self.count)

    @cached_property
    def captions(self) -> Flags:
        """Fields without values that have no name, or only say that the features follow."""
        empty = self.outer & (self.table.seen <= EMPTY)
        flags = self.table.called(empty, headings.FEATURE, "(probe~)?name")
        if (header := self.table.header) is not None:
            flags |= empty & (self.table.grid.kinds[header, self.table.fields] <= EMPTY)
        return flags

    @cached_property
    def cut_off(self) -> Flags:
        """The few fields of numbers that text divides from the features."""
        breaks = (self.table.worded | self.captions) & self.outer
        numeric, flags = self.numeric & ~breaks, np.zeros(self.count, bool)
        if (total := numeric.sum()) >= _FEWEST_FEATURES:
            for way in (slice(None), slice(None, None, -1)):
                near = breaks[way] & (np.cumsum(numeric[way]) <= min(total / 3, HEAD))
                flags[way][: np.flatnonzero(near).max(initial=0)] = True
        return flags & numeric & ~self.table.called(flags, headings.LIKE_FEATURE)

    @cached_property
    def identifiers(self) -> Flags:
        table = self.table
        first = np.arange(self.count) == 0
        named = table.called(self.outer & (table.whole | table.worded | first), headings.IDENTIFIER)
        # The top row of a table of features in rows names the samples, whatever its corner says.
        if table.grid.flipped and table.header is not None:
            named[0] |= headings.is_a(table.titles[0], headings.FEATURE, headings.IDENTIFIER, "")
        return named | self.unnamed

    @cached_property
    def _inner_wholes(self) -> Floats:
        """How many values some inner fields take; infinity for those with fractions."""
        table = self.table
        numeric = np.flatnonzero(self.numeric & (table.seen > EMPTY))
        inner = numeric[len(numeric) // 4 : len(numeric) - len(numeric) // 4]
        inner = inner[:: len(inner) // 400 + 1]
        counts = np.full(len(inner), np.inf)
        counts[table.whole[inner]] = count_distinct(table.values(inner[table.whole[inner]]))
        return counts[counts > 1]

    @cached_property
    def in_decimals(self) -> bool:
        """Whether the features are decimals, so that whole numbers stand out."""
        inner, fractional = self._inner_wholes, np.count_nonzero(self.table.seen & FRACTION)
        enough = fractional >= max(_FEWEST_FEATURES, (self.distinct > 1).sum())
        return bool(enough and 10 * np.isfinite(inner).sum() <= len(inner))

    @cached_property
    def codes(self) -> Flags:
        """Whole numbers beside decimals, or a few codes at an end where features take many."""
        inner, samples, varying = self._inner_wholes, len(self.table.samples), self.distinct > 1
        numeric, few = np.flatnonzero(self.numeric & ~self.identifiers), np.zeros(self.count, bool)
        if samples < 4 or len(numeric) < 2:
            return few
        most = min(MOST_CODES, samples / 2)
        few[numeric[[0, -1]]] = len(numeric) < 4 or 10 * (inner <= most).sum() <= len(inner)
        few &= ~(self.family & self.table.grid.flipped)
        # Where some features are whole too, mostly zeros are a rare feature and no code.
        rare = ((self.values(varying) == 0).mean(axis=0) > 0.5) & np.isfinite(inner).any()
        beside = self.where(varying, ~rare) & self.in_decimals
        return (beside | (few & varying & (self.distinct <= most))) & ~self._flat

    @cached_property
    def _flat(self) -> Flags:
        """Several fields named like the decimals that seldom vary, as a spectrum's dead end."""
        stems = {stem for at, stem in self._stems.items() if not self.table.whole[at]}
        among = self.distinct > 0
        among[among] = [self._stems.get(at) in stems for at in np.flatnonzero(among).tolist()]
        values = self.values(among)
        flags = self.where(among, (values == np.median(values, axis=0)).mean(axis=0) > 0.9)
        return flags & (flags.sum() >= _FEWEST_FEATURES)

    @cached_property
    def running(self) -> Flags:
        samples = len(self.table.samples)
        among = (self.distinct == samples) & (samples >= (4 if self.in_decimals else 6))
        return self.where(among, counts_up(self.values(among)))

    @cached_property
    def grouping(self) -> Flags:
        return self._called(headings.CLASS, headings.GROUPING) & (self.distinct <= MOST_CODES)

    @cached_property
    def design(self) -> Flags:
        few = (self.distinct > 1) & (2 * self.distinct <= len(self.table.samples))
        likely = self._called(headings.LIKE_BATCH, headings.ORGANISM)
        return self._called(headings.DESIGN, headings.BATCH) | (likely & few)

    @cached_property
    def near(self) -> Flags:
        """The first and last few fields of numbers."""
        place, total = np.cumsum(self.numeric), self.numeric.sum()
        reach = min(_NEAR, total // 4)
        return self.numeric & self.outer & ((place <= reach) | (place > total - reach))

    @cached_property
    def decimals(self) -> Flags:
        """The fields with fractions, if only a few at the ends of a table of counts have any."""
        flags = self.numeric & ~self.table.whole
        return flags & (10 * flags.sum() <= self.numeric.sum()) & ~(flags & ~self.near).any()

    def _few_called(self, *patterns: str) -> Flags:
        """Where many fields have such names, they are what was measured."""
        flags = self.table.called(self.outer & self.numeric & ~self.family, *patterns)
        return flags & (4 * flags.sum() <= self.numeric.sum())

    @cached_property
    def measured(self) -> Flags:
        return self._few_called(headings.ABOUT_SAMPLES, headings.WHEN)

    @cached_property
    def personal(self) -> Flags:
        """In a small clinical table, age and weight are features like the others."""
        flags = self._few_called(headings.COVARIATE)
        return flags & (self.numeric.sum() >= 2 * _NEAR or self.family.any())

    @cached_property
    def outermost(self) -> Flags:
        """From each end, the fields up to one near it whose name says that it is no feature."""
        marks = self.personal | self._few_called(headings.ABOUT_SAMPLES) | self.decimals
        return self._beyond(marks & self.near) & self.numeric

    @cached_property
    def _stems(self) -> dict[int, str]:
        """How the names of the outer fields of numbers begin, and of some between them."""
        numeric = np.flatnonzero(self.numeric)
        some = np.union1d(numeric[self.outer[numeric]], numeric[:: len(numeric) // 100 + 1])
        titles = {at: title for at in some.tolist() if (title := self.table.titles[at])}
        return {at: "".join(_STEM.findall(title)[:1]).lower() for at, title in titles.items()}

    @cached_property
    def family(self) -> Flags:
        """Fields that are named like several others, as "texture7" or "412.5" is."""
        counts, flags = Counter(self._stems.values()), np.zeros(self.count, bool)
        flags[[at for at, stem in self._stems.items() if counts[stem] >= _FEWEST_FEATURES]] = True
        return flags

    @cached_property
    def named_as_features(self) -> Flags:
        symbols = self.table.called(self.outer & self.numeric, headings.SYMBOL)
        return symbols | (self.family & (np.arange(self.count) > 0))

    @cached_property
    def strangers(self) -> Flags:
        """Outer fields such as "moisture", where the features are all named in a few ways."""
        inner = [stem for at, stem in self._stems.items() if not self.near[at]]
        words = self.table.called(self.near & ~self.named_as_features, r"\D+")
        odd = words & (self.distinct != 1) & (self.in_decimals | ~self.table.whole)
        uniform = not self.table.grid.flipped and 0 < 10 * len(set(inner)) <= len(inner)
        uniform &= all(self.family[~self.near & self.numeric & self.outer])
        return odd & uniform & _from_the_ends(odd | self.edges)

    @cached_property
    def may_be_analytes(self) -> Flags:
        """Whole numbers next to the features, which vary as measurements do and codes do not."""
        among = self.edges & self.codes & ~self.cut_off & ~self.running
        among &= ~(self.identifiers | self.design | self.grouping | self.measured)
        among &= ~self.table.called(among, headings.COVARIATE)
        among &= 2 * self.distinct > min(len(self.table.samples), 200)
        values = self.values(among)
        steps, digits = np.diff(values, axis=0), np.log10(np.fmax(abs(values), 1)).astype(int)
        ordered = (steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)
        serial = (digits.min(axis=0) == digits.max(axis=0)) & (digits[0] >= 3)
        flags = self.where(among, ~ordered & (~serial | self.named_as_features[among]))
        # An unnamed first field is the id.
        flags[0] &= self.named_as_features[0]
        return flags & ~self._beyond(self.edges & ~flags)

    def _beyond(self, flags: Flags) -> Flags:
        """The fields that lie further out than one of these."""
        left = np.arange(self.count) < self.count / 2
        before = np.logical_or.accumulate((flags & left)[::-1])[::-1]
        return before | np.logical_or.accumulate(flags & ~left)

    @cached_property
    def _preamble(self) -> dict[int, Note]:
        titles = self.table.titles[:_NEAR]
        return {
            start + step: rule.reason
            for names, rule in PREAMBLES
            for start in range(len(titles))
            if tuple(titles[start : start + len(names)]) == names
            for step, name in enumerate(names)
            if headings.is_a(name, rule.cell)
        }

    @cached_property
    def edges(self) -> Flags:
        """From each end, the fields up to the first that can only be a feature."""
        covariates = self.table.called(self.outer, headings.COVARIATE, headings.SUMMARY)
        passable = ~self.numeric | self.cut_off | self.captions | self.apart | covariates
        passable |= self.beside_header | self.measured | self.decimals
        passable[[at for at, why in self.conventional.items() if why.code == "bookkeeping"]] = True
        passable |= self.outer & (self.table.seen & NUMBER == 0)
        passable |= self.identifiers | self.grouping | self.design | self.codes | self.running
        first, last = self.layout.first_feature or 0, self.layout.last_feature or np.inf
        places = self.table.fields + 1
        return _from_the_ends(passable | (places < first) | (places > last))

    @cached_property
    def conventional(self) -> dict[int, Note]:
        """What the tool that wrote the file marks as no real feature."""
        table = self.table
        reasons = dict(self._preamble)
        for rule in self.tool.features:
            for line in table.lines_headed(rule.heading):
                marked = headings.matches(table.grid.strings(line, table.fields), rule.cell)
                reasons |= dict.fromkeys(np.flatnonzero(marked).tolist(), rule.reason)
        named = headings.matches(table.name_array, *(rule.cell for rule in EVERYWHERE))
        for at in np.flatnonzero(named).tolist():
            fitting = (r.reason for r in EVERYWHERE if headings.is_a(table.titles[at], r.cell))
            reasons[at] = next(fitting, EVERYWHERE[-1].reason)
        return {at: why for at, why in reasons.items() if self.numeric[at]}


def _from_the_ends(flags: Flags) -> Flags:
    return np.logical_and.accumulate(flags) | np.logical_and.accumulate(flags[::-1])[::-1]


def count_distinct(values: Floats) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + 1


def counts_up(values: Floats) -> Flags:
    """Columns of consecutive numbers: in order or, given enough samples, in any order."""
    ordered = np.sort(values, axis=0) if len(values) >= 10 else values
    return (ordered[1:] == ordered[:-1] + 1).all(axis=0) & (len(values) > 1)
