"""The pages that explore a scenario, run without a browser."""

import dataclasses

import numpy as np
import plotly.graph_objects as go
import pytest

import hdviz
from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Noise
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.links import encode_scenario
from tests import twin
from tests.twin import IDENTITY, ZERO, dense, scenario, spiked

PAGES = ["curves", "assumptions", "normality", "phase", "compare", "plan"]
SMALL = {"p": "2,32", "replicates": "200", "features": "64"}
AWKWARD = {
    "the paper's": FIGURE_2_1,
    "equal means": scenario((2, ZERO, IDENTITY), (2, ZERO, IDENTITY)),
    "eight skewed": scenario(
        *[(3, dense(i), spiked(0.3)) for i in range(8)], noise="chi_square", df=2
    ),
    "extreme": scenario(
        (2, dense(1e12, 1), spiked(2, scale=1e-12)), (10**9, ZERO, twin.power_law(3, 1e12))
    ),
}


def link(model):
    return {"scenario": encode_scenario(model)}


def text_of(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption, *app.warning, *app.error])


def simulated_errors(figure):
    return [trace["y"] for trace in figure["data"] if "error_y" in trace]


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("page", PAGES)
def test_every_page_draws_valid_figures(open_page, figures, page, name):
    app = open_page(page, **link(AWKWARD[name]), **SMALL | {"p": "1,32"})
    assert not app.error
    assert figures(app)
    for figure in figures(app).values():
        assert go.Figure(figure).data
    assert "nan" not in text_of(app).replace("dominan", "")


def test_the_home_page_opens_on_figure_2_1_and_its_python_reproduces_it(open_page, figures):
    app, names = open_page(), {}
    assert "Theorem 2.1" in text_of(app)
    exec(app.code[0].value, names)
    assert names["scenario"] == FIGURE_2_1
    expected = names["simulated"].error.to_numpy().reshape(10, 2).T
    np.testing.assert_array_equal(simulated_errors(figures(app)["curves"]), expected)
    lines = [trace["y"] for trace in figures(app)["curves"]["data"][:4]]
    np.testing.assert_allclose(lines[0], names["theory"].normal[::2])
    np.testing.assert_allclose(lines[3], names["theory"].exact[1::2])


@pytest.mark.parametrize("page", ["compare", "plan"])
def test_the_python_on_a_page_runs(open_page, page, capsys):
    named = dataclasses.replace(FIGURE_2_1, name="'); raise SystemExit('\n" + "long name " * 15)
    exec(open_page(page, **link(named), **SMALL | {"features": "1024"}).code[0].value, {})
    assert {"compare": "difference", "plan": "Plan("}[page] in capsys.readouterr().out


def test_a_stored_link_opens_whole(open_page, figures):
    """This text must go on giving this scenario and these settings."""
    stored = (
        "eNp1UNtqwzAM_Rc9m5Ckawb-lVKK6jiZSSIZ2ymjwf8-OVuhdPTNOvK5aYOBw4IJdKOAcLGgIdmYQCZ2UcYNJke9"
        "wDGtvaV0Kbt-AP1Z1VmBZ7_OmBxTBH3agAojursw26pWYL89k9BA11V7FMJikZ5U7zYwCGz4hsEhmWfL68xmErto"
        "cBa8KYLhi4vWh_pzOeSsdtvun3b0GKTC42dTHeW5es9hjyNTKQ6DC1L4XYbo3WT7lxA7-Fv4of3StSup3uzafJYT"
        "umBNuZt44Mw0igXSWCwOtZw2n_MPbdeB9Q"
    )
    app = open_page(scenario=stored, p="4,64", replicates="300", seed="7", log="1")
    model = scenario(
        ({"size": 2, "exponent": 0.25}, ZERO, twin.block(0.4, 3)),
        (6, twin.sparse(1.5, 0.5, "first"), spiked(0.6, 0.2, direction="along", angle=30)),
        noise="student_t",
        df=7,
    )
    expected = hdviz.simulate_errors(model, [4, 8, 16, 32, 64], 300, 7).error.to_numpy()
    assert not app.error
    assert figures(app)["curves"]["layout"]["yaxis"]["type"] == "log"
    np.testing.assert_array_equal(
        simulated_errors(figures(app)["curves"]), expected.reshape(5, 2).T
    )


def current(app):
    names = {}
    exec(app.code[0].value.split("\ndims")[0], names)
    return names["scenario"]


def test_controls_edit_the_scenario_and_it_follows_across_pages(open_page):
    app = open_page(**SMALL)
    app.slider(key="populations.1.covariance.rho").set_value(0.6).run()
    app.slider(key="populations.1.covariance.scale").set_value(2.0).run()
    first, second = (each.covariance for each in current(app).populations)
    assert (first.rho, second.rho, first.scale, second.scale) == (0.6, 0.6, 1, 2)
    assert current(app).name == "Figure 2.1 (edited)"
    app.checkbox(key="tied").uncheck().run()
    app.slider(key="populations.1.covariance.rho").set_value(0.1).run()
    app.switch_page("pages/assumptions.py").run()
    assert "**(A-vii)** fails" in text_of(app)


