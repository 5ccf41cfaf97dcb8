"""AnnData's .h5ad files, following the on-disk format in AnnData's documentation."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hdviz.data import limits
from hdviz.data.formats.binary.arrays import Tables, dense
from hdviz.data.formats.binary.frames import grid_of_samples, spelled
from hdviz.data.formats.binary.hdf5 import Contents, read_hdf5
from hdviz.data.formats.grid import Grid
from hdviz.data.headings import made_unique
from hdviz.errors import InputError


def anndata_tables(content: bytes) -> Tables:
    """X comes first, and then each layer and the raw matrix."""
    file = read_hdf5(content, ["layers/dict:keys"], limits.MAX_BYTES)
    layers = {f"layers/{name}": path for name, path in _children(file, "layers")}
    paths = {"X": "X", **layers, "raw/X": "raw/X"}
    names = [name for name, path in paths.items() if path in file.attributes]
    if file.refers_elsewhere:
        problem = "The HDF5 file keeps its data in other files. Save it as one .h5ad file."
    elif not names or not {"obs", "var"} <= file.attributes.keys():
        problem = "This HDF5 file is not AnnData's, the only kind that is read. Save it as .h5ad."
    elif "obs" in file.shapes:
        problem = "The file is from AnnData before version 0.7. Open it there and save it again."
    else:
        return {name: partial(_read, content, paths[name], file) for name in names}
    raise InputError(problem, code="unread_format")


def _read(content: bytes, path: str, outline: Contents) -> Grid:
    about = {key.removeprefix("h5sparse_"): x for key, x in outline.attributes[path].items()}
    shape = outline.shapes.get(path) or about["shape"]
    limits.check_grid(*shape)
    limits.check_samples(shape[0], turnable=False)
    frame = "raw/var" if path == "raw/X" else "var"
    file = read_hdf5(content, [path, "obs", frame], limits.MAX_BYTES)
    limits.check_bytes(file.size)
    values = file.arrays[path] if path in file.arrays else _sparse(file, path, about)
    (ids, *others), (features, *_) = _columns(file, "obs"), _columns(file, frame)
    names = _column(file, features[1]) if features[1] else list(map(str, range(shape[1])))
    found = [(name, at) for name, at in [ids, *others] if at in file.attributes]
    titles = made_unique([name for name, _ in found])
    described = {name: _column(file, at) for name, (_, at) in zip(titles, found, strict=True)}
    grid = grid_of_samples(described, names, values, has_ids=bool(ids[1]))
    return replace(grid, declared=replace(grid.declared, closed=True))


def _children(file: Contents, group: str) -> list[tuple[str, str]]:
    """Names and paths. The newer encodings number the children, and list their names apart."""
    for key, prefix in (("df:columns", "column"), ("dict:keys", "item")):
        if f"{group}/{key}" in file.arrays:
            names = enumerate(_column(file, f"{group}/{key}"))
            return [(name, f"{group}/{prefix}_{at}") for at, name in names]
    paths = (path.rpartition("/") for path in file.attributes)
    return [(name, f"{group}/{name}") for parent, _, name in paths if parent == group]


def _columns(file: Contents, frame: str) -> list[tuple[str, str]]:
    """As `_children`, with the index first; its path is "" if there is none."""
    about = file.attributes[frame]
    if "_index" in about:
        names = [about["_index"], *about["column-order"]]
        return [("" if name == "_index" else name, f"{frame}/{name}") for name in names]
    columns = _children(file, frame)
    return [columns.pop(about["df:index"]) if "df:index" in about else ("", ""), *columns]


def _sparse(file: Contents, name: str, about: dict[str, Any]) -> np.ndarray:
    from scipy.sparse import csc_matrix, csr_matrix

    kind = (
        csr_matrix if "csr" in about.get("encoding-type", about.get("format", "")) else csc_matrix
    )
    parts = (file.arrays[f"{name}/{part}"] for part in ("data", "indices", "indptr"))
    return dense(kind(tuple(parts), tuple(about["shape"]), copy=True))


def _column(file: Contents, path: str) -> list[str]:
    """Plain, categorical, or with a mask over the missing values."""
    arrays, (frame, _, name) = file.arrays, path.rpartition("/")
    if f"{path}/mask" in arrays:
        pairs = zip(spelled(arrays[f"{path}/values"]), arrays[f"{path}/mask"], strict=True)
        return ["" if absent else cell for cell, absent in pairs]
    if f"{path}/codes" in arrays:
        codes, categories = arrays[f"{path}/codes"], _column(file, f"{path}/categories")
    elif (earlier := f"{frame}/__categories/{name}") in arrays:
        codes, categories = arrays[path], _column(file, earlier)
    else:
        return spelled(arrays[path])
    return [categories[code] if code >= 0 else "" for code in codes]
