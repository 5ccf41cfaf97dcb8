"""Nothing is lost or kept by surprise."""

import ast
import gc
import io
import weakref

import pytest

import hdviz
from tests.ui.classify.visiting import menu, open_tab, press, study, text, upload


def held_by(app):
    """Weak references to all that is large."""
    visitor = app.session_state["classify"]
    shelves = [visitor.data, *visitor.new.values()]
    readings = [reading for shelf in shelves for reading in shelf.held.values()]
    parts = [
        (r, r.source, r.data, r.workbench, r.workbench and r.workbench.samples) for r in readings
    ]
    return [weakref.ref(part) for each in parts for part in each if part is not None]


def alive(references):
    gc.collect()  # the mock of the runtime has cycles
    return [type(each()).__name__ for each in references if each() is not None]


def test_forgetting_frees_everything(app):
    upload(app, study())
    held = held_by(app)
    menu(app, "Samples to leave out").select("s0").run()
    upload(app, b"only\nsome\nwords\n", "bad.csv")
    open_tab(app, "predict")
    upload(app, study("ABAB"), "new.csv", "new")
    for tab in ("result", "features", "theory", "report", "data"):
        open_tab(app, tab)
    app.query_params["source"] = "pilot"
    assert "study.csv" in text(app.switch_page("pages/plan.py").run())
    app.switch_page("pages/classify.py").run()
    held += held_by(app)
    assert "study.csv" not in press(app, "Forget my files")
    assert len(held) > 10 and not alive(held)


def test_a_correction_frees_the_reading_before_it(app):
    upload(app, study())
    open_tab(app, "predict")
    upload(app, study("ABAB"), "new.csv", "new")
    open_tab(app, "data")
    held = held_by(app)
    menu(app, "Samples to leave out").select("s0").run()
    assert alive(held) == ["Source", "Source"]


@pytest.mark.parametrize("labels_first", [False, True])
def test_a_table_and_its_labels_can_come_in_turn_to_the_main_box(app, labels_first):
    table = study()
    files = [(table.drop(columns="class"), "table.csv"), (table[["class"]], "labels.csv")]
    first, second = files[::-1] if labels_first else files
    assert "balanced error" not in upload(app, *first)
    assert "16 samples × 30 features · 2 classes" in upload(app, *second)


@pytest.mark.parametrize("box", ["data", "new"])
@pytest.mark.parametrize("labels_first", [False, True])
@pytest.mark.parametrize("columns", [["age"], ["age", "group"]])
def test_a_file_that_names_the_samples_is_a_label_file(app, box, labels_first, columns):
    table = study().assign(age=range(80, 32, -3), group=[*"BBAA"] * 4)
    if box == "new":
        upload(app, study().add_prefix("t", axis=0), "training.csv")
        open_tab(app, "predict")
    files = [(study(), "table.csv"), (table[columns], "labels.csv")]
    for file in files[::-1] if labels_first else files:
        upload(app, *file, box)
    visitor = app.session_state["classify"]
    shelf = visitor.data if box == "data" else visitor.new[visitor.data.shown.origin]
    data = shelf.shown.data
    assert (data.features.shape, "age" in data.covariates, shelf.earlier) == ((16, 30), True, [])
    assert list(data.labels) == list(table["group" if "group" in columns else "class"])


def test_what_is_replaced_comes_back_with_its_corrections(app):
    upload(app, study())
    menu(app, "Samples to leave out").select("s0").run()
    upload(app, study(p=5), "second.csv")
    assert "16 samples × 20" in upload(app, study(p=20), "third.csv")
    earlier = app.session_state["classify"].data.earlier[1]
    assert "15 samples × 30" in text(menu(app, "Data").select(f"earlier {earlier.serial}").run())
    assert len(app.session_state["classify"].data.earlier) == 2


def test_a_second_model_keeps_the_new_samples_and_the_first_model(app):
    def model(p):
        table = study(p=p)
        fitted = hdviz.DistanceClassifier().fit(table.drop(columns="class"), table["class"])
        hdviz.save_model(fitted, file := io.BytesIO())
        return file.getvalue()

    upload(app, model(30), "first.hdviz")
    upload(app, study("ABAB"), "new.csv", "new")
    assert "new.csv" in upload(app, model(20), "second.hdviz", "new")
    first = app.session_state["classify"].models[1]
    assert "new.csv" in text(menu(app, "Data").select(first.origin).run())


def test_a_link_to_an_example_shows_it_and_back_shows_the_upload(app):
    upload(app, study())
    own = dict(app.query_params)
    app.query_params.clear()
    app.query_params["example"] = "coffee"
    assert "56 samples" in text(app.run())
    app.query_params.clear()
    app.query_params.update(own)
    assert "16 samples" in text(app.run())


def test_a_quotation_mark_in_a_name_reaches_the_script(app):
    upload(app, study(), "the %22best%22 'run'.csv")
    script = app.session_state["classify"].data.shown.python
    assert ast.parse(script).body[0].value.args[0].value == "the \"best\" 'run'.csv"


def test_another_study_is_not_taken_for_labels(app):
    upload(app, study().drop(columns="class"))
    assert "16 samples × 25 features · 2 classes" in upload(app, study(p=25), "other.csv")


def test_turning_the_table_and_back_keeps_what_was_left_out(app):
    upload(app, study())
    menu(app, "Samples to leave out").select("s0").run()
    assert "15 samples × 29" in text(menu(app, "Fields to leave out").select("g3").run())
    assert "15 samples × 29" not in text(menu(app, "Samples are in").select("columns").run())
    assert "15 samples × 29" in text(menu(app, "Samples are in").select("rows").run())


def test_new_samples_stay_with_their_training_file(app):
    upload(app, study())
    open_tab(app, "predict")
    assert "new.csv" in upload(app, study("ABAB"), "new.csv", "new")
    assert "new.csv" not in text(menu(app, "Data").select("coffee").run())
    assert "new.csv" in text(menu(app, "Data").select("ready").run())
    upload(app, study(), "other.csv")
    assert "new.csv" not in open_tab(app, "predict")
    press(app, "Bring back study.csv")
    assert "new.csv" in open_tab(app, "predict")


def test_a_reload_says_that_the_upload_has_gone(app, open_page):
    assert "not your data" not in upload(app, study())
    reloaded = open_page("classify", **app.query_params)
    assert "not your data" in text(reloaded)
    assert "not your data" not in press(reloaded, "Dismiss")
    press(app, "Forget my files")
    assert "own" not in app.query_params


def test_bringing_back_can_itself_be_undone(app):
    upload(app, study())
    upload(app, study(p=20), "second.csv")
    assert "× 30" in press(app, "Bring back study.csv")
    assert "× 20" in press(app, "Bring back second.csv")


def test_labels_that_went_to_the_last_table_are_offered_to_the_next(app):
    upload(app, study())
    upload(app, study("BBAA" * 4)[["class"]], "labels.csv")
    assert "No sample has a class" in upload(app, study(p=20).drop(columns="class"), "next.csv")
    assert "16 samples × 20 features · 2 classes" in press(app, "Use labels.csv")
    assert "".join(app.session_state["classify"].data.shown.data.labels) == "BBAA" * 4
