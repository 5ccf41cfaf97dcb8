"""Tables as CSV and LaTeX, the Python that prints them, and their figures."""

import dataclasses
import io
import re

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.experiments.design import Design
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.report.downloads import Provenance, sourced_csv, what_is_missing
from hdviz.report.snippets import python_for_comparison, python_for_errors
from tests.twin import IDENTITY, ZERO, dense, scenario

THREE = PRESETS["Three populations"].scenario


def test_a_csv_holds_all_that_is_needed_to_make_it_again():
    model = dataclasses.replace(FIGURE_2_1, name='=1+1;-2, "ρ"\n#')
    table = hdviz.simulate_errors(model, [4, 8], 30, seed=7)
    read = pd.read_csv(io.BytesIO(sourced_csv(table, Provenance(model, 30, 7))))
    assert read.scenario[0].startswith("'=")
    assert set(read.status) == {"complete"}
    assert hdviz.Scenario.from_json(read.scenario_json[0]) == model
    again = hdviz.simulate_errors(model, read.p, read.replicates[0], read.seed[0])
    pd.testing.assert_frame_equal(read[again.columns], again)


@pytest.mark.parametrize("rows", [0, 2])
def test_a_partial_table_says_so(rows):
    missing = what_is_missing(Design.over_p(FIGURE_2_1, [4, 8]), rows // 2)
    source = Provenance(FIGURE_2_1, 30, 0, missing)
    read = pd.read_csv(io.BytesIO(sourced_csv(pd.DataFrame({"p": [4] * rows}), source)))
    assert len(read) and read.status.str.startswith("partial: ").all()
    assert "Partial" in source.caption


def test_latex_has_a_column_for_each_rule_and_keeps_names_as_text():
    rules = {r"50% \input{x} & ρ_1": "corrected", "q": "quadratic"}
    table = hdviz.compare_rules(FIGURE_2_1, [4, 32], rules, 20)
    lines = hdviz.latex_table(table, "$5 #1", population=2).splitlines()
    assert lines[2].endswith(r"\$5 \#1}")
    assert lines[5].count(" & ") == 2
    assert r"\input" not in lines[5] and r"\rho" in lines[5] and r"50\%" in lines[5]
    row = table.query("p == 32 and population == 2").iloc[0]
    cell = f"{100 * row.error:.1f} ({100 * row.low:.1f}--{100 * row.high:.1f})"
    assert lines[9:11] == [rf"32 & {cell} & -- \\", rf"theory & {100 * row.theory:.1f} & -- \\"]
    assert "Theory: exact for 50" in lines[2]
    with pytest.raises(hdviz.InputError):
        hdviz.latex_table(table, population=3)


@pytest.mark.parametrize("name", ["肿瘤组", "がん", "종양", "Опухоль", "ورم"])
def test_latex_keeps_names_in_any_script_and_says_what_they_need(name):
    for table, caption in [({f"{name}_1\0": [1]}, ""), ({"a": [1]}, f"{name}_1")]:
        text = hdviz.latex_table(pd.DataFrame(table), caption)
        assert rf"{name}\_1" in text and "XeLaTeX" in text.splitlines()[0] and "\0" not in text
    assert "XeLaTeX" not in hdviz.latex_table(pd.DataFrame({"Müller's ρ": [1]}))


def test_a_comparison_with_nothing_simulated_yet_is_still_a_table():
    table = hdviz.compare_rules(FIGURE_2_1, [4], ["corrected"], 20)
    assert hdviz.latex_table(table.head(0)).count(r"\\") == 1


@pytest.mark.parametrize(
    ("shape", "size"), [((20, 5), "\n"), ((25, 25), r"\tiny"), ((55, 2), r"\scriptsize")]
)
def test_a_large_table_is_set_small_enough_for_the_page(shape, size):
    assert rf"\centering{size}" in hdviz.latex_table(pd.DataFrame(np.full(shape, 12.5)))


def test_many_populations_share_one_line_of_the_legend():
    model = scenario(*[(3, dense(size), IDENTITY) for size in range(8)])
    figure = hdviz.plot_errors(model, [4, 8], replicates=20)
    assert re.findall(r"(\d)</span>", figure.layout.legend.title.text) == list("12345678")
    assert not [trace for trace in figure.data if "Population" in (trace.name or "")]


def test_the_latex_of_a_sweep_names_its_axis_and_its_p():
    table = hdviz.sweep_errors(THREE, "all.n", [3], 4, 20)
    lines = hdviz.latex_table(table).splitlines()
    assert "p = 4." in lines[2]
    assert lines[5].startswith("all.n & Population & Simulated")
    assert "Bound (3.2)" in lines[5] and "Exact" not in lines[5]


@pytest.mark.parametrize("over", ["p", "all.n"])
@pytest.mark.parametrize("simulated", [0, 2, 16])
def test_the_python_prints_the_whole_table_in_80_columns(over, simulated, capsys):
    design = Design.read(THREE, over, range(2, 18), 4)
    rules = ["corrected", "diagonal_quadratic_corrected.scaled.best100"]
    codes = [python_for_errors(design, 20, 1, simulated)]
    codes += [python_for_comparison(design, 20, 1, rules)] if simulated == 2 else []
    for code in codes:
        exec(code, names := {})
        printed, table = capsys.readouterr().out, names["table"]
        assert max(map(len, printed.splitlines())) <= 80
        assert "..." not in printed
        assert set(table.columns) - {"reason", "stopped"} <= set(printed.split())
        numbers = table.select_dtypes(float).to_numpy().ravel()
        assert {f"{x:.4g}" for x in numbers[~np.isnan(numbers)]} <= set(printed.split())


def legend(figure):
    return [trace.name for trace in figure.data if trace.showlegend]


def test_a_figure_draws_its_table_and_explains_its_marks():
    model = scenario((5, ZERO, IDENTITY), (5, dense(1, 0), IDENTITY))
    figure, table = hdviz.plot_errors(model, [4, 256], 200), hdviz.simulate_errors(model, [4], 200)
    assert [t.y[0] for t in figure.data if t.error_y.array] == table.error.tolist()
    assert "No error seen: upper limit" in legend(figure)
    exact, normal = hdviz.predict_errors(model, [4]).loc[0, ["exact", "normal"]]
    for trace in figure.data[0], figure.data[1], figure.data[4]:
        assert all(f"{x:.2%}" in trace.hovertext[0] for x in (exact, normal, table.error[0]))


def test_a_sweep_states_its_p_and_keeps_a_name_as_text():
    rules = {"ridge": "centroid", "<b>mine</b>": "corrected"}
    figure = hdviz.plot_sweep(THREE, "p/n", [0.5, 2], 32, 20, rules=rules, differences=True)
    assert "p = 32" in figure.layout.xaxis.title.text
    assert legend(figure) == ["Zero: ridge", "&lt;b&gt;mine&lt;/b&gt;", "Simulated, 95% interval"]
    with pytest.raises(hdviz.InputError):
        hdviz.plot_comparison(THREE, [4], ["ridge"], population=4)
