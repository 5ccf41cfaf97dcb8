"""Files that hold typed arrays or other files, and data that are already in Python."""

import bz2
import gzip
import io
import pickle
import struct
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdata
from scipy.io import savemat
from scipy.sparse import csr_matrix

import hdviz
from hdviz.data.reading import load, propose
from hdviz.errors import InputError
from tests.data.writing import CLASSES, DESIGN, GENES, IDS, VALUES, assert_study, binary, codes

X = pd.DataFrame(VALUES.T, pd.Index(IDS, dtype=object), pd.Index(GENES, dtype=object))
FRAME = X.assign(type=pd.Categorical(CLASSES, pd.Index(["KO", "WT"], dtype=object)))
CSV, LABELS = X.T.rename_axis("gene").to_csv(), DESIGN.to_csv(index=False)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def in_r(value, kind="rds"):
    converted = rdata.conversion.convert_python_to_r_data(value, file_type=kind)
    return gzip.compress(rdata.unparser.unparse_data(converted, file_type=kind))


def h5ad(sparse=False, change=lambda file: None):
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        if sparse:
            matrix = csr_matrix(VALUES.T)
            file.create_group("X").attrs.update({"encoding-type": "csr_matrix", "shape": (8, 30)})
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(matrix, part)
        else:
            file["X"] = VALUES.T
        file["layers/doubled"] = 2 * VALUES.T
        file["obs/_index"], file["var/gene"], file["obs/n_counts"] = IDS, GENES, VALUES.sum(axis=0)
        file["obs/type/categories"], file["obs/type/codes"] = ["KO", "WT"], [1] * 4 + [0] * 4
        file["obs/age/values"], file["obs/age/mask"] = np.arange(8), np.arange(8) < 1
        file["obs"].attrs.update({"_index": "_index", "column-order": ["n_counts", "type", "age"]})
        file["var"].attrs.update({"_index": "gene", "column-order": []})
        change(file)
    return buffer.getvalue()


def two_sheets(file):
    with pd.ExcelWriter(file) as book:
        DESIGN.to_excel(book, sheet_name="samples", index=False)
        X.T.to_excel(book, sheet_name="values")


CLS = "8 2 1\n# WT KO\n0 0 0 0 1 1 1 1\n"
PACKED = {
    "zip": lambda: zipped({"a/": "", "a/x.csv": FRAME.to_csv(), "__MACOSX/a/._x.csv": b"\0\5"}),
    "zip with labels": lambda: zipped({"design.csv": LABELS, "x.csv": CSV, "paper.pdf": "%PDF"}),
    "zip with a CLS": lambda: zipped({"x.csv.gz": gzip.compress(CSV.encode()), "y.cls": CLS}),
    "zip with a read-me": lambda: zipped({"x.csv": CSV, "y.csv": LABELS, "README": 'A "study.\n'}),
    "zip of a workbook": lambda: zipped({"x.xlsx": binary(two_sheets)}),
    "two sheets": lambda: binary(two_sheets),
    "bzip2 -1": lambda: bz2.compress(FRAME.to_csv().encode(), 1),
    "npz": lambda: binary(lambda file: np.savez(file, X=VALUES.T, y=CLASSES)),
    "npz, named": lambda: binary(
        lambda file: np.savez_compressed(file, a=VALUES, b=np.array(CLASSES, "S"), c=GENES, d=IDS)
    ),
    "rds": lambda: in_r(FRAME),
    "RData, a matrix and a vector": lambda: in_r({"x": VALUES, "y": np.array(CLASSES)}, "rda"),
    "RData, two frames": lambda: in_r({"expr": X.T, "pheno": FRAME[["type"]]}, "rda"),
    "h5ad, sparse": lambda: h5ad(sparse=True),
    "MATLAB 4": lambda: binary(lambda f: savemat(f, {"X": VALUES.T, "Y": CLASSES}, format="4")),
}


@pytest.mark.parametrize("way", PACKED)
def test_every_container_gives_the_same_study(read, way):
    content = PACKED[way]()
    data = read(content)
    assert_study(data)
    assert read(content, **data.layout.arguments()).labels.equals(data.labels)


def test_anndata_offers_its_layers_and_keeps_its_names(read):
    data = read(h5ad(), sheet="layers/doubled")
    assert_study(data, 2 * VALUES)
    assert (list(data.features.index), list(data.features)) == (IDS, GENES)


def test_anndata_may_number_its_columns_and_layers(read):
    def number(file):
        for frame, names in {"obs": ["_index", "type"], "var": ["gene"]}.items():
            for at, name in enumerate(names):
                file.move(f"{frame}/{name}", f"{frame}/column_{at}")
            file[f"{frame}/df:columns"] = [name.replace("_index", "") for name in names]
            file[frame].attrs.clear()
            file[frame].attrs.update({"encoding-version": "0.3.0", "df:index": 0})
        file.move("layers/doubled", "layers/item_0")
        file["layers/dict:keys"] = ["x/2"]

    data = read(h5ad(change=number), sheet="layers/x/2")
    assert_study(data, 2 * VALUES)
    assert (list(data.features.index), list(data.features)) == (IDS, GENES)


