"""AnnData's .h5ad files, following the on-disk format in AnnData's documentation."""

import io
from functools import partial
from typing import Any

import numpy as np

from hdviz.data.formats.binary.arrays import Tables, dense
from hdviz.data.formats.binary.frames import grid_of_samples, spelled
from hdviz.data.formats.grid import Grid
from hdviz.data.limits import check_grid
from hdviz.errors import InputError


def anndata_tables(content: bytes) -> Tables:
    """X comes first, and then each layer and the raw matrix."""
    with _open(content) as file:
        if file.visititems_links(partial(_is_elsewhere, file)):
            text = "The HDF5 file keeps its data in other files. Save it as one .h5ad file."
            raise InputError(text, code="unread_format")
        layers = [f"layers/{name}" for name in file.get("layers", ())]
        names = [name for name in ("X", *layers, "raw/X") if name in file]
        if not names or "obs" not in file or "var" not in file:
            raise InputError(
                "This HDF5 file is not AnnData's .h5ad, the only kind that is read. Save it as "
                ".h5ad or CSV.",
                code="unread_format",
            )
    return {name: partial(_read, content, name) for name in names}


def _open(content: bytes) -> Any:
    import h5py

    return h5py.File(io.BytesIO(content))


def _is_elsewhere(file: Any, name: str, link: Any) -> bool | None:
    """HDF5 can refer to any file on the machine that reads it. None lets the visit go on."""
    if hasattr(link, "path"):
        return hasattr(link, "filename") or None
    return any(getattr(file[name], part, None) for part in ("external", "is_virtual")) or None


def _read(content: bytes, name: str) -> Grid:
    with _open(content) as file:
        values = _matrix(file[name])
        about = _columns(file["obs"])
        names = next(iter(_columns(file["raw/var" if name == "raw/X" else "var"], 1).values()))
    return grid_of_samples(about, names, values, has_ids=True)


def _matrix(stored: Any) -> np.ndarray:
    if hasattr(stored, "shape"):
        check_grid(*stored.shape)
        return stored[()]
    from scipy.sparse import csc_matrix, csr_matrix

    about = {key.removeprefix("h5sparse_"): value for key, value in stored.attrs.items()}
    check_grid(*(shape := tuple(map(int, about["shape"]))))
    kind = (
        csr_matrix if "csr" in str(about.get("encoding-type", about.get("format"))) else csc_matrix
    )
    parts = [stored[part] for part in ("data", "indices", "indptr")]
    check_grid(min(shape), max(part.size for part in parts) // max(min(shape), 1))
    return dense(kind(tuple(part[()] for part in parts), shape))


def _columns(frame: Any, most: int | None = None) -> dict[str, list[str]]:
    """A stored data frame, with its index first."""
    if hasattr(frame, "dtype"):
        raise InputError(
            "The file is from AnnData before version 0.7. Open it in AnnData and save it again.",
            code="unread_format",
        )
    names = spelled([frame.attrs["_index"], *frame.attrs["column-order"]])
    stored = [name for name in dict.fromkeys(names) if name in frame][:most]
    return {"" if name == "_index" else name: _column(frame, name) for name in stored}


def _column(frame: Any, name: str) -> list[str]:
    stored = frame[name]
    if hasattr(stored, "dtype"):
        check_grid(stored.size, 1)
        if f"__categories/{name}" not in frame:
            return spelled(stored[()])
        codes, categories = stored[()], _column(frame["__categories"], name)
    elif "codes" in stored:
        codes, categories = np.array(_column(stored, "codes"), int), _column(stored, "categories")
    else:
        pairs = zip(_column(stored, "values"), _column(stored, "mask"), strict=True)
        return ["" if absent in ("True", "1") else cell for cell, absent in pairs]
    return [categories[code] if code >= 0 else "" for code in codes]
