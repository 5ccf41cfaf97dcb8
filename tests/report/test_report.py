"""The report, its Python and its CSV."""

import csv
import html
import io
import re

import numpy as np
import pandas as pd
import pytest

from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import Procedure
from hdviz.data.reading import load
from hdviz.report.case import Case
from hdviz.report.document import Report
from hdviz.report.script import python_script
from hdviz.report.spreadsheets import spreadsheet_csv
from hdviz.ui.classify.reading import Reading, example_reading

TAG = "</script><b>x</b>"


@pytest.fixture
def reading(tmp_path, monkeypatch):
    """A noisy study with gaps, two unlabelled rows, a corrected layout and awkward names."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(26, 40)) + 0.45 * (np.arange(26) % 2)[:, None]
    values[3, 5] = np.nan
    table = pd.DataFrame(values, [f"{TAG}{i}" for i in range(26)]).add_prefix(TAG)
    table.insert(0, "class", [TAG, "=1+1"] * 12 + ["", ""])
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "it's mine.csv"
    table.to_csv(file, index_label="id", sep=";", decimal=",")
    return Reading(load(file.read_bytes(), file.name)).corrected("leave_out", [f"{TAG}7"])


def report_of(reading, procedure):
    script = python_script(reading.python, procedure, "data.features[data.labels.isna()]")
    case = Case(TAG, reading.analyses, procedure, 0, reading.python)
    return Report(case, reading.analyses.unlabelled, [TAG], script)


@pytest.mark.parametrize(
    "procedure", [Procedure("geometric"), Procedure("ridge", Preprocessing(log=True, select=9))]
)
def test_the_python_in_the_report_reproduces_its_numbers(reading, procedure, capsys):
    report = report_of(reading, procedure)
    tests = [trial.permutation.result() for trial in report.trials]
    document = report.html()
    names = {}
    exec(html.unescape(re.search("<pre>(.*?)</pre>", document, re.DOTALL)[1]), names)
    printed = capsys.readouterr().out
    errors = re.findall(r"balanced error (\S+)", printed)
    p_values = re.findall(r"p = (\S+)", printed)
    assert p_values == [f"{test.p_value:.3g}" for test in tests]
    for error, p_value in zip(errors, p_values, strict=True):
        assert re.search(rf"<td>{error} \([^<]*</td><td>{p_value}</td>", document)
    assert names["samples"].values.shape == (24, 39)
    shown = reading.analyses.unlabelled.predictions(procedure).result()
    again = names["predict"](names["fitted"], names["new"]).table
    pd.testing.assert_frame_equal(again, shown[again.columns])
    assert f"<td>{names['estimates'].pairs['kappa'][0]:.4g}</td>" in document


def test_the_python_for_an_example_runs(capsys):
    reading = example_reading("coffee")
    exec(python_script(reading.python, Procedure()), {})
    error = reading.analyses.trials(Procedure())[0].validation.result().balanced_error
    assert f"corrected: balanced error {error:.1%}" in capsys.readouterr().out


def test_the_report_is_whole_and_names_stay_text(reading):
    body = report_of(reading, Procedure("auto")).html().split("<script>")[0]
    assert "<b>" not in body and "</script>" not in body and html.escape(TAG) in body
    assert not re.search(r"\b(src|href)=", body)
    assert body.count("data-figure=") == 12
    assert "We analysed 24 samples with 39 features" in body


def test_a_spreadsheet_runs_nothing_and_numbers_stay_numbers():
    harmless = ["plain", "-1", "-2.5e-3", "é", "+", "-", "+/-", "--", "=", "ER+", "a;-"]
    names = ["=1+1", "+x", "-x", "@x", " =1", "\t=1", "a;=1", *harmless]
    table = pd.DataFrame({"=name": names, "margin": -1.5e-7, "count": -3})
    header, *rows = csv.reader(io.StringIO(spreadsheet_csv(table).decode("utf-8-sig")))
    assert header == ["'=name", "margin", "count"]
    safe = ["'=1+1", "'+x", "'-x", "'@x", "' =1", "'\t'=1", "a;'=1", *harmless]
    assert [row[0] for row in rows] == safe
    assert {(float(row[1]), int(row[2])) for row in rows} == {(-1.5e-7, -3)}
