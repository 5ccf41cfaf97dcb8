"""Phase diagrams."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.boundaries import boundary_key, boundary_steps
from hdviz.experiments.phase import Map, phase_diagram
from hdviz.experiments.plane import Axis, Plane, with_spikes
from hdviz.model.parameters import parameters
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.plots.phase import plot_phase
from hdviz.progress import finish
from hdviz.report.sentences.phase import phase_sentence, rule_sentence
from tests import twin

SPIKED = with_spikes(FIGURE_2_1)


@pytest.mark.parametrize(
    ("model", "x", "p", "cells"),
    [
        (SPIKED, None, 10, 12),
        (SPIKED, None, 10**6, 5),
        (FIGURE_2_1, "all.covariance.rho", 32, 3),
        (FIGURE_2_1, "all.n", 10**9, 3),
    ],
)
def test_each_cell_is_its_scenarios_error(model, x, p, cells):
    table, plane = phase_diagram(model, x, p=p, cells=cells), Plane.named(model, x)
    assert len(table) == cells**2 and table.notna().all(axis=None)
    for cell in table.sample(min(len(table), 25), random_state=0).itertuples():
        alone = hdviz.predict_errors(plane.at(cell.x, cell.y), [p])
        assert (cell.normal, cell.exact) == pytest.approx((alone.normal.mean(), alone.exact.mean()))


def test_the_boundaries_lie_where_the_paper_puts_them():
    found = finish(boundary_steps(Plane.named(SPIKED)))
    alpha, exponent = np.reshape(found["consistency"].segments, (-1, 2)).T
    np.testing.assert_allclose(1 + 2 * exponent, np.maximum(0.5, alpha), atol=2e-3)
    assert np.ptp(alpha) > 0.99
    np.testing.assert_allclose(
        np.reshape(found["normality"].segments, (-1, 2))[:, 0], 0.5, atol=1e-3
    )
    assert found["normality"].inside[0] < 0.5


@given(twin.scenarios(), st.data())
def test_a_change_that_reuses_the_boundaries_moves_no_verdict(model, data):
    plane = Plane.named(with_spikes(model))
    sizes = [key for key in parameters(plane.scenario) if key.endswith(("n", "scale", "size"))]
    moved = parameters(plane.scenario)[data.draw(st.sampled_from(sizes))].set(plane.scenario, 3)
    other = dataclasses.replace(plane, scenario=moved)
    if boundary_key(other) == boundary_key(plane):
        point = [axis.at(data.draw(st.floats(0.01, 0.99))) for axis in (plane.x, plane.y)]
        before, after = (hdviz.check_assumptions(each.at(*point)) for each in (plane, other))
        assert before.verdict.equals(after.verdict)


@pytest.mark.parametrize(
    ("key", "value", "same_cells", "same_boundaries"),
    [
        ("2.mean.exponent", -0.3, True, True),
        ("1.n", 30, False, True),
        ("2.covariance.scale", 3, False, True),
        ("2.mean.size", -0.4, False, True),
        ("2.mean.size", 0, False, False),
    ],
)
def test_only_what_a_change_moves_is_worked_out_again(key, value, same_cells, same_boundaries):
    before, after = Plane.named(SPIKED), Plane.named(parameters(SPIKED)[key].set(SPIKED, value))
    assert (before.key == after.key) == same_cells
    assert (boundary_key(before) == boundary_key(after)) == same_boundaries


def test_a_narrow_axis_keeps_its_cells_apart():
    assert phase_diagram(SPIKED, x_range=(0.4999999, 0.5000001), cells=4).x.nunique() == 4


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Spike at one half", "Exact error at p = 100"),
        ("Skewed noise", "Limit law at p = 100"),
        ("Three populations", "Limit law at p = 100"),
    ],
)
def test_the_colour_bar_names_its_quantity_and_its_p(name, title):
    figure = plot_phase(with_spikes(PRESETS[name]), p=100, cells=2)
    assert figure.data[0].colorbar.title.text == title


@pytest.mark.parametrize(
    "wrong",
    [
        {"scenario": {}},
        {"x": "rho"},
        {"y": "1.covariance.spikes.0.exponent"},
        {"x_range": (1, 1)},
        {"x_range": 1},
        {"y_range": (0, 9)},
        {"p": 0},
        {"cells": 10**6},
        {"show": "both"},
        {"rule": "svm"},
        {"versus": 3},
        {"replicates": -5},
    ],
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(hdviz.InputError) as caught:
        plot_phase(**{"scenario": SPIKED} | wrong)
    assert [caught.value.argument] == list(wrong)


@pytest.mark.parametrize(("y", "whole"), [("2.mean.size", False), ("all.n", True)])
def test_a_line_of_equal_means_is_not_said_to_fall_to_zero(y, whole):
    offered = parameters(FIGURE_2_1)
    axes = (Axis(offered[key], *offered[key].number.usual) for key in ("all.covariance.rho", y))
    plane = Plane(FIGURE_2_1, *axes)
    sentence = phase_sentence(plane, finish(boundary_steps(plane)), gap=False)
    assert ("all over" in sentence, "equal means" in sentence) == (whole, not whole)


@pytest.mark.parametrize("p", [50, 10**6])
def test_any_two_rules_differ_by_their_own_lines_and_their_own_counts(p):
    model, axes = PRESETS["Ten informative features"], ("1.n", "2.mean.size")
    grid = {"p": p, "x_range": (8, 30), "cells": 2, "replicates": 200}
    table = phase_diagram(model, *axes, rule="geometric", versus="centroid", **grid)
    assert table.difference.notna().all() and table.normal.isna().all()
    for cell in table.itertuples():
        alone = Plane.named(model, *axes).at(cell.x, cell.y)
        rows = hdviz.compare_rules(alone, [p], ["centroid", "geometric"], 200)
        other, own = rows[rows.population == 0].itertuples()
        expected = own.theory, own.theory - other.theory, own.error, own.difference
        assert (cell.theory, cell.difference, cell.error, cell.error_difference) == pytest.approx(
            expected
        )


def test_the_sentence_names_the_rule_whose_colour_is_drawn():
    table = phase_diagram(SPIKED, p=10**6, cells=5, rule="centroid", versus="corrected")
    assert table.difference.max() > 0.4
    assert "**“Bias-corrected distance” wins**" in rule_sentence(table, Map(**table.attrs))
    figure = plot_phase(table)
    highest = figure.data[0].colorscale[-1][1]
    assert [t.name for t in figure.data[1:] if t.marker.color == highest] == [
        "Bias-corrected distance wins"
    ]


def test_a_cell_that_is_no_scenario_says_so():
    model = PRESETS["Correlated blocks"]
    table = phase_diagram(
        model, "all.covariance.rho", None, 16, (-0.9, 0.9), None, 2, replicates=20
    )
    assert table.error.isna().tolist() == table.theory.isna().tolist() == [True, False] * 2
    assert "valid scenario" in table.reason[0]
