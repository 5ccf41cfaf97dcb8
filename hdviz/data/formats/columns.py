"""The columns of a long table in a few bytes a row: names as codes, and the rest as numbers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from hdviz.arrays import Flags, Floats, Integers
from hdviz.data.formats.grid import EMPTY, FRACTION, TEXT, WHOLE, Grid, kinds_in, spell
from hdviz.data.headings import made_unique

_AT_ONCE = 1 << 16  # rows, so that NumPy's own copies of the codes stay small


class Columns:
    """The columns under the first of some `rows`. They have their cells once they are filled.

    Attributes:
        strays: For each column of numbers, the words in it with the first row of each.
        ends_early: Whether the last row alone lacks its last cells.
    """

    def __init__(self, head: Grid, rows: range) -> None:
        names = [title or f"column {at + 1}" for at, title in enumerate(head.row(rows.start))]
        self.titles, self._rows = made_unique(names), rows
        some = head.kinds[rows.start + 1 : rows.stop : len(head.kinds) // 2000 + 1]
        self.worded = (some == TEXT).sum(axis=0) > (some >= WHOLE).sum(axis=0)
        self.numeric = ~self.worded & (some >= WHOLE).any(axis=0)
        self.fractional = (some == FRACTION).any(axis=0)
        self.strays: list[dict[str, int]] = [{} for _ in names]
        self.last_row, self._blank = 0, list[int]()
        self._labels: dict[int, list[str]] = {}
        self._counts: dict[tuple[int, ...], int] = {}

    def fill(self, pieces: Iterable[Grid], naming: Flags) -> None:
        """From the head and any further pieces of the file."""
        self._cells = [np.empty(len(self._rows), np.uint8 if named else float) for named in naming]
        words = {at: pa.array([], pa.large_string()) for at in np.flatnonzero(naming).tolist()}
        start, size, widths = 0, 0, [0]
        for grid in pieces:
            rows = np.arange(len(grid.kinds))
            rows = rows if start else rows[self._rows.start + 1 : self._rows.stop]
            filled = kinds_in(grid.kinds, 1)[rows] > EMPTY
            self._blank += (rows[~filled] + start).tolist()
            rows = rows[filled]
            for at in range(len(self.titles)):
                part: np.ndarray
                if at in words:
                    words[at], part = _coded(words[at], grid, rows, at)
                else:
                    part = self._numbers_of(grid, rows, at, start)
                self._cells[at] = self._cells[at].astype(part.dtype, copy=False)
                self._cells[at][size : size + len(rows)] = part
            size += len(rows)
            widths += np.count_nonzero(grid.kinds[rows[-3:]], axis=1).tolist()
            self.last_row = int(rows.max(initial=self.last_row - start)) + start
            start += len(grid.kinds)
        pa.default_memory_pool().release_unused()
        self._cells = [cells[:size] for cells in self._cells]
        self.ends_early = 1 < widths[-1] < min(*widths[-3:-1], len(self.titles))
        self._labels = {at: found.to_pylist() for at, found in words.items()}
        for at in (at for at in words if not self.worded[at]):
            # Among numbers, 7, 07 and 7.0 are one.
            codes = pd.factorize(np.array(list(map(_number, self._labels[at])), object))[0]
            self._labels[at] = [self._labels[at][i] for i in np.unique(codes, return_index=True)[1]]
            self._cells[at] = codes.astype(self._cells[at].dtype)[self._cells[at]]

    def _numbers_of(self, grid: Grid, rows: Integers, at: int, start: int) -> Floats:
        if at >= grid.shape[1]:
            return np.full(len(rows), np.nan)
        worded = rows[grid.kinds[rows, at] == TEXT]
        if len(worded) and len(self.strays[at]) < 100:
            for row, word in zip(worded.tolist(), grid.texts(worded, at), strict=True):
                self.strays[at].setdefault(word, row + start)
        return grid.numbers[rows, at]

    @property
    def size(self) -> int:
        return len(self._cells[0])

    def labels(self, at: int) -> list[str]:
        """What each code of a column stands for. A column of numbers is coded on first use."""
        if at not in self._labels:
            codes, numbers = pd.factorize(self._cells[at], use_na_sentinel=False)
            self._labels[at] = [spell(x) if x == x else "" for x in numbers.tolist()]
            self._cells[at] = codes.astype(np.min_scalar_type(len(numbers)))
        return self._labels[at]

    def numbers(self, at: int) -> Floats:
        if at not in self._labels:
            return self._cells[at]
        return pd.to_numeric(np.array(self._labels[at]), "coerce").astype(float)[self._cells[at]]

    def _slices(self) -> Iterator[slice]:
        return (slice(start, start + _AT_ONCE) for start in range(0, self.size, _AT_ONCE))

    def _places(self, columns: tuple[int, ...]) -> tuple[Iterator[Integers], int]:
        """For each slice, a number for each combination of cells; and a bound on these numbers."""
        shape = [len(self.labels(at)) for at in columns]
        if (bound := np.prod(shape, dtype=float)) > 2 * self.size:
            codes = self._joined(columns)
            return (codes[part] for part in self._slices()), int(codes.max()) + 1
        parts = ([self._cells[at][part] for at in columns] for part in self._slices())
        return (np.ravel_multi_index(part, shape) for part in parts), int(bound)

    def _joined(self, columns: tuple[int, ...]) -> Integers:
        """Codes from 0, in order of appearance."""
        self.labels(columns[0])
        codes = self._cells[columns[0]]
        for at in columns[1:]:
            codes = pd.factorize(codes * np.int64(len(self.labels(at))) + self._cells[at])[0]
        return codes

    def count(self, *columns: int) -> int:
        """How many combinations of cells occur."""
        if len(columns) == 1:
            return len(self.labels(columns[0]))
        if columns not in self._counts:
            places, bound = self._places(columns)
            seen = np.zeros(bound, bool)
            for some in places:
                seen[some] = True
            self._counts[columns] = int(np.count_nonzero(seen))
        return self._counts[columns]

    def clashes(self, columns: tuple[int, ...], other: int) -> int:
        """How many rows differ in the other column from a row that they agree with in these."""
        if self.count(*columns) == self.size:
            return 0
        cells = self._cells[other].view(f"u{self._cells[other].itemsize}")  # so NaN equals NaN
        places, bound = self._places(columns)
        last = np.empty(bound, cells.dtype)
        for some, part in zip(places, self._slices(), strict=True):
            last[some] = cells[part]
        pairs = zip(self._places(columns)[0], self._slices(), strict=True)
        return sum(int(np.count_nonzero(last[some] != cells[part])) for some, part in pairs)

    def first_cells(self, columns: tuple[int, ...], other: int) -> list[str]:
        """The other column's cell for each combination, in order of appearance."""
        codes = np.maximum.accumulate(self._joined(columns))
        firsts = np.searchsorted(codes, np.arange(int(codes[-1]) + 1, dtype=codes.dtype))
        cells = self._cells[other][firsts].tolist()
        if other in self._labels:
            return [self._labels[other][code] for code in cells]
        return [spell(x) if x == x else "" for x in cells]

    def usual_cells(self, columns: tuple[int, ...], other: int) -> tuple[list[str], int]:
        """As `first_cells`, but the commonest that is not empty; and how many rows have another."""
        labels = np.array(self.labels(other), object)
        rows = pd.DataFrame({"key": self._joined(columns), "cell": self._cells[other]})
        counts = rows[(labels != "")[rows["cell"]]].value_counts().reset_index()
        usual = counts.drop_duplicates("key")
        cells = np.full(self.count(*columns), "", object)
        cells[usual["key"]] = labels[usual["cell"]]
        return cells.tolist(), int(counts["count"].sum() - usual["count"].sum())

    def tally(self, at: int) -> list[int]:
        counts = (
            np.bincount(self._cells[at][part], minlength=self.count(at)) for part in self._slices()
        )
        return np.sum(list(counts), axis=0).tolist()

    def is_last(self, at: int, rows: int) -> bool:
        """Whether the last rows all have the code that appeared last."""
        return bool((self._cells[at][-rows:] == self.count(at) - 1).all())

    def drop_rows_without(self, *columns: int) -> list[int]:
        """Returns their places in the file."""
        empty = [
            self._cells[at] == self.labels(at).index("") for at in columns if "" in self.labels(at)
        ]
        if not empty:
            return []
        dropped = np.logical_or.reduce(empty)
        self._cells, self._counts = [cells[~dropped] for cells in self._cells], {}
        for at, labels in self._labels.items():
            self._cells[at], left = pd.factorize(self._cells[at])
            self._labels[at] = [labels[code] for code in left]
        rows = np.setdiff1d(np.arange(self._rows.start + 1, self.last_row + 1), self._blank)
        return rows[dropped].tolist()

    def spread(self, down: tuple[int, ...], across: tuple[int, ...], value: int) -> Floats:
        """The values in a row for each combination `down`. The columns are then let go."""
        rows, columns, numbers = self._joined(down), self._joined(across), self.numbers(value)
        values = np.full((self.count(*down), self.count(*across)), np.nan)
        for part in self._slices():
            values[rows[part], columns[part]] = numbers[part]
        self._cells = []
        return values


def _coded(known: pa.Array, grid: Grid, rows: Integers, at: int) -> tuple[pa.Array, Integers]:
    """The words so far, in order of appearance, and each cell's place among them."""
    cells = grid.strings(rows, at) if at < grid.shape[1] else pa.array([""] * len(rows), known.type)
    coded = pa.concat_arrays([known, cells]).dictionary_encode()
    kind = np.min_scalar_type(len(coded.dictionary))
    return coded.dictionary, coded.indices.to_numpy()[len(known) :].astype(kind)


def _number(word: str) -> str | float:
    with suppress(ValueError):
        return word if (number := float(word)) != number or abs(number) > 2**53 else number
    return word
