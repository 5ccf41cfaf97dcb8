"""The Error curves and Compare pages."""

import dataclasses

import numpy as np
import pytest

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.explore import contest
from hdviz.ui.runtime import work
from tests.twin import IDENTITY, ZERO, dense, scenario
from tests.ui.pages import SMALL, link, simulated_errors, text_of


def test_the_home_page_opens_on_figure_2_1_and_its_python_reproduces_it(open_page, figures):
    app, names = open_page(), {}
    assert "Theorem 2.1" in text_of(app)
    exec(app.code[0].value, names)
    assert names["scenario"] == FIGURE_2_1
    expected = names["table"].error.to_numpy().reshape(10, 2).T
    np.testing.assert_array_equal(simulated_errors(figures(app)["curves"]), expected)
    lines = [trace["y"] for trace in figures(app)["curves"]["data"][:4]]
    np.testing.assert_allclose(lines[0], names["table"].normal[::2])
    np.testing.assert_allclose(lines[3], names["table"].exact[1::2])


@pytest.mark.parametrize("page", ["compare", "plan"])
def test_the_python_on_a_page_runs(open_page, page, capsys):
    named = dataclasses.replace(FIGURE_2_1, name="'); raise SystemExit('\n" + "long name " * 15)
    exec(open_page(page, **link(named), **SMALL | {"features": "1024"}).code[0].value, {})
    assert {"compare": "difference", "plan": "floor"}[page] in capsys.readouterr().out


def test_no_errors_are_drawn_as_an_upper_limit(open_page, figures):
    app = open_page(**link(scenario((5, ZERO, IDENTITY), (5, dense(5, 0), IDENTITY))), p="16,32")
    limits = [
        t
        for t in figures(app)["curves"]["data"]
        if "open" in t["marker"]["symbol"] and t["mode"] == "markers" and not t["showlegend"]
    ]
    np.testing.assert_allclose([trace["y"] for trace in limits], 3.8415 / 2003.8415, rtol=1e-4)
    assert "No error seen: upper limit" in [t.get("name") for t in figures(app)["curves"]["data"]]


def test_the_page_says_where_the_exact_line_ends_and_what_is_drawn(open_page):
    unlike = link(PRESETS["Different eigenvectors"].scenario)
    assert "exact line is missing: with different" in text_of(
        open_page(**unlike, p="5000,5000", replicates="4")
    )
    heavy = dataclasses.replace(FIGURE_2_1, noise=PRESETS["Skewed noise"].scenario.noise)
    assert "not that of (A-ii)" in text_of(open_page(**link(heavy), p="5000,5000", replicates="4"))


def test_a_pinned_curve_stays_behind_the_next(open_page, figures):
    app = open_page(**SMALL)
    before = simulated_errors(figures(app)["curves"])
    app.toggle(key="pin").set_value(True).run()
    app.slider(key="populations.1.n").set_value(30).run()
    after = simulated_errors(figures(app)["curves"])
    assert after[:2] == before
    assert after[2:] != before
    shared = open_page(**app.query_params)
    assert simulated_errors(figures(shared)["curves"]) == after


def test_a_pin_is_worked_out_again_from_the_link_alone(open_page, figures):
    pin = f"all.n~3,9~16~123~5~{link(FIGURE_2_1)['scenario']}"
    app = open_page(**SMALL, pin=pin, over="all.n", **{"over-p": "8"})
    expected = hdviz.sweep_errors(FIGURE_2_1, "all.n", [3, 9], 16, 123, 5)
    assert simulated_errors(figures(app)["curves"])[0] == expected.error[::2].tolist()
    assert figures(app)["curves"]["data"][1]["y"] == pytest.approx(expected.exact[::2].tolist())
    assert "“pin” was not used" in text_of(open_page(**SMALL, pin=pin[:20])).replace("\\", "")


@pytest.mark.parametrize(("page", "chart"), [("curves", "curves"), ("compare", "comparison")])
@pytest.mark.parametrize("over", ["all.covariance.rho", "p/n"])
def test_any_axis_is_drawn_and_its_python_reproduces_it(open_page, figures, page, chart, over):
    app, names = open_page(page, replicates="40", p="2,4", **{"over-p": "16"}), {}
    app.selectbox(key="over").set_value(over).run()
    assert "p = 16" in figures(app)[chart]["layout"]["xaxis"]["title"]["text"]
    exec(app.code[0].value, names)
    first = names["table"].query("rule == 'corrected'").groupby("value").head(1)
    expected = first.error[first.error > 0] if page == "curves" else first.error
    assert simulated_errors(figures(app)[chart])[0] == expected.tolist()
    assert len(names["values"]) > 8