def test_too_many_cells_are_refused_from_the_shape(read):
    with pytest.raises(InputError, match="40,000 samples"):
        read(h5ad(True, lambda file: file["X"].attrs.update({"shape": (40_000, 2000)})))


def test_a_second_source_of_classes_is_asked_about(read):
    kinds = np.array([CLASSES, [*"aabb"] * 2]).T
    content = binary(lambda file: np.savez(file, X=VALUES.T, organ=[*"xy"] * 4, info=kinds))
    with pytest.raises(InputError, match="Set label_sheet to"):
        read(content)
    assert_study(read(content, label_sheet="info", label="V1"))


def test_a_damaged_hdf5_file_is_refused(read):
    with pytest.raises(InputError) as raised:
        read(h5ad()[:3000])
    assert raised.value.code == "damaged"


def test_npy_files_of_values_and_of_labels(read):
    values, labels = (binary(lambda file, x=x: np.save(file, x)) for x in (VALUES, CLASSES))
    assert_study(read(values, labels))


def test_a_matlab_object_spoils_nothing_else(read):
    def element(kind, body):
        return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)

    parts = [(6, struct.pack("<II", 17, 0)), (1, b"names"), (1, b"MCOS"), (1, b"string")]
    stored = element(14, b"".join(element(*part) for part in parts))
    content = binary(lambda file: savemat(file, {"X": VALUES.T, "Y": CLASSES}))
    data = read(content + stored)
    assert_study(data)
    assert "unread_format" in codes(data)
    with pytest.raises(InputError, match=r"“names”.*writetable"):
        read(content[:128] + stored)


def test_a_stray_cell_does_not_blow_up_a_sheet():
    book = openpyxl.load_workbook(io.BytesIO(binary(FRAME.to_excel)))
    book.active["A1048576"] = book.active["XFD3"] = " "
    proposal = propose(load(binary(book.save), "book"))
    assert proposal.grid.shape == (11, 34)
    assert proposal.roles.classes == CLASSES


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (lambda: pickle.dumps(X), "pickle"),
        (lambda: binary(lambda f: np.savez(f, X=VALUES, y=np.array(CLASSES, object))), "pickled"),
        (lambda: binary(X.reset_index().to_feather), "Feather"),
        (lambda: zipped({"word/document.xml": ""}), "Word"),
        (lambda: zipped({"model.json": "{}"} | {f"{n}.npy": "" for n in range(46)}), "load_model"),
        (lambda: zipped({"inner.zip": zipped({"x.csv": CSV})}), "within an archive"),
        (lambda: b"%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 1\n", "Matrix Market"),
        (lambda: h5ad(change=lambda file: file.pop("obs")), "not AnnData"),
        (
            lambda: h5ad(change=lambda f: f.update(raw=h5py.ExternalLink("absent", "/"))),
            "other files",
        ),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(read, content, name):
    with pytest.raises(InputError, match=name) as raised:
        read(content())
    assert raised.value.code == "unread_format"


def test_frames_and_open_files():
    shuffled = DESIGN.set_index("sample")["condition"]
    both = X.T.set_axis(pd.MultiIndex.from_arrays([IDS, CLASSES], names=["id", "class"]), axis=1)
    for data, labels in [
        (FRAME, None),
        (FRAME.T, None),
        (both, None),
        (X, shuffled),
        (X.T, DESIGN),
        (X, CLASSES),
        (pd.DataFrame(VALUES.T), np.array(CLASSES)),
        (io.StringIO(CSV), io.BytesIO(LABELS.encode())),
    ]:
        assert_study(hdviz.read_dataset(data, labels))
    data = hdviz.read_dataset(X, [*CLASSES[:-1], None])
    assert_study(data, VALUES, [*CLASSES[:-1], ""])
    assert not np.shares_memory(data.features.to_numpy(), X.to_numpy())


@pytest.mark.parametrize(
    ("arguments", "argument"),
    [
        ({"path": 3}, "path"),
        ({"path": X, "labels": VALUES}, "labels"),
        ({"path": X, "sep": ";"}, "sep"),
        ({"path": X, "header": "1"}, "header"),
        ({"path": X, "label": ["a"]}, "label"),
        ({"path": X, "zeros": True}, "zeros"),
    ],
)
def test_a_wrong_argument_is_named(arguments, argument):
    with pytest.raises(InputError) as raised:
        hdviz.read_dataset(**arguments)
    assert raised.value.argument == argument
