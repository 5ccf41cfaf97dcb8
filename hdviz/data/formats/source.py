"""A file in memory, recognised by its content and not by its name."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from hdviz.caching import cached_property
from hdviz.data import limits
from hdviz.data.formats import arff, delimited, signatures
from hdviz.data.formats.binary import arrays, frames, workbook
from hdviz.data.formats.cells import count_lines
from hdviz.data.formats.declared import declared_layout
from hdviz.data.formats.grid import WHOLE, Grid
from hdviz.data.layout import Question, require_choice
from hdviz.errors import InputError
from hdviz.phrases import counted

_MOST_MEMBERS = 20
_LARGE_GRID = 10**6
_MANY_ROWS = 100_000  # More than a table of genes has, and enough for a whole grid to be a burden.


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table of a file. `read` takes those of "separator" and "decimal" that `marks` names."""

    read: Callable[..., Grid]
    marks: tuple[str, ...] = ()
    text: bytes = field(default=b"", repr=False)


@dataclass(frozen=True, eq=False)
class Source:
    """A loaded file. It remembers its latest grid, so a corrected layout needs no parsing.

    Attributes:
        tables: The sheets of a workbook, the variables or files of a container, or just "".
    """

    name: str
    format: str
    tables: Mapping[str, Sheet] = field(repr=False)
    _grids: dict[str, tuple[dict[str, str | None], Grid]] = field(default_factory=dict, repr=False)

    @property
    def sheets(self) -> tuple[str, ...]:
        return tuple(filter(None, self.tables))

    def sheet(self, name: str | None) -> Sheet:
        return self.tables[self._chosen(name)]

    def _chosen(self, name: str | None) -> str:
        if name is None:
            return next(iter(self.likely_sheets), "")
        require_choice("sheet", name, self.sheets)
        return name

    def grid(
        self, sheet: str | None = None, separator: str | None = None, decimal: str | None = None
    ) -> Grid:
        """The cells; whatever is not given is proposed."""
        name = self._chosen(sheet)
        given = {"separator": separator, "decimal": decimal}
        marks = {part: given[part] for part in self.tables[name].marks}
        if known := self._grids.get(name):
            asked, grid = known
            if all(now in (asked[p], getattr(grid, p) or asked[p]) for p, now in marks.items()):
                return replace(grid, questions=()) if decimal else grid
        with _damage_reported(self.name, self.format):
            grid = self.tables[name].read(**marks)
            grid = replace(grid, declared=declared_layout(grid))
        for other, (_, held) in list(self._grids.items()):
            if min(held.kinds.size, grid.kinds.size) > _LARGE_GRID:
                self._grids.pop(other, None)
        self._grids[name] = marks, grid
        return grid

    def pieces(
        self, sheet: str | None, separator: str | None, decimal: str | None
    ) -> Iterator[Grid]:
        """A text of very many rows a piece at a time, in case it is long; else nothing."""
        text = self.sheet(sheet).text
        unread = self._chosen(sheet) not in self._grids
        if unread and count_lines(text[: len(text) // 64]) * 64 > max(_MANY_ROWS, 64):
            with _damage_reported(self.name, self.format):
                yield from delimited.delimited_pieces(text, separator, decimal)

    @cached_property
    def likely_sheets(self) -> tuple[str, ...]:
        """The sheets that could hold the data, the fullest first."""
        # AnnData says which of its matrices is the one to analyse.
        if len(self.sheets) < 2 or self.format == "AnnData":
            return self.sheets[:1]
        sizes = {name: self._count_numbers(name) for name in self.sheets}
        ranked = sorted(self.sheets, key=lambda name: -sizes[name])
        rivals = [name for name in ranked[1:] if sizes[name] > max(sizes[ranked[0]] / 10, 3)]
        return (ranked[0], *rivals)

    def _count_numbers(self, name: str) -> int:
        """A table that cannot be read counts by its length: it may be a read-me, or the data."""
        try:
            return int(np.count_nonzero(self.grid(name).kinds >= WHOLE))
        except InputError:
            if not self.tables[name].text:
                raise
            return len(self.tables[name].text) // 20

    def sheet_questions(self) -> tuple[Question, ...]:
        text = f"Which table of {self.name} holds the data?"
        return (Question("sheet", text, self.likely_sheets),) if self.likely_sheets[1:] else ()


def load(content: bytes, name: str) -> Source:
    """Recognise a file. `name` serves only for messages, and nothing is written to disk."""
    limits.check_bytes(len(content))
    with _damage_reported(name, "compressed"):
        content = _decompressed(_decompressed(content))  # R compresses its files itself.
    signatures.refuse_unread(content, name)
    kind = signatures.recognised(content, signatures.SIGNATURES) or "text"
    with _damage_reported(name, kind):
        if kind == "zip":
            return _load_archive(content, name)
        if kind == "Excel":
            return _load_workbook(content, name)
        if kind in signatures.READERS:
            return _of_tables(name, kind, signatures.READERS[kind](content))
        text = delimited.as_utf8(content)
    if text is None:
        raise signatures.unread(name, "neither text nor in a known format")
    if arff.is_arff(text):
        return _of_tables(name, "ARFF", {"": partial(arff.read_arff, text)})
    sheet = Sheet(partial(delimited.read_delimited, text), ("separator", "decimal"), text)
    return Source(name, kind, {"": sheet})


def load_frame(frame: pd.DataFrame, name: str) -> Source:
    return _of_tables(name, "DataFrame", {"": partial(frames.grid_from_frame, frame)})


def _of_tables(name: str, kind: str, tables: arrays.Tables, *marks: str) -> Source:
    return Source(name, kind, {key: Sheet(read, marks) for key, read in tables.items()})


def _load_workbook(content: bytes, name: str) -> Source:
    with _damage_reported(name, "Excel"):
        return _of_tables(name, "Excel", workbook.workbook_tables(content), "decimal")


def _load_archive(content: bytes, name: str) -> Source:
    """An Excel workbook, NumPy's .npz, or files whose tables are taken as the sheets."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()))
        paths = archive.namelist()
        if any(path.startswith("xl/") for path in paths):
            return _load_workbook(content, name)
        for path in signatures.UNREAD_ARCHIVES.keys() & paths:
            raise signatures.unread(name, *signatures.UNREAD_ARCHIVES[path])
        # Folders end in a slash, and macOS adds hidden files.
        paths = [path for path in paths if path.rpartition("/")[2][:1] not in ("", ".")]
        if paths and all(path.endswith(".npy") for path in paths):
            stored = {path[:-4]: arrays.npy_array(archive.read(path)) for path in paths}
            return _of_tables(name, "NumPy", arrays.array_tables(stored))
        if not 0 < len(paths) <= _MOST_MEMBERS:
            what = f"a zip of {counted(len(paths), 'file')}"
            raise signatures.unread(name, what, "Give one table that holds all the samples.")
        return _of_members(name, {path: partial(archive.read, path) for path in paths})


def _of_members(name: str, members: Mapping[str, Callable[[], bytes]]) -> Source:
    tables: dict[str, Sheet] = {}
    size, refusals = 0, []
    for path, read in members.items():
        content = _decompressed(read())
        limits.check_bytes(size := size + len(content))
        try:
            if content.startswith(b"PK") and not path.lower().endswith((".xlsx", ".xlsm", ".npz")):
                raise signatures.unread(path, "an archive within an archive", "Unpack it.")
            member = load(content, path)
        except InputError as error:
            if error.code != "unread_format":
                raise
            refusals.append(error)
            continue
        several = len(member.tables) > 1
        tables |= {f"{path}: {key}" if several else path: t for key, t in member.tables.items()}
    if not tables:
        raise refusals[0]
    return Source(name, "zip", tables)


def _decompressed(content: bytes) -> bytes:
    opener = signatures.recognised(content, signatures.COMPRESSIONS)
    return limits.read_within_limit(opener(io.BytesIO(content))) if opener else content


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
            "short or protected by a password. Save or download it again.",
            code="damaged",
        ) from error
