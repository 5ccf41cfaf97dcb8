"""A file in memory, recognised by its content and not by its name."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hdviz.data import limits
from hdviz.data.formats import arff, delimited, matlab, parquet, workbook
from hdviz.data.formats.grid import NUMBER, Grid
from hdviz.data.inference.conventions import declared_layout
from hdviz.data.layout import Question, require_choice
from hdviz.errors import InputError

_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_SIGNATURES = {
    b"PK\x03\x04": "Excel",
    b"\xd0\xcf\x11\xe0": "Excel",
    b"PAR1\x15": "Parquet",
    b"MATLAB 5.0": "MATLAB",
    b"MATLAB 7.3": "MATLAB",
}


@dataclass(frozen=True, eq=False)
class Source:
    """A loaded file. It remembers its latest grid, so a corrected layout needs no parsing.

    Attributes:
        format: "text", "ARFF", "Excel", "Parquet" or "MATLAB".
        sheets: The sheets of a workbook, or the matrices of a MATLAB file.
    """

    name: str
    format: str
    content: bytes = field(repr=False)
    sheets: tuple[str, ...] = ()
    _latest: dict[tuple[str | None, ...], Grid] = field(default_factory=dict, repr=False)

    def grid(
        self, sheet: str | None = None, separator: str | None = None, decimal: str | None = None
    ) -> Grid:
        """The cells; whatever is not given is proposed."""
        if sheet is None and self.sheets:
            sheet = self.likely_sheets[0]
        if sheet is not None:
            require_choice("sheet", sheet, self.sheets)
        for (known, *asked), grid in list(self._latest.items()):
            pairs = zip((separator, decimal), asked, (grid.separator, grid.decimal), strict=True)
            if known == sheet and all(now in (then, used or then) for now, then, used in pairs):
                return replace(grid, questions=()) if decimal else grid
        with _damage_reported(self.name, self.format):
            grid = self._read(sheet or "", separator, decimal)
            grid = replace(grid, declared=declared_layout(grid))
        self._latest.clear()
        self._latest[sheet, separator, decimal] = grid
        return grid

    @property
    def size(self) -> int:
        """The number of bytes, after decompression."""
        return len(self.content)

    @cached_property
    def likely_sheets(self) -> tuple[str, ...]:
        """The sheets that could hold the data, the fullest first."""
        if len(self.sheets) < 2:
            return self.sheets
        sizes = {name: np.count_nonzero(self.grid(name).kinds == NUMBER) for name in self.sheets}
        ranked = sorted(self.sheets, key=lambda name: -sizes[name])
        rivals = [name for name in ranked[1:] if sizes[name] > max(sizes[ranked[0]] / 10, 3)]
        return (ranked[0], *rivals)

    def sheet_questions(self) -> tuple[Question, ...]:
        text = f"Which table of {self.name} holds the data?"
        return (Question("sheet", text, self.likely_sheets),) if self.likely_sheets[1:] else ()

    def _read(self, sheet: str, separator: str | None, decimal: str | None) -> Grid:
        match self.format:
            case "Excel":
                return workbook.read_sheet(self.content, sheet, decimal)
            case "MATLAB":
                return matlab.read_matrix(self.content, sheet)
            case "Parquet":
                return parquet.read_parquet(self.content)
            case "ARFF":
                return arff.read_arff(self.content)
        return delimited.read_delimited(self.content, separator, decimal)


def load(content: bytes, name: str) -> Source:
    """Recognise a file. `name` serves only for messages, and nothing is written to disk."""
    limits.check_bytes(len(content))
    with _damage_reported(name, "compressed"):
        content = _decompressed(content)
    kind = next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), "text")
    with _damage_reported(name, kind):
        if kind == "Excel":
            return Source(name, kind, content, workbook.sheet_names(content))
        if kind == "MATLAB":
            return Source(name, kind, content, matlab.matrix_names(content))
        if kind == "Parquet":
            return Source(name, kind, content)
        text = delimited.as_utf8(content)
    return Source(name, "ARFF" if arff.is_arff(text) else kind, text)


def _decompressed(content: bytes) -> bytes:
    for start, opener in _COMPRESSIONS.items():
        if content.startswith(start):
            whole = io.BytesIO()
            with opener(io.BytesIO(content)) as stream:
                while chunk := stream.read(1 << 24):
                    limits.check_bytes(whole.tell() + len(chunk))
                    whole.write(chunk)
            return whole.getvalue()
    return content


@contextmanager
def _damage_reported(name: str, kind: str) -> Iterator[None]:
    """Each library fails on a damaged file in its own way, and a Rust panic is no Exception."""
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"{name} begins as {kind} data but cannot be read to its end. It may be damaged, cut "
            "short or protected by a password. Save or download it again."
        ) from error
