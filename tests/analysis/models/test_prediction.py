"""New samples: the table of predictions, and the check that they resemble the training data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdviz
from hdviz import AutoClassifier, DistanceClassifier, InputError, predict

MODELS = [DistanceClassifier(), AutoClassifier(), AutoClassifier(select=20)]


def codes(result):
    return [note.code for note in result.notes]


@pytest.fixture
def intensities(draw):
    X, y = draw((40, 40), 300, shift=1, spike=0.5)
    X = pd.DataFrame(2 ** (X + np.random.default_rng(1).uniform(6, 12, 300))).add_prefix("g")
    return X[:40], y[:40], X[40:]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_honest_samples_get_the_estimators_answers(model, intensities):
    X, y, new = intensities
    result = predict(model.fit(X, y), new.assign(extra=1.0))
    assert (codes(result), result.ignored) == (["frequencies"], ("extra",))
    assert_array_equal(result.table.predicted, model.predict(new))
    assert_allclose(result.table.filter(like="probability"), model.predict_proba(new))
    assert_allclose(result.table.margin, np.abs(model.decision_function(new)))
    assert "equally often" in repr(result)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("change", [np.log2, lambda x: 100 * x, lambda x: x / 100])
def test_another_scale_gets_no_confident_class(model, change, intensities):
    X, y, new = intensities
    result = predict(model.fit(X, y), change(new))
    assert codes(result)[0] == "unlike_file"
    assert result.table.unlike.all()
    assert result.table[["predicted", "confidence", "margin"]].isna().all(axis=None)
    with pytest.warns(UserWarning, match="unlike the training data"):
        assert_allclose(model.predict_proba(change(new)), 0.5)
    with pytest.warns(UserWarning, match="unlike the training data"):
        model.predict(change(new))


def test_one_sample_is_flagged_among_honest_ones(intensities):
    X, y, new = intensities
    new = new.copy()
    new.iloc[3] = np.log2(new.iloc[3])
    result = predict(AutoClassifier().fit(X, y), new)
    assert (codes(result)[0], result.table["sample"][result.table.unlike].tolist()) == (
        "unlike_samples",
        [43],
    )


def test_an_unmarked_missing_value_that_would_decide_the_class_is_flagged(draw):
    X, y = draw((25, 25), 1000, shift=0.3)
    model = DistanceClassifier().fit(X[:40], y[:40])
    X[45, np.abs(X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0))[1::4].argmax() * 4 + 1] = -9999
    assert np.flatnonzero(predict(model, X[40:]).table.unlike).tolist() == [5]


@pytest.mark.parametrize(("n", "p"), [(8, 500), (30, 2), (30, 20), (30, 500)])
def test_honest_skewed_and_spiked_samples_are_seldom_flagged(n, p, draw):
    flagged = []
    for seed in range(10):
        X, y = draw((n // 2, n // 2), p, shift=0.5, spike=1, seed=seed)
        new = draw((50, 50), p, shift=0.5, spike=1, seed=seed + 50)[0]
        model = DistanceClassifier().fit(np.exp(X / 2), y)
        flagged.append(predict(model, np.exp(new / 2)).table.unlike.mean())
    assert np.mean(flagged) < 0.02


def test_ranks_make_a_log_harmless(intensities):
    X, y, new = intensities
    model = DistanceClassifier(normalise="rank").fit(X, y)
    pd.testing.assert_frame_equal(predict(model, np.log2(new)).table, predict(model, new).table)


def test_a_model_of_noise_says_so(draw):
    X, y = draw((20, 20), 200)
    assert codes(predict(AutoClassifier().fit(X, y), -X))[0] == "no_signal"


def test_the_marks_of_the_training_file_apply_to_new_samples(draw, tmp_path):
    X, y = draw((10, 10), 30, shift=1)
    X[3, 4] = -999
    pd.DataFrame(X).add_prefix("g").assign(label=np.array(["a", "b"])[y]).to_csv(
        tmp_path / "train.csv", index=False
    )
    data = hdviz.read_dataset(tmp_path / "train.csv", missing=["-999"])
    model = DistanceClassifier().fit(data.features, data.labels)
    assert predict(model, X).table.missing.tolist() == [row == 3 for row in range(20)]
    assert not predict(model.fit(data.features.fillna(-999), data.labels), X).table.missing.any()


def test_what_cannot_be_classified_is_named(intensities):
    X, y, new = intensities
    model = DistanceClassifier().fit(X, y)
    for classifier, features, code in [
        (DistanceClassifier(), new, "wrong_type"),
        (model, new.iloc[:, 1:], "absent_features"),
        (model, new.to_numpy()[:, 1:], "feature_count"),
        (model, new.reindex([40, 99]), "empty_samples"),
    ]:
        with pytest.raises(InputError) as caught:
            predict(classifier, features)
        assert caught.value.code == code
        assert "allow_absent" not in str(caught.value)


@pytest.mark.parametrize("spread", [0.3, 2.5])
def test_a_panel_of_sparse_counts_is_seldom_flagged(spread):
    flagged, y = [], np.arange(80) % 2
    for rng in map(np.random.default_rng, range(8)):
        rates = spread * rng.normal(size=1000) + rng.normal(size=(80, 1000)) - 2.5
        X = rng.poisson(np.exp(rates))
        flagged.append(predict(AutoClassifier(select=8).fit(X[:30], y[:30]), X[30:]).table.unlike)
    assert np.mean(flagged) < 0.04


@pytest.mark.parametrize("model", [*MODELS, DistanceClassifier(normalise="rank")], ids=repr)
def test_training_samples_are_named_and_are_no_external_test(model, intensities, tmp_path):
    X, y, new = intensities
    X = X.mask(X > 8000)
    hdviz.save_model(model.fit(X, y), tmp_path / "model")
    mixed = pd.concat([X[:3].map(lambda x: float(f"{x:.14g}")), new]).iloc[:, ::-1]
    for each in (model, hdviz.load_model(tmp_path / "model")):
        assert predict(each, mixed).table.trained_on.tolist() == [True] * 3 + [False] * 40
        result = hdviz.validate_external(each, mixed, [*y[:3], *y])
        assert result.classes.equals(hdviz.validate_external(each, new, y).classes)
        assert "trained on 3 of these samples (“0”, “1” and “2”)" in result.headline
        with pytest.raises(InputError) as caught:
            hdviz.validate_external(each, X, y)
        assert caught.value.code == "only_training_samples"


@pytest.mark.parametrize("p", [3, 8, 20])
def test_genotypes_that_are_equal_by_chance_are_not_training_samples(p):
    X, y = np.random.default_rng(0).binomial(2, 0.15, (2060, p)), np.arange(60) % 2
    assert not predict(DistanceClassifier().fit(X[:60], y), X[60:]).table.trained_on.any()


def test_letter_case_matters_only_to_a_model_whose_classes_differ_by_it(intensities):
    X, y, new = intensities
    for trained, given in [(["ALL", "AML"], ["all", "Aml"]), (["AA", "Aa"], ["AA", "Aa"])]:
        model = DistanceClassifier().fit(X, np.array(trained)[y])
        result = hdviz.validate_external(model, new, np.array(given)[y])
        assert result.classes["samples"].tolist() == np.bincount(y).tolist()


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("gain", [0, 1 / 3, 3])
def test_a_file_shows_a_change_of_unit_that_one_sample_would_not(model, gain, draw):
    X, y = draw((35, 35), 300, shift=1)
    X = 2 ** (X / 2 + np.random.default_rng(1).uniform(6, 12, 300))
    assert not predict(model.fit(X[:40], y[:40]), X[40:]).table.unlike.any()
    assert codes(predict(model, gain * X[40:]))[0] == "unlike_file"


def test_a_file_of_the_tighter_class_alone_is_not_in_another_unit():
    X, y = np.random.default_rng(0).normal(size=(60, 300)), np.arange(40) % 2
    model = DistanceClassifier().fit(X[:40] * (1 + 3 * y[:, None]), y)
    assert not predict(model, X[40:]).table.unlike.any()
