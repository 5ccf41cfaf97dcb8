"""Formats that are ordinary grids with a declared layout: GCT, RES, GEO and Orange."""

import re

import numpy as np
import pyarrow.compute as pc

from hdviz.data.formats.grid import EMPTY, TEXT, WHOLE, Declared, Grid
from hdviz.errors import InputError

_ORANGE_TYPES = {"", "c", "continuous", "d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_ROLES = {"class": "c", "meta": "m", "ignore": "i", "weight": "w"}
_ORANGE_PREFIX = re.compile(r"([cmiw][CDTS]?|[CDTS][cmiw]?)#(.+)")


def declared_layout(grid: Grid) -> Declared:
    if grid.declared.header is not None or min(grid.shape) < 2:
        return grid.declared
    return _gct(grid) or _res(grid) or _geo(grid) or _orange(grid) or grid.declared


def _gct(grid: Grid) -> Declared | None:
    if grid.texts(0, 0)[0] not in ("#1.2", "#1.3"):
        return None
    sizes = [int(size) for size in " ".join(grid.row(1)).split()]
    features, samples, about_features, about_samples = [*sizes, 1, 0][:4]
    first = 3 + about_samples
    _check_count("GCT", features, _filled_rows(grid) - first, "features")
    named = np.count_nonzero(grid.kinds[2, 1 + about_features :] > EMPTY)
    _check_count("GCT", samples, int(named), "samples")
    return Declared(
        name="GCT",
        closed=grid.texts(0, 0) == ["#1.3"],
        samples_in="columns",
        rows=range(2, first + features),
        header=0,
        first_sample=1 + about_features,
        sample_id=2,
        annotations=tuple(range(3, first)),
    )


def _res(grid: Grid) -> Declared | None:
    titles = [title.lower() for title in grid.texts(0, [0, 1])]
    if sorted(titles) != ["accession", "description"] or grid.shape[0] < 3:
        return None
    if grid.kinds[2, 0] != WHOLE or (grid.kinds[2, 1:] > EMPTY).any():
        return None
    features = int(grid.numbers[2, 0])
    _check_count("RES", features, _filled_rows(grid) - 3, "features")
    return Declared(
        samples_in="columns",
        rows=range(3 + features),
        header=titles.index("accession"),
        first_sample=2,
        sample_id=0,
        annotations=(1, 2),
        names={1: "sample description", 2: "number of rows"},
    )


def _geo(grid: Grid) -> Declared | None:
    if not grid.texts(0, 0)[0].startswith(("!Series_", "!Sample_", "!series_matrix")):
        return None
    keys = grid.texts(np.arange(grid.shape[0]), 0)
    if "!series_matrix_table_begin" not in keys or "!series_matrix_table_end" not in keys:
        raise InputError("The GEO series matrix is cut short. Download it again.", code="damaged")
    begin, end = keys.index("!series_matrix_table_begin"), keys.index("!series_matrix_table_end")
    if end - begin < 3:
        raise InputError(
            "This GEO series matrix describes the samples but holds no values. "
            "Use the supplementary file of the series as the data.",
            code="no_table",
        )
    about = [row for row in range(begin) if keys[row].startswith("!Sample_")]
    names = {row: keys[row].removeprefix("!Sample_") for row in about}
    rows = [row for row in about if names[row].startswith("characteristics")]
    traits, sources, plain = _characteristics(grid, rows)
    return Declared(
        name="GEO",
        samples_in="columns",
        rows=range(min([*about, begin + 1]), end),
        header=0,
        first_sample=1,
        sample_id=begin + 1,
        labels=(*plain, *(row for row in about if "source_name" in keys[row])),
        annotations=tuple(range(begin + 1)),
        closed=True,
        names=names,
        traits=traits,
        trait_fields=sources,
    )


def _characteristics(
    grid: Grid, rows: list[int]
) -> tuple[dict[str, list[str]], dict[str, set[int]], list[int]]:
    """GEO's "key: value" pairs by key, the rows of each key, and those that hold something else.

    Where a sample lacks a pair, its later ones move up a row.
    """
    traits: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    sources: dict[str, set[int]] = {}
    plain = []
    for row in rows:
        cells = [(column, cell.partition(":")) for column, cell in enumerate(grid.row(row)) if cell]
        if not all(colon for _, (_, colon, _) in cells[1:]):
            plain.append(row)
        for column, (key, colon, value) in cells[1:]:
            if colon:
                name = spellings.setdefault(key.strip().casefold(), key.strip())
                values = traits.setdefault(name, [""] * grid.shape[1])
                values[column] = "; ".join(filter(None, [values[column], value.strip()]))
                sources.setdefault(name, set()).add(row)
    return traits, sources, plain


def _orange(grid: Grid) -> Declared | None:
    """Roles come from a third header row, or from prefixes as in cD#diagnosis."""
    names: dict[int, str] = {}
    flags = _orange_header_flags(grid)
    first_sample = 3 if flags else 1
    if not flags:
        cells = grid.strings(0, np.arange(grid.shape[1]))
        for column in pc.indices_nonzero(pc.match_substring(cells, "#")).to_pylist():
            if found := _ORANGE_PREFIX.fullmatch(cells[column].as_py()):
                flags[column], names[column] = found.groups()
    if not flags or (names and all(name.isdigit() for name in names.values())):
        return None
    return Declared(
        name="Orange",
        samples_in="rows",
        header=0,
        first_sample=first_sample,
        labels=tuple(column for column, flag in flags.items() if "c" in flag),
        annotations=tuple(column for column, flag in flags.items() if set(flag) & set("cmiwS")),
        names=names,
    )


def _orange_header_flags(grid: Grid) -> dict[int, str]:
    if grid.shape[0] < 4 or (grid.kinds[1:3] >= WHOLE).any() or TEXT not in grid.kinds[1]:
        return {}
    types = set(grid.row(1))
    if not types & (_ORANGE_TYPES - {""}) or any(" " not in t for t in types - _ORANGE_TYPES):
        return {}
    roles = [cell.partition(" ")[0] for cell in grid.row(2)]
    flags = {column: _ORANGE_ROLES.get(role, role) for column, role in enumerate(roles)}
    known = all(flag in ("", *"cmiw") or "=" in flag for flag in flags.values())
    return {at: "" if "=" in flag else flag for at, flag in flags.items()} if known else {}


def _filled_rows(grid: Grid) -> int:
    return int(np.flatnonzero((grid.kinds > EMPTY).any(axis=1))[-1]) + 1


def _check_count(format_name: str, stated: int, found: int, things: str) -> None:
    if stated != found:
        raise InputError(
            f"The {format_name} file announces {stated:,} {things} but holds {max(found, 0):,}. "
            "It may be cut short: save it again, or correct the count.",
            code="damaged",
        )
