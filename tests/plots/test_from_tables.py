"""A plot is made from a result, and then computes nothing."""

import io

import numpy as np
import pandas as pd
import pytest

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.plots import errors, phase

RULES = ["corrected", "ridge", "bayes"]
STUDIES = {
    "compare": (hdviz.compare_rules, hdviz.plot_comparison, ([4, 16], RULES, 50), {}),
    "sweep": (hdviz.sweep_errors, hdviz.plot_sweep, ("all.n", [3, 9], 8, 50), {}),
    "rules": (
        hdviz.sweep_errors,
        hdviz.plot_sweep,
        ("rule.select", [1, 4], 8, 50),
        {"rules": RULES},
    ),
    "phase": (
        hdviz.phase_diagram,
        hdviz.plot_phase,
        (),
        {"p": 9, "cells": 3, "versus": "centroid"},
    ),
}


def drawn(figure):
    return [np.asarray(t.z if t.type == "heatmap" else t.y, float) for t in figure.data]


@pytest.mark.parametrize("name", STUDIES)
def test_a_table_gives_the_figure_of_its_arguments(name, monkeypatch):
    study, plot, arguments, options = STUDIES[name]
    table, expected = (call(FIGURE_2_1, *arguments, **options) for call in (study, plot))
    for module, call in [
        (errors, "sweep_errors"),
        (errors, "compare_rules"),
        (phase, "phase_diagram"),
    ]:
        monkeypatch.setattr(module, call, None)
    assert plot(table).to_json() == expected.to_json()
    table.to_parquet(io.BytesIO())
    saved = pd.read_csv(io.StringIO(table.to_csv(index=False)))
    for found, wanted in zip(drawn(plot(saved)), drawn(expected), strict=False):
        np.testing.assert_allclose(found, wanted)


@pytest.mark.parametrize("name", ["Figure 2.1", "Three populations"])
@pytest.mark.parametrize("log", [False, True])
def test_error_curves_are_drawn_from_theory_or_simulation_or_both(name, log):
    theory = hdviz.predict_errors(PRESETS[name], [4, 16])
    simulated = hdviz.simulate_errors(PRESETS[name], [4, 16], 200)

    def shows(table, column):
        figure, values = hdviz.plot_errors(table, log=log), table[table.population == 1][column]
        assert np.isfinite(figure.layout.yaxis.range).all()
        return any(np.array_equal(each, values) for each in drawn(figure))

    assert shows(theory, "normal") and shows(simulated, "error")
    assert shows(theory.merge(simulated), "normal") and shows(theory.merge(simulated), "error")


@pytest.mark.parametrize("plot", [hdviz.plot_comparison, hdviz.plot_errors, hdviz.plot_phase])
@pytest.mark.parametrize("table", [pd.DataFrame(), pd.DataFrame({"p": [1], "x": [2]})])
def test_another_table_is_refused(plot, table):
    with pytest.raises(hdviz.InputError) as refusal:
        plot(table)
    assert refusal.value.argument == "scenario"


def test_a_figure_has_the_asymptotes_of_its_page():
    table = hdviz.compare_rules(FIGURE_2_1, [4, 16], ["corrected", "dwd"], 20)
    assert [shape.y0 for shape in hdviz.plot_comparison(table, population=1).layout.shapes] == [1]
    figure = hdviz.plot_errors(PRESETS["Ten informative features"], [4, 16], 20)
    assert [0.5, 0.5] in [each.tolist() for each in drawn(figure)]