def test_an_axis_that_cannot_be_drawn_is_named(open_page):
    assert "so the axis is p" in text_of(open_page(**SMALL, over="3.n"))
    app = open_page(**SMALL, over="all.n", **{"over-range": "1,5", "over-p": "4"})
    assert "That range was not drawn" in text_of(app)
    assert "at n = 2 and" in text_of(app)


def test_the_p_of_a_phase_cell_is_drawn_and_marked(open_page, figures):
    model = PRESETS["Strong spikes"].scenario
    app = open_page(**link(model), p="2,1024", mark="100", replicates="50")
    (mark,) = [t for t in figures(app)["curves"]["data"] if t["x"] == [100, 100]]
    assert f"{hdviz.predict_errors(model, [100]).exact.mean():.2%}" in mark["name"]


@pytest.mark.parametrize("page", ["curves", "compare"])
def test_the_python_runs_where_the_simulation_stops_short(open_page, page, capsys, monkeypatch):
    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0.02)
    monkeypatch.setattr(contest, "QUICK_SECONDS", 0.02)
    heavy = PRESETS["Skewed noise"].scenario
    app = open_page(page, **link(heavy), p=f"{2**9},{2**30}", replicates="2")
    assert {"curves": "Not simulated past", "compare": "No markers"}[page] in text_of(app)
    exec(app.code[-1].value, {})
    assert "512" in capsys.readouterr().out


def test_compare_follows_the_error_shown_and_takes_a_scaled_rule(open_page, figures):
    app = open_page("compare", **SMALL, rules="centroid", population="2")
    errors = hdviz.compare_rules(
        FIGURE_2_1, [32], ["centroid", "corrected.scaled.best5"], 200
    ).error
    exact = hdviz.predict_errors(FIGURE_2_1, [32], rule="centroid").theory[1]
    assert f"error of population 2 is **{exact:.1%}**" in text_of(app)
    app.number_input(key="variant-select").set_value(5)
    next(button for button in app.button if button.label == "Add this rule").click().run()
    assert simulated_errors(figures(app)["comparison"])[1][-1] == errors[5]


@pytest.mark.parametrize(("page", "chart"), [("curves", "curves"), ("compare", "comparison")])
@pytest.mark.parametrize("over", ["p", "2.mean.size"])
def test_a_scenario_from_moments_is_drawn_at_its_one_p(open_page, figures, page, chart, over):
    model = hdviz.Scenario.from_moments([[0] * 3, [1] * 3], [np.eye(3) + 1, [1, 2, 3]], 6)
    app, names = open_page(page, **link(model), over=over, replicates="50"), {}
    exec(app.code[0].value, names)
    assert set(names["table"].p) == {3}
    assert not app.error
    assert len(simulated_errors(figures(app)[chart])[0]) == (1 if over == "p" else 11)


def test_a_negative_correlation_is_pictured_and_lies_on_its_own_axis(open_page, figures):
    model = PRESETS["Negative correlation"].scenario
    app = open_page(**link(model), **SMALL, over="all.covariance.rho", **{"over-p": "8"})
    assert figures(app)["curves"]["data"][0]["x"][0] == model.populations[0].covariance.rho < 0
    first_row = figures(app)["covariances"]["data"][0]["z"][0]
    assert first_row[1] < 0 < first_row[2] and "Grey entries are negative" in text_of(app)


def test_a_pin_on_another_axis_is_said_to_be_kept(open_page):
    app = open_page(**SMALL)
    app.toggle(key="pin").set_value(True).run()
    app.selectbox(key="over").set_value("all.covariance.rho").run()
    assert "pinned curves have another axis" in text_of(app)


def test_ticks_that_would_overprint_are_thinned(open_page, figures):
    axis = figures(open_page(p="31,257", replicates="20"))["curves"]["layout"]["xaxis"]
    assert axis["tickvals"] == [32, 64, 128, 257]
