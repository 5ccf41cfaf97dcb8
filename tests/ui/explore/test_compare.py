"""Compare and the phase diagram with any rule, run without a browser."""

import numpy as np
import pytest

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.explore import contest
from hdviz.ui.runtime import work
from tests.twin import IDENTITY, ZERO, dense, scenario
from tests.ui.pages import SMALL, link, simulated_errors, text_of


def legend(figure):
    return [trace["name"] for trace in figure["data"] if trace["showlegend"]]


def lines(figure):
    return [trace for trace in figure["data"] if "hovertext" in trace and "error_y" not in trace]


def test_the_first_screen_says_which_rules_lose_a_population(open_page, figures):
    app = open_page("compare", **SMALL)
    text, figure = text_of(app), figures(app)["comparison"]
    assert "“Nearest centroid” and “Diagonal linear, corrected” end up" in text
    assert "So would the SVM and DWD." in text
    assert "**wrong on all of population 1**, because of a bias of order p" in text
    shapes = figure["layout"]["shapes"]
    assert {shape["y0"] for shape in shapes} == {0.5} and shapes[-1]["label"]["text"] == "Limit 50%"


def test_legend_hover_and_formulas_name_each_kind_of_line(open_page, figures):
    model = PRESETS["Ten informative features"]
    app = open_page(
        "compare", **link(model), p="64,128", replicates="20", rules="centroid,fisher,ridge"
    )
    figure, text = figures(app)["comparison"], text_of(app)
    assert legend(figure)[-2:] == ["Exact", "Random-matrix theory"]
    exact, random = lines(figure)
    assert exact["line"]["dash"] == "solid" != random["line"]["dash"]
    assert "Random-matrix theory: " in random["hovertext"][0]
    expected = hdviz.predict_errors(model, [64, 128], rule="fisher").groupby("p").theory.mean()
    np.testing.assert_allclose(random["y"], expected)
    assert "Dobriban and Wager" in text and "No line for “Ridge metric”" in text


@pytest.mark.parametrize("population", ["0", "1"])
def test_the_bayes_error_is_exact_and_does_not_move_with_n(open_page, figures, population):
    model = scenario((5, ZERO, IDENTITY), (5, dense(3, -0.5), IDENTITY))
    settings = {"over": "all.n", "over-p": "16", "population": population, "replicates": "100"}
    app = open_page("compare", **link(model), rules="corrected,bayes", **settings)
    assert "Bayes rule has 6.7%" in text_of(app)
    assert ("no floor" in text_of(app)) == (population == "1")
    assert "best possible" not in text_of(app) + str(figures(app))
    np.testing.assert_allclose(lines(figures(app)["comparison"])[-1]["y"], 0.0668, atol=1e-4)


def test_a_slow_rule_holds_up_no_other(open_page, figures, monkeypatch):
    monkeypatch.setattr(contest, "QUICK_SECONDS", 0.02)
    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0.1)
    app = open_page("compare", p=f"2,{2**30}", replicates="20", rules="diagonal_linear,geometric")
    slow, quick = simulated_errors(figures(app)["comparison"])
    assert None not in quick and slow[0] is not None and slow[-1] is None
    assert "Simulating the slow rules" in text_of(app)
    assert "it reads every feature" in text_of(app)
    exec(app.code[-1].value, names := {})
    table = names["table"].query("population == 0 and rule == 'diagonal_linear'")
    shown = [error for error in slow if error is not None]
    np.testing.assert_allclose(table.error[: len(shown)], shown)
    assert table.stopped.str.contains("longer than was allowed").any()


def test_slow_rules_follow_with_the_numbers_of_python(open_page, figures, monkeypatch):
    monkeypatch.setattr(contest, "QUICK_SECONDS", 0.005)
    app = open_page("compare", p="4,8", replicates="50", rules="geometric,auto", seed="3")
    table = hdviz.compare_rules(FIGURE_2_1, [4, 8], ["geometric", "auto"], 50, 3)
    expected = table[table.population == 0].error.to_numpy().reshape(2, 2).T
    np.testing.assert_allclose(simulated_errors(figures(app)["comparison"]), expected)


def test_a_case_brings_its_axis_and_the_next_takes_it_away(open_page, figures):
    app = open_page("compare", **SMALL)
    app.selectbox(key="contest").set_value("The best penalty").run()
    assert figures(app)["comparison"]["layout"]["xaxis"]["title"]["text"].startswith("Penalty λ")
    assert "of “Regularised Fisher” is lowest" in text_of(app)
    app.selectbox(key="contest").set_value("Unequal sample sizes").run()
    assert figures(app)["comparison"]["layout"]["xaxis"]["title"]["text"] == "Number of features p"
    assert "Penalty λ" not in app.selectbox(key="over").options


@pytest.mark.parametrize("page", ["curves", "compare"])
def test_choosing_p_clears_the_warning_about_a_missing_axis(open_page, page):
    app = open_page(page, **SMALL, over="all.covariance.decay")
    assert app.warning and app.selectbox(key="over").value is None
    assert not app.selectbox(key="over").set_value("p").run().warning


def test_a_rule_without_theory_is_simulated_on_the_phase_diagram(open_page, figures):
    app = open_page("phase", at="1000000", versus="corrected", **{"phase-rule": "transformed"})
    cells = figures(app)["phase"]["data"][0]
    assert cells["colorbar"]["title"]["text"] == "Simulated difference at p = 10⁶"
    assert app.toggle(key="simulate").disabled
    assert "**“Strong spikes removed” wins**" in text_of(app)
