"""How a file of each format begins. A new format is one line here and one reader."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Mapping
from typing import Any

from hdviz.data.formats.binary import anndata, arrays, matlab, parquet, r
from hdviz.errors import InputError

COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
# Version 4 has no signature, but five small whole numbers and then a name.
_MATLAB_4 = rb"(.\0\0\0.{8}[\0\1]\0\0\0.\0\0\0|\0\0[\3\4]..{8}\0\0\0[\0\1]\0\0\0.)[A-Za-z]"
SIGNATURES = {
    rb"PK\x03\x04": "zip",
    rb"\xd0\xcf\x11\xe0": "Excel",
    rb"PAR1\x15": "Parquet",
    rb"MATLAB 5\.0|" + _MATLAB_4: "MATLAB",
    rb"\x93NUMPY": "NumPy",
    rb"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]|A\r?\n[23]\r?\n\d{6}\r?\n": "R",
    rb"\x89HDF": "AnnData",
}
READERS: dict[str, Callable[[bytes], arrays.Tables]] = {
    "Parquet": parquet.parquet_tables,
    "MATLAB": matlab.matlab_tables,
    "NumPy": arrays.npy_tables,
    "R": r.r_tables,
    "AnnData": anndata.anndata_tables,
}
_AS_CSV, _UNPACK = "Save the table as CSV.", "Unpack it, or pack it as a zip."
_UNREAD = {
    rb"MATLAB 7\.3": ("a MATLAB 7.3 file", "In MATLAB, use save(name, '-v7')."),
    rb"\x80[\2-\5]": ("a Python pickle, which could run code", _AS_CSV),
    rb"%PDF": ("a PDF", _AS_CSV),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("an image", _AS_CSV),
    rb"SQLite format": ("an SQLite database", _AS_CSV),
    rb"ARROW1\0|FEA1\0": ("a Feather file", "Save it as Parquet or CSV."),
    rb"\$FL[23]@": ("an SPSS file", _AS_CSV),
    rb"<stata_dta>": ("a Stata file", _AS_CSV),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*": ("a SAS file", _AS_CSV),
    rb"%%MatrixMarket": ("a Matrix Market file", "Save it, with its names, as .h5ad or CSV."),
    rb"FCS[23]\.\d    ": ("a flow cytometry (FCS) file", "Save a table of all samples as CSV."),
    rb"CDF[\1\2]": ("a netCDF file", _AS_CSV),
    rb"<Header>": ("a NanoString RCC file of one sample", "Export all samples from nSolver."),
    rb"\^(DATABASE|SERIES|DATASET) = ": ("a GEO SOFT file", "Use the series matrix instead."),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb".{257}ustar": ("a tar archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", _UNPACK),
    rb"(\xef\xbb\xbf)?\s*<(?i:!doctype|html|\?xml)": ("HTML or XML", _AS_CSV),
    rb'(\xef\xbb\xbf)?\s*[\[{]\s*[\[{"]': ("JSON", _AS_CSV),
}
# Other programs' documents that are zip archives, by a member that each has.
UNREAD_ARCHIVES = {
    "word/document.xml": ("a Word document", _AS_CSV),
    "ppt/presentation.xml": ("a PowerPoint presentation", _AS_CSV),
    "META-INF/manifest.xml": ("an OpenDocument file", _AS_CSV),
    "Index/Document.iwa": ("an Apple Numbers file", _AS_CSV),
    "model.json": (
        "a saved model",
        "Open it with hdviz.load_model. The page takes it as “….hdviz”.",
    ),
}


def recognised(content: bytes, signatures: Mapping[bytes, Any]) -> Any:
    fitting = (value for start, value in signatures.items() if re.match(start, content, re.DOTALL))
    return next(fitting, None)


def refuse_unread(content: bytes, name: str) -> None:
    if found := recognised(content[:1000], _UNREAD):
        raise unread(name, *found)


def unread(name: str, what: str, remedy: str = _AS_CSV) -> InputError:
    return InputError(f"{name} is {what}, and is not read. {remedy}", code="unread_format")
