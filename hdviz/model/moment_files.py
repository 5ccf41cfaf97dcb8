"""Scenarios from files: one that hdviz saved, or a user's own means, covariances and sizes."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from hdviz.errors import InputError, quoted
from hdviz.model.operators.base import LARGEST_MATRIX, LONGEST_VECTOR
from hdviz.model.parts import LARGEST_SAVED, read_json, read_object
from hdviz.model.scenario import LONGEST_NAME, Scenario

PARTS = ("means", "covariances", "sizes")
_DAMAGE = (
    KeyError,
    ValueError,
    RuntimeError,
    MemoryError,
    EOFError,
    OSError,
    zipfile.error,
    zlib.error,
)
FILE_HELP = (
    "A saved scenario, or your own moments at one p. A .npz or .json file holds `means`, "
    "`covariances` and `sizes`, each with an entry for every population. In a .csv file each "
    "population has a row `n, 10`, a row `mean, …` and p rows `covariance, …`; a single such row "
    f"is a diagonal. Matrices go up to p = {LARGEST_MATRIX:,}, diagonals to {LONGEST_VECTOR:,}."
)


def read_scenario_file(content: bytes, name: str) -> Scenario:
    """The end of `name` gives the format, and the rest of it names a scenario of moments."""
    _check_size(len(content))
    path = PurePath(name)
    spec = {".npz": _read_npz, ".csv": _read_csv}.get(path.suffix.lower(), read_json)(content)
    if not isinstance(spec, Mapping) or not spec.keys() & set(PARTS):
        return Scenario.from_dict(spec)
    fields = read_object(spec, "The file", PARTS, PARTS)
    return Scenario.from_moments(**fields, name=path.stem[:LONGEST_NAME])


def _check_size(size: int) -> None:
    if size > LARGEST_SAVED:
        raise InputError(
            f"The file holds {size:,} bytes, and the limit is {LARGEST_SAVED:,}. Use a smaller p, "
            "or eigenvalues in place of matrices.",
            code="too_large",
        )


def _read_npz(content: bytes) -> Mapping[str, Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with np.load(io.BytesIO(content)) as arrays:
            return {name: arrays[name] for name in PARTS}
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            "The file does not hold the three arrays of numbers. Save it with "
            "numpy.savez(file, means=…, covariances=…, sizes=…).",
            code="unreadable",
        ) from error


def _read_csv(content: bytes) -> Mapping[str, Any]:
    populations: list[dict[str, list[np.ndarray]]] = []
    lines = content.decode("utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, start=1):
        if not (line := line.strip(", ")):  # a spreadsheet pads short rows with commas
            continue
        if mark := re.match(r'"?[A-Za-z]+"? *([;\t|])', line):
            word = {";": "semicolons", "\t": "tabs", "|": "bars"}[mark[1]]
            raise InputError(
                f"Row {number:,} has {word} between its cells. Save the file with commas between "
                "the cells, and a point as the decimal mark.",
                code="unreadable",
            )
        try:
            label, *cells = next(csv.reader([line]))
            label = label.strip().lower()
            if label == "n":
                populations.append({"n": [], "mean": [], "covariance": []})
            populations[-1][label].append(np.array(cells, dtype=float))
        except (LookupError, ValueError, csv.Error) as error:
            raise InputError(
                f"Row {number:,} is {quoted(line)}. Start each population with a row n, 10. "
                "Then give rows that start with mean or covariance, and go on with numbers.",
                code="unreadable",
            ) from error
    for number, rows in enumerate(populations, start=1):
        if len(rows["n"][0]) != 1 or len(rows["mean"]) != 1 or not rows["covariance"]:
            raise InputError(
                f"Population {number} is incomplete or has a part twice. Give it one number "
                "after n, one row of mean, and one or p rows of covariance.",
                code="unreadable",
            )
    covariances = [rows["covariance"] for rows in populations]
    return {
        "means": [rows["mean"][0] for rows in populations],
        "covariances": [rows[0] if len(rows) == 1 else rows for rows in covariances],
        "sizes": [rows["n"][0].item() for rows in populations],
    }
