"""The lessons page: links, predictions and the way on to the explorer."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.lessons.exercises import EXERCISES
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
    if step.page:
        link, scenario = explorer_link(app), step.deciding_frame().scenario
        assert scenario is None or decode_scenario(link["scenario"]) == scenario
        assert not visit(step.page, **link | {"replicates": "20"}).error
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


@pytest.mark.parametrize(
    ("lesson", "step", "frame", "name"),
    [
        ("bias", "drift", "1024", "1,024"),
        ("bias", "mend", "1", "1.0"),
        ("spike", "shape", ".6", "0.60"),
        ("spike", "error", "1e9", "10⁹"),
    ],
)
def test_a_frame_may_be_given_as_any_form_of_its_number(visit, lesson, step, frame, name):
    app = visit(lesson=lesson, step=step, frame=frame)
    assert app.info and not app.error and explorer_link(app)["frame"] == name


@pytest.mark.parametrize("link", [{"lesson": "nope"}, {"step": "mend"}, {"frame": "nope"}])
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


def test_an_answer_fixes_the_prediction_comes_back_with_its_picture_and_can_be_hidden(
    visit, figures
):
    def position():
        return figures(app)["bias-mend"]["layout"]["meta"]["start"]

    app = visit(lesson="bias", step="mend").radio[0].set_value("Half go wrong").run()
    assert press(app, "Show the answer").radio[0].disabled
    press(press(app, "Next"), "Back")
    assert app.info and position() == "1.0"
    press(app, "Hide the answer")
    assert not (app.info or app.radio[0].disabled or app.radio[0].value)
    assert position() == "0.0"


def test_no_first_caption_of_lesson_3_gives_a_number_that_answers_it():
    step = LESSONS["bias"].steps[0]
    first = next(iter(step.frames().values()))
    assert not any(map(str.isdigit, step.caption.format(**first.facts)))
    assert "True mean" in [trace.get("name") for trace in first.figure["data"]]


@pytest.mark.parametrize(
    ("frame", "on", "said"), [("0.0", "0", ""), ("0.2", "0", "c = 0"), ("1.0", "1", "")]
)
def test_the_explorer_opens_the_correction_on_show_or_says_that_it_cannot(visit, frame, on, said):
    app = visit(lesson="bias", step="mend", frame=frame)
    assert explorer_link(app)["corrected"] == on
    assert app.get("page_link")[0].proto.label.partition(", with ")[2] == said


def test_the_last_step_leads_to_the_exercises_and_their_links_open(visit):
    app = press(visit(lesson="escape", step="remedy"), "Exercises")
    assert app.title[0].value == "Exercises" and len(app.expander) == len(EXERCISES)
    links = [dict(parse_qsl(each.proto.query_string)) for each in app.get("page_link")]
    for exercise, link in zip([each for each in EXERCISES if each.page], links, strict=True):
        assert not visit(exercise.page, **link, replicates="20").error
    assert press(app, "Back").title[0].value == LESSONS["escape"].title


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
