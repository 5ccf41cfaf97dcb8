"""The check, the batches, the features, the threshold and the model, as a visitor meets them."""

import io

import numpy as np
import pandas as pd
import pytest

import hdviz
from tests.ui.classify.visiting import menu, open_tab, press, study, text, upload


def parts(table):
    return table.drop(columns="class"), table["class"]


def test_the_seed_is_in_the_link_and_gives_the_numbers_of_the_api(app):
    table = study("AB" * 15)
    app.number_input("classify-select.typed").set_value(5).run()
    open_tab(app, "result")
    app.number_input("classify-seed.typed").set_value(3).run()
    result = hdviz.cross_validate(hdviz.DistanceClassifier(select=5), *parts(table), seed=3)
    assert result.headline in upload(app, table)
    assert app.query_params["seed"] in ("3", ["3"])


def test_a_wild_cell_becomes_missing_in_one_click_and_in_new_samples_too(app):
    table = study()
    assert "found no outlying" in upload(app, table) and not app.warning
    table.loc["s3", "g4"] = -999
    assert "-999" in upload(app, table) and "g4" in app.warning[0].value
    assert "1 missing value" in press(app, "Count -999 as missing") and not app.warning
    open_tab(app, "predict")
    page = upload(app, table.head(4).drop(columns="class"), "new.csv", "new")
    assert "4 samples × 30 features" in page and "unlike" not in page
    assert page.count("1 missing value") >= 2


def test_the_limit_on_missing_values_appears_with_them(app, figures):
    table = study()
    upload(app, table)
    assert not app.slider
    table.iloc[:6, :4] = np.nan
    upload(app, table)
    assert figures(app)["missing-features"]["data"][1]["y"] == [30]
    app.slider("classify-max_missing").set_value(0.25).run()
    assert figures(app)["missing-features"]["data"][1]["y"] == [26]
    open_tab(app, "report")
    assert "max_missing=0.25" in app.code[-1].value


def test_a_batch_that_gives_the_class_away_is_shown(app, figures):
    table = study("A" * 12 + "B" * 12)
    X, y = parts(table)
    sites = ["north"] * 11 + ["south"] * 13
    page = upload(app, table.assign(site=sites))
    menu(app, "Batch").select("site").run()
    page, result = text(app), hdviz.cross_validate(hdviz.DistanceClassifier(), X, y, batches=sites)
    assert result.batches.confounded and result.batches.summary in page and result.headline in page
    assert [bar["x"] for bar in figures(app)["batches"]["data"]] == [[11, 1], [0, 12]]
    assert "north" not in str(app.query_params)
    open_tab(app, "predict")
    assert "holds for samples from the training batches" in upload(app, X, "new.csv", "new")


def test_the_features_are_those_of_the_chosen_model_and_can_be_searched(app, figures):
    table = study()
    app.toggle("classify-scale").set_value(True).run()
    upload(app, table)
    open_tab(app, "features")
    ranking = hdviz.rank_features(hdviz.DistanceClassifier(scale=True), *parts(table))
    shown = app.dataframe[0].value
    assert list(shown["feature"]) == list(ranking.index)
    assert np.allclose(shown["stability"], 100 * ranking["stability"])
    app.text_input[0].set_value("G17").run()
    assert list(app.dataframe[0].value["feature"]) == ["g17"]
    first_class = figures(app)["feature"]["data"][0]["x"]
    assert first_class == pytest.approx(list(table["g17"][table["class"] == "A"]))
    assert "No feature's name contains" in text(app.text_input[0].set_value("g.").run())


def test_the_threshold_moves_sensitivity_and_predictions_but_not_the_link(app, figures):
    upload(app, study("AB" * 8 + "    "))
    open_tab(app, "result")
    link, slider = dict(app.query_params), app.select_slider("classify-threshold")
    page = text(slider.set_value(float(slider.options[-1])).run())
    assert "A recognised</td><td>100.0%" in page and "B recognised</td><td>0.0%" in page
    page = text(app.button_group[0].set_value(0).run())
    assert "Sensitivity: A recognised</td><td>100.0%" in page
    marker = figures(app)["roc"]["data"][-1]
    assert (marker["x"], marker["y"]) == ([1], [1]) and dict(app.query_params) == link
    assert "4 as A" in open_tab(app, "predict")
    assert "4 as A" not in text(app.toggle("classify-scale").set_value(True).run())


def test_new_samples_are_validated_and_flagged_when_unlike(app):
    table = study("AB" * 12)
    upload(app, table.head(16))
    open_tab(app, "predict")
    X, y = parts(table.tail(8))
    assert "8 samples classified" in upload(app, X, "new.csv", "new") and not app.warning
    model = hdviz.DistanceClassifier().fit(*parts(table.head(16)))
    page = upload(app, y.to_frame(), "labels.csv", "new")
    assert hdviz.validate_external(model, X, y).headline in page
    page = upload(app, 100 * X + 500, "scaled.csv", "new")
    assert page.count("none: unlike the training data") == 8 and app.warning


def test_a_saved_model_needs_only_its_own_features(app):
    X, y = parts(study())
    model = hdviz.DistanceClassifier(select=5).fit(X, y)
    hdviz.save_model(model, file := io.BytesIO())
    assert "by 5 features" in upload(app, file.getvalue(), "mine.hdviz")
    assert not app.tabs and len(app.selectbox) == 1
    counts = pd.Series(model.predict(X)).value_counts()
    few = X[model.fitted_.needed]
    assert f"{counts['A']} as A and {counts['B']} as B" in upload(app, few, "new.csv", "new")
    assert "could not be read" in upload(app, b"nonsense", "bad.hdviz", "new")
    assert "16 samples classified" in text(app)
    assert "mine.hdviz" not in press(app, "Forget my files") and app.tabs

    app.number_input("classify-select.typed").set_value(5).run()
    upload(app, study())
    open_tab(app, "predict")
    assert f"{counts['A']} as A and {counts['B']} as B" in upload(app, few, "new.csv", "new")


def test_the_case_is_positive_and_training_samples_are_no_external_test(app):
    table = study(["case", "ctl"] * 8)
    upload(app, table)
    assert "Sensitivity: case recognised" in open_tab(app, "result")
    slider = app.select_slider("classify-threshold")
    assert "before the threshold was moved" not in " ".join(h.value for h in app.subheader)
    slider.set_value(float(slider.options[-1])).run()
    assert "before the threshold was moved" in " ".join(h.value for h in app.subheader)
    open_tab(app, "predict")
    page = upload(app, table, "again.csv", "new")
    assert "trained on 16 of these samples" in page and "the model recognises" not in page
