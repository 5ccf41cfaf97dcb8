"""R's serialisation, after "R Internals", section 1.8. Code is stepped over and never kept."""

import codecs
import io
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from hdviz.data.formats.grid import spell
from hdviz.data.limits import check_bytes

LOGICAL, STRINGS, LIST, CODE = 10, 16, 19, -1
_SYMBOL, _PAIRS, _ENVIRONMENT, _STRING, _INTEGERS, _DOUBLES = 1, 2, 4, 9, 13, 14
_BYTE_CODE, _COMPACT, _NULL, _REFERENCE = 21, 238, 254, 255
_PAIRED = {_PAIRS, 3, 5, 6, 17}  # and functions, promises, calls and dots
_CONSTANTS = {241, 242, 250, 251, 252, 253}  # such as the global environment
_PACKAGES = {247, 248, 249}
_NA = -(2**31)


@dataclass
class Item:
    """Numbers are floats with NaN for NA, and a pair list is a list of (tag, item)."""

    kind: int
    value: Any = None
    attributes: dict[str, Any] = field(default_factory=dict)

    def attribute(self, name: str) -> Any:
        return self.attributes[name].value if name in self.attributes else None


class Stream:
    """The items of an .rds file, or of an .RData file after its first line."""

    def __init__(self, file: io.BytesIO) -> None:
        self.file, self.form = file, file.readline()[:1]
        self.seen: list[Item] = []
        self.native, self.unpacked = "utf-8", 0
        self.size = len(file.getvalue())
        if self._numbers("i4", 3)[0] == 3:
            # Outside Windows, text that R has not marked is UTF-8 in practice.
            stated = self._bytes(self._length()).decode()
            self.native = stated if stated.startswith(("CP", "ISO-8859")) else "utf-8"

    def _numbers(self, kind: str, count: int) -> np.ndarray:
        if self.form == b"A":
            absent = b"nan" if kind == "f8" else b"%d" % _NA
            lines = (self.file.readline().strip() for _ in range(count))
            return np.array([float(absent if line == b"NA" else line) for line in lines], kind)
        order = ">" if self.form == b"X" else "<"
        return np.frombuffer(self.file.read(count * int(kind[1])), order + kind, count)

    def _whole(self) -> int:
        if self.form == b"X" and len(stored := self.file.read(4)) == 4:
            return int.from_bytes(stored, signed=True)
        return int(self._numbers("i4", 1)[0])

    def _length(self, least: int = 0) -> int:
        """Each element takes a byte or more, so a length past the end of the file is damage."""
        if not least <= (count := self._whole()) <= self.size - self.file.tell():
            raise EOFError
        return count

    def _bytes(self, count: int) -> bytes:
        if self.form != b"A":
            return self.file.read(count)
        line = self.file.readline().rstrip(b"\r\n").replace(b"\\?", b"?")
        return codecs.decode(line, "unicode_escape").encode("latin-1")

    def item(self, flags: int | None = None) -> Item:
        flags = self._whole() if flags is None else flags
        kind = flags & 0xFF
        if kind == _REFERENCE:
            return self.seen[(flags >> 8 or self._whole()) - 1]
        if kind in _PAIRED:
            return self._pairs(flags)
        if kind == _COMPACT:
            return self._compact()
        item = Item(kind)
        if kind in (_SYMBOL, _ENVIRONMENT, 22, 23, *_PACKAGES):  # 22 and 23 are pointers
            self.seen.append(item)
        item.kind, item.value = self._contents(kind, flags)
        if flags & 0x200:
            item.attributes = dict(self.item().value or ())
        return item

    def _contents(self, kind: int, flags: int) -> tuple[int, Any]:
        if kind == _STRING:
            code = "utf-8" if flags & 0x8000 else "cp1252" if flags & 0x4000 else self.native
            count = self._length(-1)
            return kind, None if count < 0 else self._bytes(count).decode(code, "replace")
        if kind == _SYMBOL:
            return kind, self.item().value
        if kind in (LOGICAL, _INTEGERS):
            whole = self._numbers("i4", self._length())
            return kind, np.where(whole == _NA, np.nan, whole)
        if kind == _DOUBLES:
            return kind, self._numbers("f8", self._length()).astype(float)
        if kind in (STRINGS, LIST):
            items = [self.item() for _ in range(self._length())]
            return kind, items if kind == LIST else np.array([s.value for s in items], object)
        if kind in (_NULL, 25):  # An S4 object has only attributes.
            return kind, None
        self._skip(kind)
        return CODE, None

    def _skip(self, kind: int) -> None:
        if kind in (_ENVIRONMENT, _BYTE_CODE, *_PACKAGES):
            self._whole()
        if kind == _BYTE_CODE:
            self._skip_byte_code()
        elif kind in (7, 8):  # built-in functions
            self._bytes(self._length())
        elif kind == 15:  # complex numbers
            self._numbers("f8", 2 * self._length())
        elif kind == 24:  # raw bytes, which in text have a line each
            count = self._length()
            for size in repeat(1, count) if self.form == b"A" else [count]:
                self._bytes(size)
        elif kind in (_ENVIRONMENT, 20, 22, *_PACKAGES):
            for _ in range({_ENVIRONMENT: 4, 22: 2}.get(kind) or self._length()):
                self.item()
        elif kind not in (23, *_CONSTANTS):
            raise ValueError(f"no item has the type {kind}")

    def _skip_byte_code(self) -> None:
        self.item()
        pending = self._whole()
        while pending > 0:
            pending, kind = pending - 1, self._whole()
            if kind in (243, 244):  # a shared call, and its first appearance
                self._whole()
                kind = self._whole() if kind == 244 else kind
            if kind == _BYTE_CODE:
                self._skip_byte_code()
            elif kind in (2, 6, 239, 240):  # a tag, perhaps attributes, and then two more parts
                for _ in range(2 if kind > 6 else 1):
                    self.item()
                pending += 2
            elif kind != 243:
                self.item()

    def _pairs(self, flags: int) -> Item:
        kind, pairs = flags & 0xFF, []
        while flags & 0xFF in _PAIRED:
            if flags & 0x200:
                self.item()
            pairs.append((self.item().value if flags & 0x400 else "", self.item()))
            flags = self._whole()
        self.item(flags)
        return Item(_PAIRS, pairs) if kind == _PAIRS else Item(CODE)

    def _compact(self) -> Item:
        """A sequence, numbers that are yet to be spelled, or a wrapped vector."""
        name, state, attributes = self.item().value[0][1].value, self.item(), self.item()
        kind, value = CODE, None
        if name.startswith("compact_"):
            count, start, step = state.value
            self.unpacked += 8 * abs(int(count))
            check_bytes(self.unpacked)
            kind, value = _DOUBLES, start + step * np.arange(count)
        elif name.startswith(("wrap_", "deferred_")):
            inner = state.value[0][1] if state.kind == _PAIRS else state.value[0]
            kind, value = inner.kind, inner.value
            if name == "deferred_string":
                self.unpacked += 64 * len(value)  # what Python takes for a short string
                check_bytes(self.unpacked)
                kind, value = STRINGS, np.array([spell(x) if x == x else None for x in value])
        return Item(kind, value, dict(attributes.value or ()))
