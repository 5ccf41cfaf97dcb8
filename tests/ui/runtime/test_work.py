"""Long work runs, asks or is refused, and outlasts a change that affects no number."""

import gc
import re
import time
import weakref

import numpy as np
import pytest

import hdviz
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Scenario
from hdviz.simulation.experiments import Confusion
from hdviz.ui.runtime import results, simulating, work
from tests.ui.pages import link, simulated_errors, text_of

SKEWED = link(PRESETS["Skewed noise"].scenario)


@pytest.fixture(autouse=True)
def little_runs_unasked(monkeypatch):
    monkeypatch.setattr(work, "QUICK_SECONDS", 0.2)
    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0.2)


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_long_work_is_estimated_and_waits(open_page, figures):
    app = open_page(**SKEWED, p="64,65536")
    reached = int(re.search(r"past p = (\d+).* will take about", text_of(app))[1])
    assert np.shape(simulated_errors(figures(app)["curves"])) == (2, np.log2(reached / 32))


@pytest.mark.parametrize(
    ("page", "p", "replicates"),
    [
        ("curves", "65536,4194304", "2000"),
        ("curves", "2,2", "2000000"),
        ("normality", "1048576,4194304", "50000"),
    ],
)
def test_work_past_the_limit_is_refused_with_its_python(open_page, page, p, replicates):
    app = open_page(page, **SKEWED, p=p, replicates=replicates)
    assert "Not simulated" in app.warning[0].value
    assert "import hdviz" in app.code[0].value


@pytest.mark.parametrize(
    ("limit", "words"), [("MOST_MEMORY", "of memory"), ("LONGEST_STEP_SECONDS", "one step")]
)
def test_memory_and_long_steps_count_as_well_as_time(open_page, monkeypatch, limit, words):
    monkeypatch.setattr(work, limit, 0)
    assert words in open_page(**SKEWED, p="8,16", seed=str(len(limit))).warning[0].value


def test_a_wider_range_of_p_reaches_as_far_as_a_narrower_one(open_page, figures):
    def reached(p, seed):  # a seed of its own, so that nothing is recalled
        markers = simulated_errors(figures(open_page(**SKEWED, p=p, seed=seed))["curves"])
        return len(markers[0])

    assert reached("8,64", "51") == 4
    assert 4 <= reached("8,1024", "52") == reached("8,1073741824", "53") < 8


def test_markers_that_were_waited_for_stay_when_the_range_widens(open_page, figures, monkeypatch):
    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0)
    narrow = press(open_page(**SKEWED, p="8,32", seed="54"), "Simulate")
    wide = open_page(**SKEWED, p="8,65536", seed="54")
    assert "past p = 32" in text_of(wide)
    assert simulated_errors(figures(wide)["curves"]) == simulated_errors(figures(narrow)["curves"])


@pytest.fixture
def cut_short(monkeypatch):
    """Ends a run after the third chunk of all, as a click would. Gives the chunks that ran."""
    run, chunks = simulating.run_in_steps, []

    def counted(*arguments, **known):
        for step in run(*arguments, **known):
            chunks.append(step)
            yield step

    def interrupt():
        if len(chunks) == 3:
            chunks.append(None)
            work.st.stop()

    monkeypatch.setattr(work, "ASK_PAST_SECONDS", 0)
    monkeypatch.setattr(work, "QUICK_SECONDS", 0)
    monkeypatch.setattr(simulating, "run_in_steps", counted)
    monkeypatch.setattr(work, "checkpoint", interrupt)
    return chunks


def test_a_simulation_goes_on_where_it_stopped_unless_its_numbers_change(open_page, cut_short):
    app = press(open_page(**SKEWED, p="64,256", seed="41"), "Simulate")
    assert "replicates each" not in text_of(app)
    app.toggle(key="log").set_value(True).run()
    assert "replicates each" in text_of(app)
    assert sum(chunk.replicates for chunk in cut_short if chunk) == 3 * 2000
    app.slider(key="populations.1.mean.size").set_value(0.5).run()
    assert "will take about" in text_of(app)


def test_stopped_work_waits_until_it_is_told_to_go_on(open_page, figures, cut_short):
    app = press(press(open_page(**SKEWED, p="64,256", seed="42"), "Simulate"), "Stop")
    app.toggle(key="log").set_value(True).run()
    assert "Stopped" in text_of(app) and len(cut_short) == 4
    press(app, "Go on")
    assert "Stopped" not in text_of(app) and "Stop" not in [each.label for each in app.button]
    direct = hdviz.simulate_errors(PRESETS["Skewed noise"].scenario, [64, 128, 256], 2000, 42)
    drawn = np.transpose(simulated_errors(figures(app)["curves"])).ravel()
    assert drawn.tolist() == direct["error"].tolist()


def test_a_simulation_that_is_cut_short_holds_no_sampler(open_page, cut_short, monkeypatch):
    made, prepare = [], Confusion.prepare

    def watched(*arguments):
        made.append(weakref.ref(sampler := prepare(*arguments)))
        return sampler

    monkeypatch.setattr(Confusion, "prepare", watched)
    app = press(open_page(**SKEWED, p="256,256", replicates="6000", seed="43"), "Simulate")
    assert len(cut_short) == 4 and app.session_state[results.KEPT]
    deadline = time.monotonic() + 10  # a worker may still be finishing its chunk
    assert made
    while any(each() for each in made):
        gc.collect()
        assert time.monotonic() < deadline
    app.switch_page("pages/assumptions.py").run()
    assert not app.session_state[results.KEPT]


def test_results_from_a_visitor_s_own_moments_are_not_shared(open_page):
    own = Scenario.from_moments([[0, 0], [1, 2]], [[1, 2], [2, 1]], [4, 5])
    before = set(results._everyones._cache)
    assert "replicates each" in text_of(open_page(**link(own)))
    assert set(results._everyones._cache) == before
