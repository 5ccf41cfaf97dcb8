"""The grid of cells that every format is turned into."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from hdviz.arrays import Floats, Integers
from hdviz.data.layout import Question
from hdviz.data.reasons import LeftOut
from hdviz.errors import Note

Kinds = NDArray[np.uint8]

# What a cell holds. ABSENT lies past the end of its line; MARK is a missing-value mark such as NA.
# Each is a bit, so that one pass says which kinds a line has.
ABSENT, EMPTY, MARK, TEXT, WHOLE, FRACTION = 0, 1, 2, 4, 8, 16
NUMBER = WHOLE | FRACTION


@dataclass(frozen=True)
class Declared:
    """What a format itself says about its layout. Positions count from 0.

    Attributes:
        name: The format, where it is a convention within text, such as "GCT".
        rows: The rows of the grid that the table occupies.
        header: The line that holds the names of the fields.
        first_sample: No earlier line is a sample.
        labels: Fields that may hold the class, the likeliest first.
        annotations: Fields that describe the samples and are not features.
        closed: Whether every other field is a feature.
        names: Names of fields, where they differ from the header's cells.
        traits: Further descriptions that no one field holds, with a cell for each line.
        trait_fields: The fields from which each of those was gathered.
    """

    name: str = ""
    samples_in: str | None = None
    rows: range | None = None
    header: int | None = None
    first_sample: int = 0
    sample_id: int | None = None
    labels: tuple[int, ...] = ()
    annotations: tuple[int, ...] = ()
    closed: bool = False
    names: Mapping[int, str] = field(default_factory=dict)
    traits: Mapping[str, list[str]] = field(default_factory=dict)
    trait_fields: Mapping[str, set[int]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells, without a Python object for each.

    Attributes:
        numbers: The value of each cell; NaN unless it is a number.
        kinds: What each cell holds.
        places: The sorted row-major positions of the cells whose spelling is kept.
        words: Those spellings.
        flipped: Whether rows and columns are exchanged with respect to the file.
        left_out: What else the file holds.
    """

    numbers: Floats
    kinds: Kinds
    places: Integers
    words: pa.Array
    flipped: bool = False
    separator: str | None = None
    decimal: str | None = None
    questions: tuple[Question, ...] = ()
    notes: tuple[Note, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    declared: Declared = field(default_factory=Declared)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.kinds.shape

    def transposed(self) -> "Grid":
        return replace(self, numbers=self.numbers.T, kinds=self.kinds.T, flipped=not self.flipped)

    def strings(self, rows: ArrayLike, columns: ArrayLike) -> pa.Array:
        """The cells at the given positions, which broadcast against each other, as text."""
        down, across = np.asarray(rows, int), np.asarray(columns, int)
        wanted = across * self.shape[0] + down if self.flipped else down * self.shape[1] + across
        wanted = wanted.ravel()
        slots = np.searchsorted(self.places, wanted)
        spelled = slots < len(self.places)
        spelled[spelled] = self.places[slots[spelled]] == wanted[spelled]
        if spelled.all():
            return self.words.take(slots)
        found = self.words.take(pa.array(slots, mask=~spelled))
        bare = ~spelled & (self.kinds[down, across].ravel() >= WHOLE)
        numbers = [spell(number) for number in self.numbers[down, across].ravel()[bare].tolist()]
        filled = pc.replace_with_mask(found, pa.array(bare), pa.array(numbers, found.type))
        return filled.fill_null("")

    def texts(self, rows: ArrayLike, columns: ArrayLike) -> list[str]:
        return self.strings(rows, columns).to_numpy(zero_copy_only=False).tolist()

    def row(self, row: int) -> list[str]:
        return self.texts(row, np.arange(self.shape[1]))

    def with_missing(self, marks: tuple[str, ...]) -> "Grid":
        """The same grid, in which these words too mark a missing value."""
        if not marks:
            return self
        found = pc.is_in(self.words, pa.array(marks, self.words.type))
        at = np.divmod(self.places[found.to_numpy(zero_copy_only=False)], self.shape[1])
        kinds = self.kinds.copy("K")
        kinds[at] = np.where(kinds[at] == TEXT, MARK, kinds[at])
        return replace(self, kinds=kinds)


def number_kinds(numbers: Floats) -> Kinds:
    """WHOLE, FRACTION or, for NaN, EMPTY."""
    kinds = (numbers != np.rint(numbers)).view(np.uint8) * np.uint8(FRACTION - WHOLE) + WHOLE
    kinds[np.isnan(numbers)] = EMPTY
    return kinds


def kinds_in(kinds: Kinds, axis: int) -> Kinds:
    """The kinds that occur along an axis, as bits."""
    return np.bitwise_or.reduce(kinds, axis=axis)


def select(matrix: np.ndarray, rows: Integers, columns: Integers) -> np.ndarray:
    """A submatrix of ascending rows and columns; a view where they have no gaps."""

    def index(places: Integers) -> slice | Integers:
        gapless = len(places) and places[-1] - places[0] + 1 == len(places)
        return slice(places[0], places[-1] + 1) if gapless else places

    down, across = index(rows), index(columns)
    gapped = not isinstance(down, slice) and not isinstance(across, slice)
    return matrix[np.ix_(rows, columns)] if gapped else matrix[down, across]


def spell(value: Any) -> str:
    """A value as text, with whole numbers written as such."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)
