import asyncio
import tempfile

import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

import hdviz
from hdviz.analysis.learners import procedure
from hdviz.ui.classify import placeholders
from hdviz.ui.runtime import results, work
from tests.ui.classify.visiting import menu, open_tab, press, study, text, upload


@pytest.mark.parametrize(
    ("tab", "words"),
    {
        "result": "Class against the rest",
        "data": "train-01",
        "features": "principal components",
        "predict": "20 samples classified",
        "theory": "strongly spiked",
        "report": "opens offline",
    }.items(),
)
def test_every_tab_shows_the_example(open_page, tab, words):
    page = text(open_page("classify", tab=tab, rule="corrected"))
    assert words in page and "Khan et al" in page and "The classes separate very well" in page


def test_an_upload_gives_the_error_of_the_python_api(app):
    table = study()
    X, y = table.drop(columns="class"), table["class"]
    error = hdviz.cross_validate(hdviz.DistanceClassifier(), X, y).balanced_error
    page = upload(app, table)
    assert "16 samples × 30 features" in page and f"balanced error is {error:.1%}" in page


def test_an_upload_stays_with_its_visitor(app, open_page):
    shared = set(results._everyones._cache)
    upload(app, study(), "secret.csv")
    assert "secret" not in str(app.query_params) and set(results._everyones._cache) == shared
    assert "secret" not in text(open_page("classify", **app.query_params))
    app.switch_page("pages/assumptions.py").run()
    assert "secret.csv" in text(app.switch_page("pages/classify.py").run())
    assert "secret" not in press(app, "Forget my files")


def test_a_large_upload_is_not_spooled_to_disk(app, monkeypatch):
    async def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        yield b"1" * 5_000_000 + b"\r\n--x--\r\n"

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("it went to disk"))
    parser = MultiPartParser(Headers({"Content-Type": "multipart/form-data; boundary=x"}), body())
    assert asyncio.run(parser.parse())["file"].size == 5_000_000


@pytest.mark.parametrize("content", [b"\x1f\x8b broken", b"", b"only\nsome\nwords\n"])
def test_a_failed_second_upload_loses_nothing(app, content):
    upload(app, study())
    page = upload(app, content, "bad.csv")
    assert "bad.csv" in app.error[0].value.replace("\\", "") and "16 samples × 30" in page


def test_a_correction_that_fails_can_be_taken_back(app):
    upload(app, study())
    assert "15 samples × 30" in text(menu(app, "Samples to leave out").select("s0").run())
    assert "cannot be classified" in text(menu(app, "Separator").select("|").run())
    assert "15 samples × 30" in press(app, "Go back")
    assert "16 samples × 30" in press(app, "Undo my corrections")


def test_an_ambiguous_label_is_asked_about(app):
    table = study().rename(columns={"class": "diet"}).assign(colour=list("xxyy" * 4))
    page = upload(app, table)
    assert "Which field holds the classes" in page and "balanced error" not in page
    assert "balanced error" in press(app, "diet")


def test_a_class_of_one_can_be_left_out(app):
    assert "“C” has only 1 sample" in upload(app, study("ABABABC"))
    assert "6 samples × 30 features · 2 classes" in press(app, "Go on without")


def test_a_label_file_with_other_ids_is_not_joined_by_order(app):
    table = study()
    assert "No sample has a class" in upload(app, table.drop(columns="class"))
    labels = table[["class"]].add_prefix("other", axis=0)
    assert "cannot be classified" in upload(app, labels, "labels.csv")
    assert "By order" not in menu(app, "Id in the label file").options
    assert "16 samples × 30 features · 2 classes" in upload(app, table[["class"]], "right.csv")


def test_new_samples_come_from_unlabelled_rows_or_a_second_file(app):
    upload(app, study("AB" * 8 + "  "))
    assert "2 samples classified" in open_tab(app, "predict")
    page = upload(app, study("ABA").drop(columns=["class", "g7"]).iloc[:, ::-1], "new.csv", "new")
    assert "lack 1 of 30 features: “g7”" in page and "samples classified" not in page
    assert "3 samples classified" in press(app, "Count absent features")


def test_slow_work_waits_for_a_press_and_nothing_is_claimed_meanwhile(app, monkeypatch):
    upload(app, study())
    monkeypatch.setattr(placeholders, "ASK_PAST_SECONDS", -1)
    monkeypatch.setattr(placeholders, "HEAD_START_SECONDS", 60)
    page = text(app.toggle("classify-scale").set_value(True).run())
    assert "At a first look" in page and "The classes separate" not in page
    page = press(app, "cross-validating")
    assert "not been tested against chance" in page and "The classes separate" not in page
    assert "not been tested" not in press(app, "shuffling the labels")


def test_work_past_the_limit_is_refused_with_its_python(app, monkeypatch):
    monkeypatch.setattr(work, "REFUSE_PAST_SECONDS", -1)
    monkeypatch.setattr(placeholders, "HEAD_START_SECONDS", 0)
    assert "this page allows" in upload(app, study())
    assert "'study.csv'" in app.code[0].value and "Not worked out" in app.markdown[0].value


def test_a_rule_that_cannot_run_offers_the_papers(open_page, monkeypatch):
    monkeypatch.setattr(procedure, "LARGEST_SYSTEM", 10)
    app = open_page("classify", example="coffee", rule="ridge")
    upload(app, study())
    assert "would take too long" in open_tab(app, "result")
    assert "balanced error is" in press(app, "Use the paper's rule")


def test_the_paper_speaks_while_the_chosen_rule_is_worked_out(app, monkeypatch, figures):
    upload(app, study())
    open_tab(app, "result")
    monkeypatch.setattr(placeholders, "ASK_PAST_SECONDS", -1)
    page = text(app.selectbox("classify-rule").select("auto").run())
    assert "the paper's rule has a balanced error of 12.5%" in page
    assert "first look" in figures(app)["margins"]["layout"]["annotations"][0]["text"]
