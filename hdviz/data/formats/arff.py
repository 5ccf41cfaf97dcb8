"""Weka's ARFF, dense or sparse, to a grid."""

import re
from dataclasses import replace

from hdviz.data.formats.cells import JOINT, grid_from_records, record
from hdviz.data.formats.grid import Declared, Grid
from hdviz.data.limits import check_grid
from hdviz.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:{_QUOTED}|[^,\t])+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def is_arff(text: bytes) -> bool:
    return re.match(rb"(?i)(?:\s|%.*\n)*@relation", text[:1_000_000]) is not None


def read_arff(text: bytes) -> Grid:
    check_grid(text.count(b"\n"), 1)
    lines = list(filter(None, map(_without_comment, text.decode().split("\n"))))
    start = next((at for at, line in enumerate(lines) if line[:5].lower() == "@data"), len(lines))
    attributes = [found.groups() for line in lines[:start] if (found := _ATTRIBUTE.match(line))]
    rows = lines[start + 1 :]
    if not attributes or not rows:
        raise InputError(
            "The ARFF file lacks its attributes or its @data. Save it again.", code="damaged"
        )
    check_grid(len(rows), len(attributes))
    types = [kind.lower() for _, kind in attributes]
    # A sparse row leaves out zeros, and the zero of a nominal attribute is its first value.
    zeros = [_values(kind.strip("{} "))[0] if kind[:1] == "{" else "0" for _, kind in attributes]
    names = [_unquote(name) for name, _ in attributes]
    nominal = tuple(at for at, kind in enumerate(types) if kind.startswith("{"))
    called_class = tuple(at for at, name in enumerate(names) if name.lower() == "class")
    records = [record(names)]
    records += [_row(_WEIGHT.sub("", row), zeros, at) for at, row in enumerate(rows, start=1)]
    declared = Declared(
        samples_in="rows",
        rows=range(len(records)),
        header=0,
        labels=(called_class or nominal)[-1:],
        annotations=tuple(at for at, kind in enumerate(types) if kind[:4] in ("stri", "date")),
    )
    return replace(grid_from_records(records, len(records)), declared=declared)


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _row(line: str, zeros: list[str], number: int) -> bytes:
    if line.startswith("{") and line.endswith("}"):
        cells = list(zeros)
        for entry in filter(str.strip, _VALUE.findall(line[1:-1])):
            position, value = entry.split(maxsplit=1)
            cells[int(position)] = _unquote(value)
        row = record(cells)
    elif any(mark in line for mark in "'\"\t"):
        row = record(_values(line))
    else:
        row = line.encode().replace(b",", JOINT).removesuffix(JOINT)
    if row.count(JOINT) + 1 != len(zeros) or (line[0] == "{") != (line[-1] == "}"):
        raise InputError(
            f"Data row {number} does not have the {len(zeros):,} values that the ARFF file "
            "declares. The file may be cut short: save it again.",
            code="damaged",
        )
    return row


def _values(line: str) -> list[str]:
    return [_unquote(value) for value in _VALUE.findall(line)]


def _unquote(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value
