"""Long work runs, asks or is refused, and outlasts a change that affects no number."""

import re

import numpy as np
import pytest

from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Scenario
from hdviz.ui.runtime import work
from tests.ui.pages import link, simulated_errors, text_of

SKEWED = link(PRESETS["Skewed noise"].scenario)


@pytest.fixture(autouse=True)
def little_runs_unasked(monkeypatch):
    monkeypatch.setattr(work, "QUICK_SECONDS", 0.2)


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_long_work_is_estimated_and_waits(open_page, figures):
    app = open_page(**SKEWED, p="64,65536")
    reached = int(re.search(r"past p = (\d+) will take about", text_of(app))[1])
    assert np.shape(simulated_errors(figures(app)["curves"])) == (2, np.log2(reached / 32))


@pytest.mark.parametrize(
    ("page", "p", "replicates"),
    [
        ("curves", "65536,4194304", "2000"),
        ("curves", "2,2", "2000000"),
        ("compare", "4096,65536", "90000"),
    ],
)
def test_work_past_the_limit_is_refused_with_its_python(open_page, page, p, replicates):
    app = open_page(page, **SKEWED, p=p, replicates=replicates)
    assert "Not simulated" in app.warning[0].value
    assert "import hdviz" in app.code[0].value


@pytest.mark.parametrize(
    ("limit", "words"), [("MOST_MEMORY", "of memory"), ("LONGEST_STEP_SECONDS", "One step")]
)
def test_memory_and_long_steps_count_as_well_as_time(open_page, monkeypatch, limit, words):
    monkeypatch.setattr(work, limit, 0)
    assert words in open_page(**SKEWED, p="8,16", seed=str(len(limit))).warning[0].value


def test_a_simulation_goes_on_where_it_stopped_unless_its_numbers_change(open_page, monkeypatch):
    run, starts, checks = work.run_in_steps, [], iter(range(10**6))

    def counted(*arguments):
        starts.append(arguments)
        return run(*arguments)

    def interrupted_once():
        if starts and next(checks) == 2:
            work.st.stop()

    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0)
    monkeypatch.setattr(work, "QUICK_SECONDS", 0)
    monkeypatch.setattr(work, "run_in_steps", counted)
    monkeypatch.setattr(work, "checkpoint", interrupted_once)
    app = press(open_page(**SKEWED, p="64,512", seed="41"), "Simulate")
    assert "replicates each" not in text_of(app)
    app.toggle(key="log").set_value(True).run()
    assert "replicates each" in text_of(app) and len(starts) == 1
    app.slider(key="populations.1.mean.size").set_value(0.5).run()
    assert "will take about" in text_of(app) and len(starts) == 1


def test_results_from_a_visitor_s_own_moments_are_not_shared(open_page):
    own = Scenario.from_moments([[0, 0], [1, 2]], [[1, 2], [2, 1]], [4, 5])
    before = set(work._everyones)
    assert "replicates each" in text_of(open_page(**link(own)))
    assert set(work._everyones) == before
