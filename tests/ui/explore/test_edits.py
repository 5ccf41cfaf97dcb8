"""The visitor's work is never changed or lost."""

import gc
import json

import pytest

from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui import state
from hdviz.ui.runtime.server import load_pages
from hdviz.ui.shell import PAGES
from tests.twin import IDENTITY, ZERO, dense, scenario
from tests.ui.pages import SMALL, current, link, text_of

RHO = "populations.1.covariance.rho"


def rhos(app):
    return [each.covariance.rho for each in current(app).populations]


def button(app, label):
    return next(each for each in app.button if each.label == label)


def go_back(app, address):
    """The browser repeats an address until it hears of the next, so one run must come between."""
    app.run().query_params = address
    return app.run()


def test_shapes_that_meet_in_mid_edit_are_not_tied(open_page):
    app = open_page("assumptions", **link(PRESETS["Different eigenvectors"].scenario))
    first = rhos(app)[0]
    met = dict(app.slider(key=RHO).set_value(first).run().query_params)
    assert not app.checkbox(key="tied").value
    assert rhos(app.slider(key=RHO).set_value(0.26).run()) == [first, 0.26]
    assert rhos(go_back(app, met)) == [first, first]
    assert rhos(app.slider(key=RHO).set_value(first).run()) == [first, first]
    app.checkbox(key="tied").check().run()
    assert rhos(app.slider(key=RHO).set_value(0.4).run()) == [0.4, 0.4]
    assert open_page("assumptions", **met).checkbox(key="tied").value  # loaded like that


def test_noises_that_meet_in_mid_edit_are_not_tied(open_page):
    spec = scenario((5, ZERO, IDENTITY), (5, dense(), IDENTITY), noise="student_t", df=6).to_dict()
    spec["populations"][1]["noise"] = {"kind": "student_t", "df": 9}
    app = open_page("assumptions", **link(FIGURE_2_1.from_dict(spec)))
    for df in (6.0, 12.0):
        app.slider(key="populations.1.noise.df").set_value(df).run()
    assert [noise.df for noise in current(app).noises] == [6, 12]


def test_removing_the_odd_population_ties_nothing_and_a_preset_ties_again(open_page):
    app = open_page("assumptions")
    button(app, "Add").click().run().checkbox(key="tied").uncheck().run()
    app.slider(key="populations.2.covariance.rho").set_value(0.7).run()
    assert not button(app, "Remove").click().run().checkbox(key="tied").value
    for name in ("Strong spikes", "Figure 2.1"):
        app.selectbox(key="preset").set_value(name).run()
    assert app.checkbox(key="tied").value


AFTER_TYPING = {
    "add": lambda app: button(app, "Add").click(),
    "remove": lambda app: button(app, "Remove").click(),
    "tie the shapes": lambda app: app.checkbox(key="tied").check(),
    "tie the noises": lambda app: app.checkbox(key="tied noise").check(),
    "rename": lambda app: app.text_input(key="name").set_value("Mine"),
    "pin": lambda app: app.toggle(key="pin").set_value(True),
}


@pytest.mark.parametrize("action", AFTER_TYPING)
def test_a_value_typed_just_before_another_action_is_kept(open_page, action):
    """Its run has changed the link, and was cut short before it drew the controls again."""
    app = open_page(**link(PRESETS["Three populations"].scenario), **SMALL)
    app.session_state["files"] = True
    for key in ("tied", "tied noise"):
        app.checkbox(key=key).uncheck().run()
    typed = current(app).to_dict()
    typed["populations"][0]["n"] = 37
    held, typed = app.session_state["link"], FIGURE_2_1.from_dict(typed)
    held.texts["scenario"] = link(typed)["scenario"]
    AFTER_TYPING[action](app).run()
    assert not app.exception and current(app).populations[0].n == 37
    assert action != "pin" or held.read["pin"][1].design.scenario == typed


@pytest.mark.parametrize(
    "typed", [[(0, 100), (1, 500)], [(0, 50), (0, 100), (1, 500)], [(1, 500), (0, 100)]]
)
def test_a_range_can_be_moved_past_its_own_end(open_page, figures, typed):
    app = open_page(**SMALL, over="all.n")
    for box, value in typed:
        app.number_input(key=f"over.all.n.{box}.typed").set_value(value).run()
        assert app.number_input(key=f"over.all.n.{box}.typed").value == value
    x = figures(app)["curves"]["data"][0]["x"]
    assert (x[0], x[-1]) == (100, 500)


def load(app, settings):
    app.session_state["files"] = True
    content = json.dumps(PRESETS["Strong spikes"].scenario.to_dict() | {"settings": settings})
    box = app.run().file_uploader(key="scenario file")
    app = box.set_value(("mine.json", content.encode(), "")).run()
    return [each.value.replace("\\", "") for each in app.error]


def test_a_file_s_faulty_settings_are_named_and_the_rest_are_used(open_page):
    app = open_page("assumptions")
    settings = {"replicats": "50", "Seed": "3", "p": "2,lots", "rules": "best", "log": "1"}
    misspelt, capital, bad, elsewhere = load(app, settings)
    assert "'replicats' in mine.json" in misspelt and "Did you mean 'replicates'?" in misspelt
    assert "Did you mean 'seed'?" in capital
    assert "'p' in mine.json" in bad and "lots" in bad and "'rules' in mine.json" in elsewhere
    assert "link" not in misspelt + bad + elsewhere
    assert current(app).name == "Strong spikes" and set(app.query_params) == {"scenario", "log"}


def test_a_setting_that_only_its_page_can_check_is_still_laid_to_the_file(open_page):
    app = open_page("assumptions")
    assert not load(app, {"lesson": "exercises", "x": "colour"})
    assert "in mine" in text_of(app.switch_page("pages/phase.py").run())


def test_every_setting_that_a_page_reads_can_come_from_a_file(open_page, monkeypatch):
    load_pages()
    gc.collect()  # of those that earlier runs have made
    known, asked, get = set(state.known_settings()), set(), state.Linked.get
    monkeypatch.setattr(state.Linked, "get", lambda self: asked.add(self.name) or get(self))
    monkeypatch.setattr("hdviz.ui.runtime.work.Progress.run", lambda *arguments: False)
    monkeypatch.setattr("hdviz.ui.lessons.course.prepare_every_step", lambda: None)
    for page in PAGES:
        open_page(page, **SMALL)
    assert asked - {"scenario"} <= known
