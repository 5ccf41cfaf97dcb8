"""The pages that explore a scenario, run without a browser."""

import io

import numpy as np
import plotly.graph_objects as go
import pytest

import hdviz
from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.noise import Noise
from hdviz.model.presets import FIGURE_2_1, PRESETS
from tests import twin
from tests.twin import IDENTITY, ZERO, dense, scenario, spiked
from tests.ui.pages import SMALL, current, link, simulated_errors, text_of

PAGES = ["curves", "assumptions", "normality", "phase", "compare", "plan"]
AWKWARD = {
    "the paper's": FIGURE_2_1,
    "equal means": scenario((2, ZERO, IDENTITY), (2, ZERO, IDENTITY)),
    "eight skewed": scenario(
        *[(3, dense(i), spiked(0.3)) for i in range(8)], noise="chi_square", df=2
    ),
    "own moments": hdviz.Scenario.from_moments(
        [[0, 0, 0], [1, 2, 0]], [[[2, 1, 0], [1, 2, 0], [0, 0, 1]], [1, 3, 2]], [4, 6]
    ),
    "extreme": scenario(
        (2, dense(1e12, 1), spiked(2, scale=1e-12)), (10**9, ZERO, twin.power_law(3, 1e12))
    ),
}


@pytest.fixture(autouse=True)
def coarse_phase_diagrams(monkeypatch):
    for name in ("CELLS", "COARSE_CELLS", "COSTLY_CELLS"):
        monkeypatch.setattr(f"hdviz.ui.explore.phase.{name}", 4)
    monkeypatch.setattr("hdviz.experiments.boundaries.BOUNDARY_CELLS", 2)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("page", PAGES)
def test_every_page_draws_valid_figures(open_page, figures, page, name):
    app = open_page(page, **link(AWKWARD[name]), **SMALL | {"p": "1,32"})
    assert not app.error
    assert figures(app) or (page, name) == ("assumptions", "own moments")
    for figure in figures(app).values():
        assert go.Figure(figure).data
    assert "nan" not in text_of(app).replace("dominan", "")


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
    app = open_page("assumptions")
    for path, family in [
        ("populations.1.covariance", Covariance),
        ("populations.1.mean", Mean),
        ("noise", Noise),
    ]:
        for kind, part in ((n, each) for n, each in family.kinds().items() if each.in_menu):
            app.selectbox(key=f"{path}.kind").set_value(kind).run()
            assert not app.exception
            assert all(f"{path}.{field}" in app.session_state for field in part.declarations())


def test_every_preset_loads(open_page):
    app = open_page(p="2,4", replicates="20")
    for name, preset in PRESETS.items():
        app.selectbox(key="preset").set_value(name).run()
        assert current(app) == preset.scenario


def test_populations_can_be_added_up_to_eight_and_removed(open_page, figures):
    app = open_page(**SMALL)
    for _ in range(6):
        app.sidebar.button[0].click().run()
    bounds = hdviz.predict_errors(current(app), [16]).normal
    assert len(bounds) == 8 and np.diff(np.sort(bounds)).min() > 1e-3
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
    assert "![" not in app.error[0].value and "default" in app.error[0].value
    assert current(app) == FIGURE_2_1


def test_the_phase_diagram_takes_any_two_parameters(open_page, figures):
    model = PRESETS["Growing samples"].scenario
    figure = figures(
        open_page("phase", **link(model), x="all.n.exponent", y="2.mean.support", show="gap")
    )["phase"]
    assert figure["layout"]["xaxis"]["title"]["text"].startswith("Sample size exponent")
    assert np.shape(figure["data"][0]["z"]) == (4, 4)
    assert figure["layout"]["meta"]["pending"] == ["10", "1,000", "10,000", "10⁶", "10⁹"]


def test_a_phase_axis_is_typed_past_its_usual_range(open_page, figures):
    app = open_page("phase")
    app.number_input(key="x-range.1.typed").set_value(1.8).run()
    assert figures(app)["phase"]["layout"]["xaxis"]["range"] == [0, 1.8]
    app.number_input(key="x-range.1.typed").set_value(7.0).run()
    assert "Spike exponent α is 7" in app.toast[0].value
    assert figures(app)["phase"]["layout"]["xaxis"]["range"] == [0, 1.8]


@pytest.mark.parametrize(("name", "text"), [("x", "rho"), ("y", "9.n"), ("x-range", "0,7")])
def test_an_unreadable_phase_axis_is_named(open_page, name, text):
    assert f"“{name}”" in open_page("phase", **{name: text}).error[0].value.replace("\\", "")


def test_phase_names_the_populations_whose_covariance_it_replaces(open_page):
    model = scenario((5, ZERO, IDENTITY), (5, dense(), spiked(0.3)))
    assert "the Σ of population 1 is" in text_of(open_page("phase", **link(model)))


def test_a_pairwise_error_is_not_called_the_populations_error(open_page, figures):
    app = open_page("normality", **link(PRESETS["Three populations"]), **SMALL)
    caption = figures(app)["law"]["layout"]["meta"]["captions"][0]
    assert caption.startswith("Population 1 against 2 alone") and "Error of" not in caption


def test_the_scope_of_a_covariance_is_stated_where_it_is_chosen(open_page):
    app, key = open_page("assumptions"), "populations.1.covariance.kind"
    assert app.selectbox(key=key).label == "Covariance Σ of all populations"
    app.checkbox(key="tied").uncheck().run()
    assert app.selectbox(key=key).label == "Covariance Σ of population 2"
    app.selectbox(key=key).set_value("spiked").run()
    assert current(app).populations[0] == FIGURE_2_1.populations[0]
    assert app.button(key="tie").label == "Give all the shape of population 2's Σ"


