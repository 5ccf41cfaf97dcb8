"""Saved models."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from hdviz import AutoClassifier, DistanceClassifier, InputError, load_model, predict, save_model
from hdviz.rules.catalog import RULES

STORED = Path(__file__).with_name("stored")


def saved(model, **options):
    save_model(model, file := io.BytesIO(), **options)
    return file.getvalue()


def loaded(content):
    return load_model(io.BytesIO(content))


@pytest.fixture
def frame(draw):
    X, y = draw((12, 14, 12), 40, shift=0.8)
    X[::6, ::5] = np.nan
    return pd.DataFrame(X).add_prefix("g"), np.array(["a", "b", "c"])[y]


@pytest.mark.parametrize(
    "model",
    [DistanceClassifier(rule, select=3 if rule == "quadratic" else None) for rule in RULES]
    + [DistanceClassifier("auto", log=True), AutoClassifier(select=5, normalise="rank")],
    ids=repr,
)
def test_every_rule_comes_back_the_same(model, frame):
    X, y = frame
    again = loaded(content := saved(model.fit(X[:30], y[:30])))
    assert again.procedure() == model.procedure()
    for method in ("predict", "class_scores", "predict_proba"):
        new = X[30:].iloc[:, ::-1]
        assert_array_equal(getattr(again, method)(new), getattr(model, method)(X[30:]))
    assert saved(again) == content


@pytest.mark.parametrize("labels", [[3, 7], [False, True], ["+", "NA"]])
def test_labels_and_the_threshold_come_back_from_a_path(labels, draw, tmp_path):
    X, y = draw((10, 10), 8, shift=2)
    model = AutoClassifier(targets=(0.02, 0.2)).fit(X, np.array(labels)[y])
    save_model(model, tmp_path / "model")
    again = load_model(str(tmp_path / "model"))
    assert again.classes_.tolist() == labels
    assert again.threshold_ == model.threshold_ > 0
    assert again.explanation_ == model.explanation_
    assert_array_equal(again.predict(X), model.predict(X))


@pytest.mark.parametrize("kind", [DistanceClassifier, AutoClassifier])
def test_a_panel_needs_only_its_own_columns(kind, frame):
    X, y = frame
    model = loaded(saved(kind(select=6, log=True, scale=True).fit(X, y)))
    panel = X[model.features_]
    assert panel.shape[1] == 6
    for few in (panel.iloc[:, ::-1], panel.to_numpy()):
        assert_array_equal(model.predict_proba(few), model.predict_proba(X))
    with pytest.raises(InputError, match=panel.columns[0]):
        model.predict(panel.iloc[:, 1:])
    assert len(kind(select=6, normalise="standard").fit(X, y).features_) == 40


@pytest.mark.parametrize("kind", [DistanceClassifier, AutoClassifier])
def test_neither_a_file_nor_a_pickle_holds_the_samples(kind, draw):
    X, y = draw((150, 150), 200, shift=0.5) if kind is DistanceClassifier else draw((40, 40), 900)
    model = kind().fit(X, y)
    assert max(len(saved(model)), len(pickle.dumps(model))) < X.nbytes / 3


def test_marks_of_a_missing_value_travel_with_the_model(frame):
    X, y = frame
    model = loaded(saved(DistanceClassifier().fit(X, y), missing=["-999"]))
    for marked in (X.fillna(-999), X.fillna(-999).to_numpy()):
        assert_array_equal(model.class_scores(marked), model.class_scores(X))
    assert predict(model, X.fillna(-999)).table.missing.sum() == X.isna().sum(axis=None)


@pytest.mark.parametrize("name", ["auto", "panel", "neighbour"])
def test_files_of_format_1_keep_their_meaning(name):
    expected = json.loads((STORED / "expected.json").read_text())
    model, new = load_model(STORED / f"{name}.hdviz"), pd.DataFrame(expected["new"])
    assert_allclose(model.class_scores(new), expected[name]["scores"], rtol=1e-6)
    assert_allclose(model.predict_proba(new), expected[name]["probabilities"], rtol=1e-6)


def rewritten(name, header=(), compression=zipfile.ZIP_STORED, **arrays):
    """A stored model with some of its parts replaced or, for None, removed."""
    with zipfile.ZipFile(STORED / f"{name}.hdviz") as source:
        members = {member: source.read(member) for member in source.namelist()}
    members["model.json"] = json.dumps(json.loads(members["model.json"]) | dict(header))
    for key, array in arrays.items():
        np.save(buffer := io.BytesIO(), array)
        members[key.replace("_", "/") + ".npy"] = None if array is None else buffer.getvalue()
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as target:
        for member, content in members.items():
            if content is not None:
                target.writestr(member, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "changes", "code"),
    [
        ("auto", {"header": {"version": 3}}, "model_version"),
        ("auto", {"header": {"format": "other"}}, "not_a_model"),
        ("auto", {"header": {"rule": "future"}}, "model_setting"),
        ("auto", {"header": {"arguments": {"future": 1}}}, "damaged_model"),
        ("auto", {"header": {"labels": ["a", "a"]}}, "damaged_model"),
        ("auto", {"header": {"features": ["g0"]}}, "damaged_model"),
        ("auto", {"header": {"missing": None}}, "damaged_model"),
        ("auto", {"rule_offsets": np.array([1, np.nan])}, "damaged_model"),
        ("auto", {"rule_offsets": np.array([{}, {}])}, "damaged_model"),
        ("auto", {"given_coefficients": None}, "damaged_model"),
        ("auto", {"given_columns": None}, "damaged_model"),
        ("auto", {"calibration_unit": 0.0}, "damaged_model"),
        ("auto", {"pad": np.zeros(10**5), "compression": zipfile.ZIP_DEFLATED}, "not_a_model"),
        ("panel", {"transform_kept": np.array([0, 1, 99])}, "damaged_model"),
        ("neighbour", {"rule_classes": np.zeros(16, int)}, "damaged_model"),
    ],
)
def test_a_wrong_file_is_refused_by_name(name, changes, code):
    with pytest.raises(InputError) as caught:
        loaded(rewritten(name, **changes))
    assert caught.value.code == code


@given(st.data())
def test_a_cut_or_changed_file_is_refused_or_unharmed(data):
    whole = (STORED / "auto.hdviz").read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    changed = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
    try:
        model = loaded(data.draw(st.sampled_from([whole[:at], changed])))
    except InputError:
        return
    assert_array_equal(model.class_scores(np.eye(12)), loaded(whole).class_scores(np.eye(12)))


def test_wrong_arguments_are_refused_and_leave_no_file(frame, tmp_path):
    model = DistanceClassifier().fit(*frame)
    for call, code in [
        (lambda: save_model(AutoClassifier(), tmp_path / "unfitted"), "wrong_type"),
        (lambda: save_model(model, tmp_path / "no" / "folder"), "unwritable"),
        (lambda: load_model(tmp_path / "absent"), "unreadable"),
        (lambda: loaded(pickle.dumps(model)), "not_a_model"),
    ]:
        with pytest.raises(InputError) as caught:
            call()
        assert caught.value.code == code
    assert not list(tmp_path.iterdir())
