import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hdviz
from hdviz.analysis.checks import cells

CLEAN = {
    "gaussian": lambda rng, shape: rng.normal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(2, shape),
    "skewed": lambda rng, shape: np.exp(2 * rng.normal(size=shape) + 3 * rng.normal(size=shape[1])),
    "counts": lambda rng, shape: rng.poisson(rng.gamma(0.3, 30, shape)).astype(float),
}


def table(kind="gaussian", seed=0, shape=(30, 200)):
    frame = pd.DataFrame(CLEAN[kind](np.random.default_rng(seed), shape))
    return frame.rename(index="s{}".format, columns="f{}".format)


@pytest.mark.parametrize("kind", CLEAN)
def test_clean_data_get_no_warning(kind):
    assert not any(hdviz.check_data(table(kind, seed)).notes for seed in range(10))


@pytest.mark.parametrize(
    ("kind", "value", "unit"),
    [("gaussian", -999, 1), ("gaussian", 70, 1e-85), ("heavy-tailed", 1e5, 1), ("skewed", -999, 1)],
)
def test_a_wild_cell_is_named_with_the_value_to_count_as_missing(kind, value, unit):
    X = table(kind) * unit
    others = X["f7"].drop("s3")
    X.loc["s3", "f7"] = value * unit
    check = hdviz.check_data(X)
    assert check.cells.to_numpy().tolist() == [
        ["s3", "f7", value * unit, others.min(), others.max()]
    ]
    (note,) = check.notes
    assert (note.code, note.values) == ("wild_cells", (value * unit,))
    assert "“s3”" in note and "“f7”" in note
    assert not hdviz.check_data(X.mask(X.isin(note.values))).notes


def test_a_mark_in_many_cells_is_found_in_any_blocks_of_columns(monkeypatch):
    X = table()
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.1, -777)
    whole = hdviz.check_data(X)
    assert len(whole.cells) == (X == -777).sum().sum() and whole.notes[0].values == (-777,)
    monkeypatch.setattr(cells, "_CELLS_AT_ONCE", 500)
    pd.testing.assert_frame_equal(hdviz.check_data(X).cells, whole.cells)
    pd.testing.assert_frame_equal(hdviz.check_data(X).samples, whole.samples)


def test_a_marker_of_a_small_class_and_a_feature_in_another_unit_are_not_wild():
    X = table()
    X.iloc[:5, 0] += 1000
    X["f1"] *= 1e7
    assert not hdviz.check_data(X, np.arange(30) < 5).notes


@pytest.mark.parametrize("row", [0, 17])
@pytest.mark.parametrize("value", [1e20, -1e9, np.inf])
def test_a_cell_that_rounding_cannot_hold_is_refused_by_name(row, value):
    X = table()
    X.iloc[row, 4] = value
    with pytest.raises(hdviz.InputError, match=f"“s{row}” has .* for “f4”") as caught:
        hdviz.cross_validate("corrected", X, np.arange(30) % 2)
    assert (caught.value.code, caught.value.note.values) == ("wild_cells", (value,))


@pytest.mark.parametrize("factor", [4, 1000])
def test_an_outlying_sample_is_named_once(factor):
    X = table()
    X.loc["s9"] *= factor
    check = hdviz.check_data(X)
    assert [note.code for note in check.notes] == ["outlying_samples"]
    assert check.samples.query("outlying")["sample"].tolist() == ["s9"]
    assert check.samples["distance"].max() == pytest.approx(factor, rel=0.25)


def test_missing_values_by_sample_and_by_feature():
    X = table()
    X.iloc[:20, :30] = np.nan
    X.iloc[-2:, 35:] = np.nan
    check = hdviz.check_data(X)
    assert_allclose(check.samples["missing"], X.isna().mean(axis=1))
    assert_allclose(check.features["missing"], X.isna().mean())
    assert check.features["mostly_missing"].sum() == 30
    samples, features = check.notes
    assert "“s28” and “s29”" in samples and "30 of 200" in features
    result = hdviz.cross_validate("corrected", X, np.arange(30) % 2)
    assert result.notes == check.notes and "15% of the features" in result.headline


def test_empty_features_are_left_to_the_reader(draw):
    X, y = draw((10, 10), 30)
    X[:, :2] = np.nan
    check = hdviz.check_data(X, y)
    assert not check.notes and check.features["mostly_missing"].sum() == 2


@pytest.mark.parametrize("most", [0.1, 0.3, 0.5, 0.8])
def test_the_check_knows_which_features_a_limit_keeps(most):
    rng, y = np.random.default_rng(0), np.arange(30) % 3
    X = np.where(
        rng.random((30, 200)) < rng.random((3, 200))[y], np.nan, rng.normal(size=(30, 200))
    )
    kept = hdviz.DistanceClassifier(max_missing=most).fit(X, y).features_
    assert list(kept) == list(np.flatnonzero(hdviz.check_data(X, y).features.kept_from <= most))