def test_every_kind_has_controls(open_page):
    app = open_page(**SMALL)
    for path, family in [
        ("populations.1.covariance", Covariance),
        ("populations.1.mean", Mean),
        ("noise", Noise),
    ]:
        for kind, part in family.kinds().items():
            app.selectbox(key=f"{path}.kind").set_value(kind).run()
            assert not app.exception
            assert all(f"{path}.{field}" in app.session_state for field in part.declarations())


def test_every_preset_loads(open_page):
    app = open_page(**SMALL)
    for name, preset in PRESETS.items():
        app.selectbox(key="preset").set_value(name).run()
        assert current(app) == preset.scenario


def test_populations_can_be_added_up_to_eight_and_removed(open_page, figures):
    app = open_page(**SMALL)
    for _ in range(6):
        app.sidebar.button[0].click().run()
    assert len({each.mean for each in current(app).populations}) == 8
    assert app.sidebar.button[0].disabled
    assert "confusion" in figures(app)
    app.sidebar.button[1].click().run()
    assert current(app).k == 7


def test_an_impossible_value_is_named_and_the_scenario_kept(open_page):
    app = open_page(**SMALL)
    app.toggle(key="typing").set_value(True).run()
    app.number_input(key="populations.1.covariance.q.typed").set_value(2.5).run()
    assert "Fading rate q is 2" in app.toast[0].value
    assert current(app) == FIGURE_2_1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scenario", "eNqrVkrLL"),
        ("p", "0,4"),
        ("p", "8"),
        ("seed", "x"),
        ("replicates", "nan"),
        ("log", "![a](b)"),
    ],
)
def test_a_damaged_link_names_the_field(open_page, name, text):
    app = open_page(**SMALL | {name: text})
    assert f"“{name}”" in app.error[0].value
    assert "![" not in app.error[0].value
    assert current(app) == FIGURE_2_1


def test_no_errors_are_drawn_as_an_upper_limit(open_page, figures):
    app = open_page(**link(scenario((5, ZERO, IDENTITY), (5, dense(5, 0), IDENTITY))), p="16,32")
    limits = [
        t
        for t in figures(app)["curves"]["data"]
        if "open" in t["marker"]["symbol"] and t["mode"] == "markers"
    ]
    np.testing.assert_allclose([trace["y"] for trace in limits], 3.8415 / 2003.8415, rtol=1e-4)
    assert "upper limit" in text_of(app)


def test_long_work_is_estimated_and_waits(open_page, figures):
    app = open_page(**link(PRESETS["Skewed noise"].scenario), p="256,65536")
    assert "past p = 2,048 will take about" in text_of(app)
    assert np.shape(simulated_errors(figures(app)["curves"])) == (2, 4)


@pytest.mark.parametrize(
    ("page", "p", "replicates"),
    [
        ("curves", "65536,4194304", "2000"),
        ("curves", "2,2", "2000000"),
        ("compare", "4096,65536", "90000"),
    ],
)
def test_work_past_the_limit_is_refused_with_its_python(open_page, page, p, replicates):
    app = open_page(page, p=p, replicates=replicates)
    assert "Not simulated" in app.warning[0].value
    assert "import hdviz" in app.code[0].value


def test_the_page_says_where_the_exact_line_ends_and_what_is_drawn(open_page):
    assert "exact line is missing: it needs all p" in text_of(
        open_page(p="5000,5000", replicates="4")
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


def test_the_phase_diagram_takes_any_two_parameters(open_page, figures):
    model = PRESETS["Growing samples"].scenario
    figure = figures(
        open_page("phase", **link(model), x="all.n.exponent", y="2.mean.support", show="gap")
    )["phase"]
    assert figure["layout"]["xaxis"]["title"]["text"].startswith("Sample size exponent")
    assert [np.shape(frame["data"][0]["z"]) for frame in figure["frames"]] == [(40, 40)] * 6


def test_the_plan_is_confirmed_or_its_floor_is_given(open_page):
    plan = hdviz.plan_samples(FIGURE_2_1, 1024, (0.03, 0.15))
    text = text_of(open_page("plan", targets="0.03,0.15"))
    assert f"**{plan.sizes[0]}** from population 1" in text
    assert text.count(":green[✓]") == 2
    assert "threshold moves" in text
    assert "No sample size is enough" in text_of(open_page("plan", features="16"))


def test_a_plan_that_simulation_refutes_says_so(open_page):
    heavy = encode_scenario(PRESETS["Dependent heavy tails"].scenario)
    text = text_of(open_page("plan", scenario=heavy, features="2048", targets="0.005", seed="1"))
    assert ":red[✗ misses]" in text and "Simulation misses a target" in text
    assert "misses" not in text_of(open_page("plan"))


def test_a_plan_from_the_pilot_has_a_range(open_page):
    text = text_of(open_page("plan", source="pilot", targets="0.2"))
    assert "in all" in text
    assert "fitted to the pilot" in text
