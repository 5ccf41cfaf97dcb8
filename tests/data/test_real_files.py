"""The bundled examples, and public files as their owners saved them."""

import json
from pathlib import Path

import numpy as np
import pytest

import hdviz
from hdviz.data.reading import match_features

SHARED = Path(__file__).parents[3] / "shared" / "data"
UPLOADS = SHARED / "uploads"
CASES = json.loads((UPLOADS / "uploads.json").read_text()) if UPLOADS.exists() else []
EXPORTS = [
    (folder, case)
    for folder in (("exports", "misread") if CASES else ())
    for case in json.loads((SHARED / folder / "cases.json").read_text())
]
needs_shared = pytest.mark.skipif(not CASES, reason="the public data are not at hand")


def test_examples():
    khan, coffee = hdviz.load_example("khan"), hdviz.load_example("coffee")
    assert khan.features.shape == (63, 2308)
    assert khan.class_counts == {"BL": 8, "EWS": 23, "NB": 12, "RMS": 20}
    assert match_features(hdviz.load_example("khan", "new"), khan).features.shape == (20, 2308)
    assert (coffee.features.shape, list(coffee.class_counts.values())) == ((56, 286), [29, 27])
    with pytest.raises(hdviz.InputError, match="part cannot be 'new'"):
        hdviz.load_example("coffee", part="new")
    assert khan.notes == coffee.notes == ()


@needs_shared
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["data"])
def test_uploads(case):
    labels = case["labels"] and UPLOADS / case["labels"]
    data, right = hdviz.read_dataset(UPLOADS / case["data"], labels, case["label"]), case["reading"]
    assert data.features.shape == (right["n_samples"], right["n_features"])
    assert data.class_counts == right["class_counts"]
    assert data.labels.isna().sum() == right["n_unlabelled"]
    assert data.features.isna().to_numpy().sum() == right["n_missing"]
    assert (data.subjects is not None) == ("olive" in case["data"])
    sums, tolerance = data.features.sum(axis=1), 1e-9 * right["sum_abs"]
    assert sums.sum() == pytest.approx(right["sum"], abs=tolerance)
    by_class = sums.groupby(data.labels).sum().to_dict()
    assert by_class == pytest.approx(right["sum_by_class"], abs=tolerance)


@needs_shared
@pytest.mark.parametrize(
    ("name", "labels", "shape", "classes", "note"),
    [
        ("class_named_NA.csv", None, (4, 2), "NA NA EU EU", "“NA”"),
        ("constant.csv", None, (4, 2), "A A B B", "No feature varies"),
        ("date_header.xlsx", None, (4, 2), "A A B B", "2021-03-01"),
        ("decimal_comma.csv", None, (4, 2), "A A B B", ""),
        ("order.gct", "order.cls", (4, 2), "KO KO WT WT", "KO to “ko1”"),
        ("renamed_ids.csv", "renamed_ids_labels.csv", (4, 2), "A A B B", "P.1 = P-1"),
        ("second_sheet.xlsx", None, (4, 2), "A A B B", "“README”"),
        ("singleton.csv", None, (5, 2), "A A B B C", "class “C”"),
        ("trailing_empty.csv", None, (4, 2), "A A B B", ""),
        ("transposed.csv", None, (4, 3), "A A B B", ""),
    ],
)
def test_awkward_files(name, labels, shape, classes, note):
    data = hdviz.read_dataset(SHARED / "awkward" / name, labels and SHARED / "awkward" / labels)
    assert (data.features.shape, list(data.labels)) == (shape, classes.split())
    assert note in " ".join(data.notes)


@needs_shared
@pytest.mark.parametrize(("folder", "case"), EXPORTS, ids=[case["data"] for _, case in EXPORTS])
def test_exports(folder, case):
    files = [name and SHARED / folder / name for name in (case["data"], case["labels"])]
    # Either column of the matrix of diagnoses could be the label.
    if case["data"] == "label_matrix.RData":
        with pytest.raises(hdviz.InputError, match="Set label to 'V1', 'V2'"):
            hdviz.read_dataset(*files)
        case = case | {"label": "V1"}
    data = hdviz.read_dataset(*files, case["label"])
    assert len(data.features) in np.ravel(case["n_samples"])
    assert data.features.shape[1] == case["n_features"]
    assert data.class_counts == case["class_counts"]
    assert (data.layout.zeros == "missing") >= case.get("zeros_are_missing", False)
    if "classes" in case:
        assert list(data.labels) == case["classes"]
    if "n_subjects" in case:
        assert data.subjects.nunique() == case["n_subjects"]
