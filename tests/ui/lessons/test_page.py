"""The lessons page: links, predictions and the way on to the explorer."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.ui.links import decode_scenario

LINKS = {
    "geometry": ["shell", "triangle"],
    "textbook": ["ellipse", "collapse"],
    "bias": ["means", "drift", "mend"],
    "consistency": ["enough", "threshold"],
    "normal": ["bell", "kappa"],
    "spike": ["shape", "error"],
    "classes": ["bound", "tumours"],
}
every_step = pytest.mark.parametrize(("lesson", "step"), COURSE, ids=lambda each: each.key)


@pytest.fixture
def visit(open_page):
    return lambda page="lessons", **link: open_page(page, **link)


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def explorer_link(app):
    return dict(parse_qsl(app.get("page_link")[0].proto.query_string))


def test_published_links_stay():
    for key, steps in LINKS.items():
        assert set(steps) <= {step.key for step in LESSONS[key].steps}
    assert [lesson.number for lesson in LESSONS.values()] == list(range(1, len(LESSONS) + 1))


@every_step
def test_a_step_opens_unanswered_and_then_explains(visit, lesson, step):
    app = visit(lesson=lesson.key, step=step.key)
    assert app.title[0].value == lesson.title
    assert app.radio[0].value is None
    assert not (app.error or app.success or app.info)
    press(app.radio[0].set_value(step.right).run(), "Show the answer")
    assert app.success[0].value.startswith(f"**Right. {step.right}.**")
    if scenario := step.deciding_frame().scenario:
        assert decode_scenario(explorer_link(app)["scenario"]) == scenario
    for frame in step.frames().values():
        assert "nan" not in step.caption.format(**frame.facts)


def test_a_wrong_prediction_is_told_so(visit):
    app = press(visit().radio[0].set_value("Mostly near the mean").run(), "Show the answer")
    assert app.info[0].value.startswith("**Not quite. All at one distance.**")


def test_next_crosses_into_the_following_lesson_and_back_keeps_the_prediction(visit):
    app = visit(step="triangle", frame="8").radio[0].set_value("Long and thin").run()
    assert press(app, "Next").title[0].value == LESSONS["textbook"].title
    assert "frame" not in app.query_params and "step" not in app.query_params
    assert press(app, "Back").radio[0].value == "Long and thin"


@pytest.mark.parametrize(("frame", "answered"), [("0.9", False), ("1.0", True), ("nope", False)])
def test_the_answer_waits_for_the_deciding_frame(visit, frame, answered):
    assert bool(visit(lesson="bias", step="mend", frame=frame).info) == answered


@pytest.mark.parametrize("link", [{"lesson": "nope"}, {"step": "mend"}])
def test_a_bad_link_is_named_and_the_first_step_opens(visit, link):
    app = visit(**link)
    assert f"“{next(iter(link))}” was not used" in app.error[0].value
    assert app.title[0].value == LESSONS["geometry"].title


def test_the_explorer_takes_up_the_step_s_settings(visit):
    link = explorer_link(visit(lesson="bias", step="drift", frame="64", present="1"))
    assert (link["at"], link["present"], link["step"]) == ("64", "1", "drift")
    app = visit("normality", **link)
    assert not app.error
    assert app.toggle(key="corrected").value is False


@every_step
def test_the_explorer_accepts_every_step_s_link(visit, lesson, step):
    link = explorer_link(visit(lesson=lesson.key, step=step.key))
    app = visit(step.page, **link, replicates="20")
    assert app.title and not app.error


def test_a_class_that_arrives_together_shares_one_computation():
    callers = []

    def draw():
        callers.append(threading.get_ident())
        time.sleep(0.1)
        return []

    step = replace(COURSE[0][1], draw=draw)
    with ThreadPoolExecutor(30) as students:
        list(students.map(lambda _: step.frames(), range(30)))
    assert len(callers) == 1
