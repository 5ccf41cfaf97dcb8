"""The Plan page, and the way to it from a data set."""

import numpy as np
import pandas as pd

import hdviz
from hdviz.experiments.planning import rehearsal
from hdviz.model.presets import FIGURE_2_1
from tests.twin import IDENTITY, ZERO, dense, scenario
from tests.ui.classify.visiting import press, study, text, upload
from tests.ui.pages import current, link, text_of

HEAVY = link(
    scenario((2, ZERO, IDENTITY), (2, dense(1.2, 0), IDENTITY), noise="multivariate_t", df=5)
)


def ran(app):
    """The names that the page's Python defines."""
    names = {}
    exec(app.code[-1].value, names)
    return names


def test_the_plan_is_confirmed_or_its_floor_is_given(open_page):
    app = open_page("plan", targets="0.03,0.15", features="512")
    said, names = text_of(app), ran(app)
    assert names["plan"] == hdviz.plan_samples(FIGURE_2_1, 512, (0.03, 0.15))
    assert f"**{names['plan'].sizes[0]}** from population 1" in said
    assert said.count(":green[✓]") == 2
    assert "threshold moves" in said and names["rule"].targets == (0.03, 0.15)
    assert "No sample size is enough" in text_of(open_page("plan", features="16"))


def test_a_plan_is_corrected_or_says_that_it_was_not(open_page, monkeypatch):
    said = text_of(open_page("plan", **HEAVY, features="8", targets="0.2"))
    assert "simulated errors" in said and "✗" not in said
    monkeypatch.setattr(rehearsal, "MOST_NUMBERS", 0)
    said = text_of(open_page("plan", **HEAVY, features="64", targets="0.0001"))
    assert "formula alone" in said and ":red[✗ above target]" in said and "Allow more" in said


def test_a_pilots_python_reproduces_its_page(open_page, tmp_path, monkeypatch):
    table = study("AB" * 16, p=60)
    monkeypatch.chdir(tmp_path)
    table.to_csv("study.csv")
    app = open_page("classify", rule="corrected", scaled="1", tab="theory")
    upload(app, table)
    app.query_params.update(source="pilot", targets="0.2")
    app.switch_page("pages/plan.py").run()
    for method in ("curve", "formula"):
        app.selectbox(key="method").set_value(method).run()
        pilot = ran(app)["pilot"]
        assert pilot.plan.sizes and pilot.sentence(lambda words: f"**{words}**") in text(app)
    assert "scale=True" in app.code[-1].value


def test_the_page_plans_nothing_on_what_a_covariate_explains(open_page, tmp_path, monkeypatch):
    rng, cases = np.random.default_rng(0), np.arange(60) % 2
    age = np.round(50 + 16 * cases + rng.normal(0, 6, 60))
    values = rng.normal(size=(60, 100)) + 0.1 * np.outer(age, rng.normal(size=100))
    table = pd.DataFrame(values).add_prefix("gene").rename(index="s{}".format)
    table = table.assign(diagnosis=np.where(cases, "case", "control"), age=age)
    monkeypatch.chdir(tmp_path)
    table.to_csv("study.csv")
    app = open_page("classify", rule="corrected")
    upload(app, table)
    app.query_params.update(source="pilot", targets="0.3")
    app.switch_page("pages/plan.py").run()
    assert "Something else explains" in text(app) and ran(app)["pilot"].verdict == "explained"


def test_one_click_opens_a_model_like_the_data(open_page):
    app = open_page("classify", example="coffee", rule="corrected", tab="theory")
    assert current(app) == FIGURE_2_1 and "the widest gap" in text(app)
    press(app, "Explore a model like my data")
    data = hdviz.load_example("coffee")
    assert current(app) == hdviz.scenario_from_data(data.features, data.labels)
    assert app.session_state["link"].texts["p"].endswith(",286")
