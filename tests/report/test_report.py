"""The report, its Python and its CSV."""

import csv
import html
import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import hdviz
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import unlabelled_rows
from hdviz.data.reading import load
from hdviz.report.document.html import Report
from hdviz.report.exhibits.predictions import forecast_for
from hdviz.report.spreadsheets import spreadsheet_csv
from hdviz.ui.classify.reading import Reading

TAG = "</script><b>x</b>"


def table_of(n, seed):
    values = np.random.default_rng(seed).normal(size=(n, 40)) + 0.6 * (np.arange(n) % 2)[:, None]
    values[3, 5] = -999
    return pd.DataFrame(values, [f"{TAG}{i}" for i in range(n)]).add_prefix(TAG)


def saved(table, file):
    table.to_csv(file, index_label="id", sep=";", decimal=",")
    return load(file.read_bytes(), file.name)


@pytest.fixture
def reading(tmp_path, monkeypatch):
    """A study with a label file, subjects, batches, a copy, a mark and awkward names."""
    monkeypatch.chdir(tmp_path)
    table = table_of(26, 0)
    table.iloc[10] = table.iloc[12]
    design = {
        "class": [TAG, "=1+1"] * 12 + ["", ""],
        "subject": [f"p{i}" for i in [0, 1, 0, 1, *range(4, 26)]],
        "site": ["north"] * 14 + ["south"] * 12,
    }
    labels = saved(pd.DataFrame(design, table.index), tmp_path / "labels.csv")
    reading = Reading(saved(table, tmp_path / "it's mine.csv"), labels)
    corrections = {"label": "class", "subject": "subject", "batch": "site", "missing": ["-999"]}
    for part, value in (corrections | {"leave_out": [f"{TAG}7"]}).items():
        reading = reading.corrected(part, value)
    return reading


def finished(report):
    for job in report.jobs:
        job.result()
    return report.html()


def script_of(document):
    return html.unescape(re.search("<pre>(.*?)</pre>", document, re.DOTALL)[1])


@pytest.mark.parametrize(
    ("procedure", "threshold"),
    [(Procedure("geometric"), 0), (Procedure("corrected", Preprocessing(log=True, select=9)), 0.4)],
)
def test_the_python_in_the_report_reproduces_its_numbers(reading, procedure, threshold, tmp_path):
    analysis = Analysis(TAG, reading.workbench, procedure, 7, reading.python, threshold)
    new = unlabelled_rows(analysis.workbench)
    if threshold:
        table = table_of(12, 1).assign(**{"class": [TAG, "=1+1"] * 6})
        new = Reading(saved(table, tmp_path / "new.csv"), training=analysis.workbench).new
    document = finished(Report(analysis, new, []))
    script, names = script_of(document), {}
    exec(script, names)
    assert re.findall("import .*", script) == ["import hdviz"]
    assert names["X"].shape == (24, 39) and names["X"].isna().sum().sum() == 1
    for name, evaluation in zip(("result", "paper"), analysis.evaluations, strict=False):
        again, shown = names[name], evaluation.result
        pd.testing.assert_frame_equal(again.samples, shown.samples)
        assert (again.headline, again.notes, again.auc) == (shown.headline, shown.notes, shown.auc)
        error, p_value = f"{again.balanced_error:.1%}", f"{again.p_value:.3g}"
        assert re.search(rf"<td>{error} \([^<]*</td><td>{p_value}</td>", document)
    assert html.escape(names["result"].batches.summary) in document
    chosen, forecast = analysis.evaluations[0], forecast_for(analysis, new).value
    pd.testing.assert_frame_equal(names["features"], chosen.ranking.value)
    pd.testing.assert_frame_equal(names["panels"], chosen.panels.value)
    predictions = names["predictions"].table
    pd.testing.assert_frame_equal(predictions, forecast.table[predictions.columns])
    assert f"<td>{names['estimates'].pairs['kappa'][0]:.4g}</td>" in document
    if threshold:
        assert predictions["missing"].sum() == 1  # read with the training file's mark
        assert html.escape(names["external"].headline) in document

    body = document.split("<script>")[0]
    assert "<b>" not in body and "</script>" not in body and html.escape(TAG) in body
    assert not re.search(r"\b(src|href)=", body) and "Not worked out" not in body
    assert f"hdviz {hdviz.__version__}" in body or f"version {hdviz.__version__}" in body


def test_the_python_in_the_report_gives_the_report_s_sensitivity(tmp_path, capsys):
    y = np.repeat(["case", "control"], 12)
    X = np.random.default_rng(0).normal(size=(24, 30)) + 0.5 * (y == "case")[:, None]
    rule, ages = hdviz.DistanceClassifier(threshold=1.5), pd.DataFrame({"age": np.arange(24) % 7})
    file = hdviz.write_report(tmp_path / "r.html", rule, X, y, covariates=ages, prevalence=0.05)
    document = file.read_text(encoding="utf-8")
    exec(script_of(document), {"X": X, "y": y, "groups": None, "batches": None, "covariates": ages})
    printed = re.search(r"sensitivity +case +([\d.]+)", capsys.readouterr().out)[1]
    assert f"Sensitivity: case recognised</td><td>{float(printed):.1%}" in document
    for fact in ("prevalence of 5%", "Without the features, “age” gave", "Only “age”"):
        assert fact in document
    assert "after allowing for" not in document


def test_write_report_takes_arrays(tmp_path):
    X, y = table_of(20, 0).to_numpy()[:, 6:], [1, 2] * 10
    file = hdviz.write_report(
        tmp_path / "r.html", hdviz.DistanceClassifier(), X, y, new=X[:3], seed=2
    )
    document = file.read_text(encoding="utf-8")
    names = {"X": X, "y": y, "groups": None, "batches": None, "new": X[:3]}
    exec(script_of(document), names)
    assert html.escape(names["result"].headline) in document and "3 samples classified" in document
    assert "Batches" not in document.split("<script>")[0]


@pytest.mark.parametrize(
    ("change", "argument"),
    [
        ({"path": "no/such/folder.html"}, "path"),
        ({"path": 3}, "path"),
        ({"classifier": SVC()}, "classifier"),
        ({"y": None}, "y"),
        ({"seed": -1}, "seed"),
    ],
)
def test_write_report_names_a_wrong_argument(tmp_path, change, argument):
    given = {
        "path": tmp_path / "r.html",
        "classifier": "corrected",
        "X": np.eye(4),
        "y": list("aabb"),
    }
    with pytest.raises(hdviz.InputError) as raised:
        hdviz.write_report(**given | change)
    assert raised.value.argument == argument and not list(tmp_path.iterdir())


def test_a_spreadsheet_runs_nothing_and_numbers_stay_numbers():
    harmless = ["plain", "-1", "-2.5e-3", "é", "+", "-", "+/-", "--", "=", "ER+", "a;-"]
    names = ["=1+1", "+x", "-x", "@x", " =1", "\t=1", "a;=1", *harmless]
    table = pd.DataFrame({"=name": names, "margin": -1.5e-7, "count": -3})
    header, *rows = csv.reader(io.StringIO(spreadsheet_csv(table).decode("utf-8-sig")))
    assert header == ["'=name", "margin", "count"]
    safe = ["'=1+1", "'+x", "'-x", "'@x", "' =1", "'\t'=1", "a;'=1", *harmless]
    assert [row[0] for row in rows] == safe
    assert {(float(row[1]), int(row[2])) for row in rows} == {(-1.5e-7, -3)}
