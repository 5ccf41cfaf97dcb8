"""The grid of cells that every format is turned into."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from hdviz.arrays import Floats, Integers
from hdviz.data.layout import Question

# What a cell holds. ABSENT lies past the end of its line; MARK is a missing-value mark such as NA.
ABSENT, EMPTY, MARK, NUMBER, TEXT = range(5)


@dataclass(frozen=True)
class Declared:
    """What a format itself says about its layout. Positions count from 0.

    Attributes:
        rows: The rows of the grid that the table occupies.
        header: The line that holds the names of the fields.
        first_sample: No earlier line is a sample.
        labels: Fields that may hold the class, the likeliest first.
        annotations: Fields that describe the samples and are not features.
        names: Names of fields, where they differ from the header's cells.
    """

    samples_in: str | None = None
    rows: range | None = None
    header: int | None = None
    first_sample: int = 0
    sample_id: int | None = None
    labels: tuple[int, ...] = ()
    annotations: tuple[int, ...] = ()
    names: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells, without a Python object for each.

    Attributes:
        numbers: The value of each cell; NaN unless it is a number.
        kinds: What each cell holds.
        places: The sorted row-major positions of the cells whose spelling is kept.
        words: Those spellings.
        flipped: Whether rows and columns are exchanged with respect to the file.
    """

    numbers: Floats
    kinds: NDArray[np.uint8]
    places: Integers
    words: pa.Array
    flipped: bool = False
    separator: str | None = None
    decimal: str | None = None
    questions: tuple[Question, ...] = ()
    declared: Declared = field(default_factory=Declared)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.kinds.shape

    def transposed(self) -> "Grid":
        return replace(self, numbers=self.numbers.T, kinds=self.kinds.T, flipped=not self.flipped)

    def texts(self, rows: ArrayLike, columns: ArrayLike) -> list[str]:
        """The cells at the given positions, which broadcast against each other, as text."""
        down, across = (np.ravel(part).astype(int) for part in np.broadcast_arrays(rows, columns))
        wanted = across * self.shape[0] + down if self.flipped else down * self.shape[1] + across
        slots = np.searchsorted(self.places, wanted)
        spelled = slots < len(self.places)
        spelled[spelled] = self.places[slots[spelled]] == wanted[spelled]
        texts = np.full(len(wanted), "", dtype=object)
        texts[spelled] = self.words.take(slots[spelled]).to_numpy(zero_copy_only=False)
        bare = ~spelled & (self.kinds[down, across] == NUMBER)
        texts[bare] = [spell(number) for number in self.numbers[down[bare], across[bare]].tolist()]
        return texts.tolist()

    def row(self, row: int) -> list[str]:
        return self.texts(row, np.arange(self.shape[1]))

    def corner(self, rows: int = 12, columns: int = 10) -> pd.DataFrame:
        """The top left cells as text, with rows and columns counted from 1."""
        down, across = np.arange(min(rows, self.shape[0])), np.arange(min(columns, self.shape[1]))
        cells = [self.texts(row, across) for row in down]
        return pd.DataFrame(cells, index=down + 1, columns=across + 1, dtype="str")

    def with_missing(self, marks: tuple[str, ...]) -> "Grid":
        """The same grid with further missing-value marks, which may be numbers such as -999."""
        if not marks:
            return self
        codes = pd.to_numeric(pd.Series(marks), errors="coerce").dropna()
        marked = np.isin(self.numbers, codes)
        found = pc.is_in(self.words, pa.array(marks, self.words.type))
        marked.flat[self.places[found.to_numpy(zero_copy_only=False)]] = True
        kinds = np.where(marked, np.uint8(MARK), self.kinds)
        return replace(self, numbers=np.where(marked, np.nan, self.numbers), kinds=kinds)


def spell(value: Any) -> str:
    """A value as text, with whole numbers written as such."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
