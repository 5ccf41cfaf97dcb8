"""The container of a saved model: a zip of one JSON header and NumPy arrays of numbers."""

import io
import json
import zipfile
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

from hdviz.errors import InputError, quoted

FORMAT, VERSION = "hdviz model", 2
_HEADER = "model.json"
File = str | PathLike[str] | IO[bytes]


def write_archive(target: File, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """The same model always gives the same bytes, and a failure leaves an older file whole."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        text = json.dumps({"format": FORMAT, "version": VERSION} | header, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    try:
        if isinstance(target, str | PathLike):
            Path(target).write_bytes(content.getbuffer())
        else:
            target.write(content.getvalue())
    except (OSError, TypeError, AttributeError) as error:
        raise InputError(
            f"The model cannot be written to {quoted(target)} ({error}). Give a path in a folder "
            "that exists, or a file opened with 'wb'.",
            code="unwritable",
            argument="target",
        ) from error


def damaged(cause: str) -> InputError:
    return InputError(
        f"This model file is damaged: {cause}. Save the model again.", code="damaged_model"
    )


class Archive:
    """A model file whose contents are checked as they are asked for."""

    def __init__(self, source: File) -> None:
        try:
            content = (
                Path(source).read_bytes() if isinstance(source, str | PathLike) else source.read()
            )
        except (OSError, AttributeError, ValueError) as error:
            raise InputError(
                f"{quoted(source)} cannot be read ({error}). Give the path of a saved model, or a "
                "file opened with 'rb'.",
                code="unreadable",
                argument="source",
            ) from error
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
            # Nothing is compressed, so a small file cannot swell into a large model.
            if sum(member.file_size for member in self._zip.infolist()) > len(content):
                raise ValueError("compressed")
            self.header = json.loads(self._zip.read(_HEADER))
            if self.header["format"] != FORMAT:
                raise ValueError("another format")
        except Exception as error:  # zipfile and json raise a dozen kinds on foreign bytes
            raise InputError(
                "This is not a model saved by hdviz, or only part of one. Give a file from "
                "save_model or from the Classify page.",
                code="not_a_model",
            ) from error
        if (version := self.header.get("version")) not in range(1, VERSION + 1):
            raise InputError(
                f"This model has format version {quoted(version)}, and this hdviz reads up to "
                f"version {VERSION}. Upgrade hdviz, or save the model again with this one.",
                code="model_version",
            )

    def __contains__(self, name: str) -> bool:
        return f"{name}.npy" in self._zip.namelist()

    def numbers(self, name: str, *shape: int | None) -> Any:
        """Finite numbers in this shape, where None is any length."""
        return self._array(name, "f", shape)

    def whole_numbers(self, name: str, length: int | None = None) -> Any:
        return self._array(name, "i", (length,))

    def positions(self, name: str, count: int) -> Any:
        """At least one whole number, all from 0 to `count` − 1."""
        array = self.whole_numbers(name)
        if not len(array) or array.min() < 0 or array.max() >= count:
            raise damaged(f"“{name}” is out of range")
        return array

    def _array(self, name: str, kind: str, shape: tuple[int | None, ...]) -> Any:
        try:
            array = np.lib.format.read_array(
                io.BytesIO(self._zip.read(f"{name}.npy")), allow_pickle=False
            )
        except Exception as error:
            raise damaged(f"“{name}” is absent or is not an array of numbers") from error
        fits = array.ndim == len(shape) and all(
            wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
        )
        if array.dtype.kind != kind or not fits or not np.isfinite(array).all():
            raise damaged(f"“{name}” has the wrong size or holds the wrong numbers")
        return array