def test_trying_another_form_and_going_back_changes_nothing(open_page):
    model = scenario((5, ZERO, IDENTITY), (17, dense(0.4, -0.3), twin.block(0.2, 5)))
    app = open_page("assumptions", **link(model))
    app.checkbox(key="populations.1.n.grows").check().run()
    app.checkbox(key="populations.1.n.grows").uncheck().run()
    for part, kinds in (("mean", ("zero", "dense")), ("covariance", ("spiked", "block"))):
        for kind in kinds:
            app.selectbox(key=f"populations.1.{part}.kind").set_value(kind).run()
    assert current(app) == model


@pytest.mark.parametrize(
    ("origin", "ends"),
    [({}, (4, 16)), ({"lesson": "spike"}, (2, 1024)), ({"mark": "10"}, (2, 1024))],
)
def test_a_preset_keeps_a_range_of_p_only_if_it_is_the_visitors_own(open_page, origin, ends):
    app = open_page(**SMALL | {"p": "4,16"} | origin)
    app.selectbox(key="preset").set_value("Strong spikes").run()
    assert app.select_slider(key="p-range").value == ends


@pytest.mark.parametrize("page", ["assumptions", "normality", "phase"])
def test_the_python_shown_draws_the_pages_chart(open_page, figures, capsys, page):
    app = open_page(page, **link(PRESETS["Strong spikes"]), **SMALL, corrected="0", show="gap")
    names = {}
    exec(app.code[0].value, names)
    assert max(map(len, capsys.readouterr().out.splitlines())) <= 80
    shown, made = next(iter(figures(app).values()))["data"], names["figure"].data
    field = "z" if page == "phase" else "y"
    index = next(i for i, trace in enumerate(shown) if trace.get(field, [None])[0] is not None)
    np.testing.assert_allclose(made[index][field], shown[index][field])


def test_each_population_can_have_a_noise_of_its_own(open_page):
    app = open_page("assumptions")
    app.selectbox(key="noise.kind").set_value("student_t").run()
    app.checkbox(key="tied noise").uncheck().run()
    app.slider(key="populations.1.noise.df").set_value(9.0).run()
    assert [noise.df for noise in current(app).noises] == [6, 9]
    app.checkbox(key="tied noise").check().run()
    app.selectbox(key="noise.kind").set_value("gaussian").run()
    assert current(app) == FIGURE_2_1


def test_the_sliders_reach_the_designs_beyond_the_papers(open_page):
    app = open_page("assumptions")
    app.slider(key="populations.1.covariance.q").set_value(1.0).run()
    app.slider(key="populations.1.covariance.rho").set_value(-0.5).run()
    app.slider(key="populations.1.covariance.spread").set_value(0.5).run()
    app.checkbox(key="populations.1.n.grows").check().run()
    app.slider(key="populations.1.n.logs").set_value(1).run()
    edited = current(app).populations[1]
    assert (edited.covariance.rho, edited.covariance.spread, edited.n.logs) == (-0.5, 0.5, 1)
    assert not app.exception and not app.error


def test_a_mismatch_that_falls_is_not_called_constant(open_page):
    along = PRESETS["Spike along the signal"].scenario
    app = open_page("assumptions", **link(along))
    app.checkbox(key="tied").uncheck().run()
    app.selectbox(key="populations.1.covariance.direction").set_value("axes").run()
    assert "It falls like $p^{-0.5}$, but is never zero" in text_of(app)


@pytest.mark.parametrize("p", [400, 2000])
def test_moments_too_large_for_a_link_last_only_with_their_page_and_say_so(open_page, p):
    rng = np.random.default_rng(0)
    means, variances = rng.normal(0, 0.2, (2, p)), rng.uniform(1, 2, (2, p))
    file = io.BytesIO()
    np.savez(file, means=means, covariances=variances, sizes=[4, 6])
    app = open_page("assumptions")
    app.session_state["files"] = True
    app.run().file_uploader(key="scenario file").set_value(("mine.npz", file.getvalue(), "")).run()
    assert current(app) == hdviz.Scenario.from_moments(means, variances, [4, 6], name="mine")
    assert "too large for a link" in app.info[0].value
    assert "needs a sequence in p" in text_of(app)
    address = dict(app.query_params)
    assert len(str(address)) < 100
    assert current(open_page("assumptions", **address)) == current(app)
    elsewhere = open_page("assumptions", scenario="held-0123")
    assert "too large for a link" in elsewhere.error[0].value
    assert "Figure 2" in elsewhere.error[0].value


def test_a_fading_correlation_has_exact_cells_at_any_p_or_says_why_not(open_page, figures):
    app = open_page("phase", x="all.covariance.rho", at="1000000000", show="gap")
    cells = figures(app)["phase"]["data"][0]
    assert cells["colorbar"]["title"]["text"] == "(2.3) − exact error at p = 10⁹"
    assert cells["z"][0][0] is not None and cells["z"][0][-1] is None
    assert "Grey cells have no exact error: this correlation dies out too slowly" in text_of(app)


def test_a_slider_does_not_round_a_value_onto_the_edge_of_an_assumption(open_page):
    model = scenario(*[(5, mean, spiked(0.499999)) for mean in (ZERO, dense())])
    slider = open_page("assumptions", **link(model)).slider(
        key="populations.1.covariance.spikes.0.exponent"
    )
    assert slider.proto.format % slider.value == "0.499999"
