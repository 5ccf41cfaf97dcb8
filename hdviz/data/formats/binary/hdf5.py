"""The contents of an HDF5 file, read in a process of its own.

A damaged file can crash or hang the HDF5 library, which must not take the server with it. That
process runs this file as a script, so it imports nothing from hdviz.
"""

import io
import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

_SECONDS, _SECONDS_FOR_EACH_BYTE = 30, 3e-7


class Contents(NamedTuple):
    """By path. `arrays` is empty if the wanted ones would take more than the bytes allowed."""

    attributes: dict[str, dict[str, Any]]
    shapes: dict[str, list[int]]
    arrays: dict[str, np.ndarray]
    size: int
    refers_elsewhere: bool


def read_hdf5(content: bytes, wanted: Sequence[str] = (), most_bytes: int = 0) -> Contents:
    """Every path, and the arrays at or under the `wanted` ones."""
    command = [sys.executable, "-P", __file__, str(most_bytes), *wanted]
    seconds = _SECONDS + _SECONDS_FOR_EACH_BYTE * len(content)
    done = subprocess.run(command, input=content, capture_output=True, timeout=seconds, check=True)
    start = done.stdout.index(b"\n") + 1
    about, arrays = json.loads(done.stdout[:start]), {}
    for path, kind, shape, size in about.pop("arrays"):
        arrays[path] = np.frombuffer(memoryview(done.stdout)[start:][:size], kind).reshape(shape)
        start += size
    return Contents(**about, arrays=arrays)


def _write(most_bytes: int, wanted: list[str]) -> None:
    import h5py

    file = h5py.File(io.BytesIO(sys.stdin.buffer.read()))
    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    items = {path: file[path] for path, link in links.items() if isinstance(link, h5py.HardLink)}
    stored = {path: item for path, item in items.items() if isinstance(item, h5py.Dataset)}
    # HDF5 can refer to any file on the machine that reads it.
    elsewhere = any(isinstance(link, h5py.ExternalLink) for link in links.values())
    elsewhere |= any(item.external or item.is_virtual for item in stored.values())
    under = tuple(f"{path}/" for path in wanted)
    chosen = {
        p: item for p, item in stored.items() if f"{p}/".startswith(under) and not item.dtype.names
    }
    size = sum(item.nbytes for item in chosen.values())
    arrays = (
        {} if elsewhere or size > most_bytes else {p: _values(i[()]) for p, i in chosen.items()}
    )
    about = {
        "attributes": {
            p: dict(item.attrs) if f"{p}/".startswith((*under, "X/", "layers/", "raw/X/")) else {}
            for p, item in items.items()
        },
        "shapes": {path: item.shape for path, item in stored.items()},
        "arrays": [(p, array.dtype.str, array.shape, array.nbytes) for p, array in arrays.items()],
        "size": size,
        "refers_elsewhere": elsewhere,
    }
    sys.stdout.buffer.write(json.dumps(about, default=_plain).encode() + b"\n")
    for array in arrays.values():
        sys.stdout.buffer.write(np.ascontiguousarray(array).data)


def _values(stored: Any) -> np.ndarray:
    array = np.asarray(stored)
    return array.astype(bytes) if array.dtype.hasobject else array


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value.decode(errors="replace") if isinstance(value, bytes) else None


if __name__ == "__main__":
    _write(int(sys.argv[1]), sys.argv[2:])
