"""AnnData's .h5ad files, following the on-disk format in AnnData's documentation."""

from functools import partial

import numpy as np

from hdviz.data import limits
from hdviz.data.formats.binary.arrays import Tables, dense
from hdviz.data.formats.binary.frames import grid_of_samples, spelled
from hdviz.data.formats.binary.hdf5 import Contents, read_hdf5
from hdviz.data.formats.grid import Grid
from hdviz.errors import InputError


def anndata_tables(content: bytes) -> Tables:
    """X comes first, and then each layer and the raw matrix."""
    file = read_hdf5(content)
    layers = [path for path in file.attributes if path.rpartition("/")[0] == "layers"]
    names = [name for name in ("X", *layers, "raw/X") if name in file.attributes]
    if file.refers_elsewhere:
        problem = "The HDF5 file keeps its data in other files. Save it as one .h5ad file."
    elif not names or not {"obs", "var"} <= file.attributes.keys():
        problem = "This HDF5 file is not AnnData's, the only kind that is read. Save it as .h5ad."
    elif "obs" in file.shapes:
        problem = "The file is from AnnData before version 0.7. Open it there and save it again."
    else:
        return {name: partial(_read, content, name, file.shapes.get(name)) for name in names}
    raise InputError(problem, code="unread_format")


def _read(content: bytes, name: str, shape: list[int] | None) -> Grid:
    if shape:
        limits.check_grid(*shape)
    features = "raw/var" if name == "raw/X" else "var"
    file = read_hdf5(content, [name, "obs", features], limits.MAX_BYTES)
    limits.check_bytes(file.size)
    values = file.arrays[name] if shape else _sparse(file, name)
    names = _column(file, f"{features}/{file.attributes[features]['_index']}")
    index, others = file.attributes["obs"]["_index"], file.attributes["obs"]["column-order"]
    about = {
        "" if column == "_index" else column: _column(file, f"obs/{column}")
        for column in [index, *others]
        if f"obs/{column}" in file.attributes
    }
    return grid_of_samples(about, names, values, has_ids=True)


def _sparse(file: Contents, name: str) -> np.ndarray:
    from scipy.sparse import csc_matrix, csr_matrix

    about = {key.removeprefix("h5sparse_"): value for key, value in file.attributes[name].items()}
    limits.check_grid(*about["shape"])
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
