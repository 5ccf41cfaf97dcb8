"""Damaged and oversized files end in an InputError, and never in another failure."""

import gzip
import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.sparse import csc_matrix

from hdviz.data import limits
from hdviz.data.excerpt import excerpt
from hdviz.data.reading import Layout, apply, load, propose, read_dataset
from hdviz.errors import InputError

FRAME = pd.DataFrame({"id": [*"uvwx"], "class": [*"AABB"], "a": [1.5, 2, 8, 9], "b": [2, 1, 9, 8]})


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def matlab(matrix, **options):
    return written(lambda file: savemat(file, {"X": matrix, "Y": [1, 1, 2, 2]}, **options))


FILES = {
    "csv": FRAME.to_csv().encode(),
    "gzip": gzip.compress(FRAME.to_csv().encode(), mtime=0),
    "xlsx": written(FRAME.to_excel),
    "parquet": FRAME.to_parquet(),
    "mat": matlab(FRAME[["a", "b"]].to_numpy(), do_compression=True),
    "mat, uncompressed": matlab(FRAME[["a", "b"]].to_numpy()),
    "npz": written(lambda file: np.savez(file, X=FRAME[["a", "b"]], y=[1, 1, 2, 2])),
    "gct": b"#1.2\n2\t3\nName\tDescription\ta\tb\tc\ng\tna\t1\t2\t4\nh\tna\t3\t5\t6\n",
    "arff": b"@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,x\n{0 2,1 y}\n",
}
CELLS = st.sampled_from(
    ["", "0", "1", "2", "2.5", "1,5", "1e999", "-1e308", "NA", "A", "B", "id", "class", "gene", '"']
)
TABLES = st.lists(st.lists(CELLS, max_size=6).map(";".join), max_size=7).map("\n".join)
NAMES = st.sampled_from([None, None, "", "A", "class", "column 1"])
LAYOUTS = st.builds(
    Layout,
    samples_in=st.sampled_from([None, "rows", "columns"]),
    skip_rows=st.none() | st.integers(0, 8),
    header=st.none() | st.integers(0, 8),
    sample_id=NAMES,
    label=NAMES,
    label_id=NAMES,
    batch=NAMES,
    shape=st.sampled_from([None, None, "long"]),
    first_feature=st.none() | st.integers(0, 8),
)


def check_sound_or_refused(content, labels=None, corrections=None):
    try:
        label_source = None if labels is None else load(labels, "labels")
        proposal = propose(load(content, "data"), label_source, corrections or Layout())
        assert excerpt(proposal).cells.size
        data = apply(proposal)
    except InputError as error:
        assert str(error).endswith((".", "?"))
        return
    assert data.features.size
    assert data.features.columns.is_unique
    assert data.features.index.is_unique
    assert data.labels.index.equals(data.features.index)
    assert not np.isinf(data.features.to_numpy()).any()


@settings(max_examples=80)
@given(st.sampled_from(list(FILES)), st.floats(0, 1), st.binary(max_size=3), st.booleans())
def test_damaged_files(kind, where, patch, cut):
    content = FILES[kind]
    at = int(where * len(content))
    check_sound_or_refused(content[:at] + patch + (b"" if cut else content[at + len(patch) :]))


@settings(max_examples=120)
@given(TABLES, st.none() | TABLES, st.none() | LAYOUTS)
def test_arbitrary_tables_labels_and_corrections(table, labels, corrections):
    check_sound_or_refused(table.encode(), (labels and labels.encode()) or None, corrections)


@pytest.mark.parametrize("kind", ["gzip", "xlsx", "parquet", "mat", "mat, uncompressed"])
def test_a_binary_file_that_is_cut_short_is_refused(read, kind):
    assert read(FILES[kind]).features.shape == (4, 2)
    with pytest.raises(InputError, match="cut short"):
        read(FILES[kind][:-20])


def test_a_wrong_type_code_in_a_matlab_file_is_refused(read):
    content = bytearray(FILES["mat, uncompressed"])
    assert content[176] == 9  # The type of X's values: double.
    content[176] = 200
    with pytest.raises(InputError, match="damaged"):
        read(bytes(content))


def test_other_kinds_of_file_are_named(read, tmp_path):
    for content, message in [
        (b"<!DOCTYPE html>\n<p>404 1 2</p>", "HTML"),
        (b"MATLAB 7.3 MAT-file" + bytes(200), "-v7"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "an image"),
    ]:
        with pytest.raises(InputError, match=message):
            read(content)
    with pytest.raises(InputError, match="cannot be opened"):
        read_dataset(tmp_path / "absent.csv")


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    repeated = pd.DataFrame({"note": ["word " * 100] * 1000, "a": 0.0})
    packed = [
        gzip.compress(bytes(10**6)),
        written(repeated.to_excel),
        repeated.to_parquet(),
        matlab(np.zeros((4, 20_000)), do_compression=True),
    ]
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    for content in packed:
        assert len(content) < limits.MAX_BYTES
        with pytest.raises(InputError, match="after decompression"):
            read(content)


def test_the_sample_limit(read):
    rows = "".join(f"s{row},{'AB'[row % 2]},{row % 7}.5\n" for row in range(10_000))
    assert len(read("sample,class,g\n" + rows).features) == 10_000
    with pytest.raises(InputError, match="10,001 samples"):
        read("sample,class,g\n" + rows + "t,A,1\n")


CAPPED_READER = """
import resource, sys
from hdviz.data.reading import read_dataset
from hdviz.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
for path in sys.argv[1:]:
    try:
        read_dataset(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_small_files_that_span_huge_tables_are_refused_under_a_cap(tmp_path):
    book = openpyxl.Workbook()
    for step in range(1, 2000):
        book.active.cell(50 * step, 8 * step, 1)
    attributes = "".join(f"@attribute a{number} real\n" for number in range(20_000))
    oversized = [
        written(book.save),
        matlab(csc_matrix((100_000, 100_000))),
        f"@relation r\n{attributes}@data\n".encode() + b"{}\n" * 20_000,
        b"1," * 100_000 + b"\n1,1" * 100_000,
    ]
    paths = [tmp_path / str(number) for number in range(len(oversized) + 1)]
    for path, content in zip(paths, oversized, strict=False):
        path.write_bytes(content)
    with paths[-1].open("wb") as file:
        file.truncate(2 * 10**9)
    command = [sys.executable, "-c", CAPPED_READER, *paths]
    output = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    assert ["limit" in line for line in output.splitlines()] == [True] * len(paths)
