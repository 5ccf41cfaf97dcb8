"""The lessons as a student and a lecturer use them."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks.serving import settle
from hdviz.lessons.catalog import COURSE
from hdviz.lessons.exercises import EXERCISES
from hdviz.ui.links import decode_scenario

CAMERA = "document.querySelector('.plot')._fullLayout.scene._scene.getCamera().eye"
# A last move and the release in one frame, so that the camera is still gliding.
FLICK = """(canvas) => [["mousemove", 1], ["mouseup", 0]].forEach(([type, buttons]) =>
  canvas.dispatchEvent(new MouseEvent(type, {clientX: 1100, clientY: 520, buttons, bubbles: true})))
"""


CUT_OFF_ON_A_PHONE = """(box) => {
  box.style.width = "315px";
  const parts = [...box.querySelectorAll(".katex-display, .katex-error")];
  return parts.filter((part) => part.scrollWidth > 320 || part.matches(".katex-error"))
    .map((part) => part.innerText);
}"""
OPTION, QUESTION = (
    "[data-testid=stRadio] [role=radiogroup] p",
    "[data-testid=stRadio] [data-testid=stWidgetLabel] p",
)
TYPE_SIZE = "(text) => parseFloat(getComputedStyle(text).fontSize)"
LATE_REPLIES = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (type, listener) {
  const late = (event) => {
    window.replies?.push(event.data.byteLength);
    setTimeout(listener, 250, event);
  };
  listen.call(this, type, type === "message" ? late : listener);
};"""


def link(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def button(page, name):
    return page.get_by_role("button", name=name).first


def drawn(page, name):
    page.wait_for_selector(f".st-key-chart-{name} [data-drawn]")


def test_every_step_fits_a_projector_and_its_mathematics_is_typeset_whole(visit):
    page = visit("lessons?present=1", 1280, 720)
    mathematics = page.locator(".st-key-lesson-mathematics")
    for place, (lesson, step) in enumerate(COURSE):
        if place:
            page.keyboard.press("PageDown")
        drawn(page, f"{lesson.key}-{step.key}")
        expect(mathematics).to_have_count(0)
        page.locator("button", has_text="Show the answer").first.dispatch_event("click")
        expect(page.get_by_test_id("stAlert")).to_contain_text(step.right)
        whole, plot = (page.locator(part).bounding_box() for part in (".st-key-lesson", ".plot"))
        assert whole["y"] + whole["height"] <= 720 and plot["height"] > 420, step.key
        page.locator("button", has_text="Mathematics").first.dispatch_event("click")
        expect(mathematics.locator(".katex").first).to_be_attached()
        assert mathematics.evaluate(CUT_OFF_ON_A_PHONE) == [], step.key
    page.locator("[role=dialog] [aria-label=Close]").click()
    expect(mathematics).to_have_count(0)
    sizes = [page.locator(part).first.evaluate(TYPE_SIZE) for part in (OPTION, QUESTION)]
    assert min(sizes) >= 18


def test_quick_keys_outrun_late_replies_and_a_move_resends_no_figure(visit):
    page = visit("lessons?lesson=bias&step=mend&present=1", script=LATE_REPLIES)
    page.evaluate("window.replies = []")
    page.get_by_role("slider").focus()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(130)
    expect(page.get_by_test_id("stAlert")).to_be_visible()
    settle(page)
    expect(page.locator("output")).to_have_text("Correction c = 1.0")
    assert link(page)["frame"] == "1.0"
    assert page.evaluate("Math.max(...replies)") < 30_000


def test_play_stops_where_the_question_is_settled(visit):
    page = visit("lessons?lesson=bias&step=mend&frame=0.8")
    button(page, "Play").click()
    expect(page.get_by_test_id("stAlert")).to_be_visible()
    expect(button(page, "Play")).to_be_visible()
    expect(page.locator("output")).to_have_text("Correction c = 1.0")
    button(page, "Hide the answer").click()
    expect(page.locator("output")).to_have_text("Correction c = 0.0")


def playing(visit, frame):
    page = visit(f"lessons?lesson=bias&step=drift&frame={frame}")
    button(page, "Play").click()
    expect(page.locator("output")).to_have_text("Features p = 8")
    return page


def test_hiding_the_answer_stops_play(visit):
    page = playing(visit, "1024")
    button(page, "Hide the answer").click()
    expect(button(page, "Show the answer")).to_be_visible()
    page.wait_for_timeout(900)  # longer than a frame lasts
    expect(page.locator("output")).to_have_text("Features p = 2")
    assert "frame" not in link(page) and button(page, "Play").is_visible()


def test_during_play_the_mathematics_stays_open_and_the_explorer_gets_the_frame_on_show(visit):
    page = playing(visit, "2")
    button(page, "Mathematics").click()
    mathematics = page.locator(".st-key-lesson-mathematics")
    expect(mathematics).to_be_visible()
    page.wait_for_timeout(900)
    assert mathematics.is_visible() and page.locator(".play").inner_text() == "Play"
    page.keyboard.press("Escape")
    button(page, "Play").click()
    expect(page.locator("output")).to_have_text("Features p = 128")
    page.get_by_role("link", name="Explore this").click()
    page.wait_for_url("**/normality*")
    assert link(page)["frame"] in ("128", "256", "512")


def test_a_clicker_leads_to_each_new_question_and_through_every_exercise(visit):
    page = visit("lessons?lesson=bias&present=1")
    page.get_by_role("slider").focus()
    page.keyboard.press("PageDown")
    drawn(page, "bias-drift")
    settle(page)
    page.keyboard.press("Tab")
    expect(page.get_by_role("radio", name="Almost none")).to_be_focused()
    lesson, step = COURSE[-1]
    page = visit(f"lessons?lesson={lesson.key}&step={step.key}&present=1", 1280, 720)
    for number in range(1, len(EXERCISES) + 1):
        page.keyboard.press("PageDown")
        expect(page.locator(f".st-key-exercise-{number}")).to_be_in_viewport(ratio=1)
        page.locator("[data-test-script-state=notRunning]").wait_for()


def test_the_picture_moves_while_dragged_and_the_release_is_kept_in_the_link(visit):
    page = visit("lessons?lesson=bias&step=drift")
    caption, box = page.locator(".caption"), page.get_by_role("slider").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=4)
    expect(caption).to_contain_text("100% from population 1")
    assert "frame" not in link(page)
    page.mouse.up()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Nearly all go wrong")
    assert link(page)["frame"] == "1,024"


def test_the_three_dimensional_view_draws_and_keeps_its_camera(visit):
    page = visit("lessons?step=triangle")
    start, plot = page.evaluate(CAMERA), page.locator(".plot")
    plot.hover()
    page.mouse.down()
    page.mouse.move(1000, 500, steps=3)
    plot.locator("canvas").first.evaluate(FLICK)
    settle(page)
    turned, before = page.evaluate(CAMERA), plot.screenshot()
    assert turned != pytest.approx(start, abs=0.05)
    page.get_by_role("slider").press("End")
    page.get_by_test_id("stAlert").wait_for()
    settle(page)
    assert page.evaluate(CAMERA) == pytest.approx(turned, abs=0.02)
    assert plot.screenshot() != before


def test_a_lecturer_needs_only_the_keyboard(visit):
    page = visit("lessons?lesson=spike&present=1", 1920, 1080)
    page.get_by_role("radio", name="α = ¼").focus()
    for key in ("ArrowDown", "Tab", "Tab", "End"):
        page.keyboard.press(key)
    expect(page.get_by_test_id("stAlert")).to_contain_text("Right.")
    page.keyboard.press("PageDown")
    drawn(page, "spike-error")
    expect(page.locator("output")).to_have_text("Features p = 10")
    assert link(page)["present"] == "1"
    page.get_by_role("link", name="Explore this").press("Enter")
    drawn(page, "curves")
    for _ in range(8):
        page.keyboard.press("Tab")
        assert not page.evaluate("document.activeElement.closest('[data-testid=stSidebar]')")
    page.keyboard.press("PageUp")
    drawn(page, "spike-error")


def test_leaving_while_it_plays_does_not_give_the_next_step_away(visit):
    page = visit("lessons?lesson=bias&step=means")
    button(page, "Play").click()
    expect(page.locator("output")).not_to_have_text("Draw = 1")
    button(page, "Next").click()
    drawn(page, "bias-drift")
    button(page, "Play").click()
    page.locator(".st-key-lessons").get_by_text("Five samples").click()
    drawn(page, "consistency-enough")
    page.wait_for_timeout(900)  # longer than a frame lasts
    assert "frame" not in link(page)
    expect(page.locator("output")).to_have_text("Features p = 4")


def test_the_explorer_opens_the_scenario_on_show_and_the_lessons_resume(visit):
    page = visit("lessons?lesson=classes&frame=4")
    page.get_by_role("link", name="Explore this").click()
    drawn(page, "curves")
    assert decode_scenario(link(page)["scenario"]).k == 4
    page.get_by_role("link", name="Lessons").click()
    drawn(page, "classes-bound")


def test_on_a_phone_nothing_overflows_and_next_returns_to_the_question(visit):
    page = visit("lessons?lesson=normal", 390, 844, has_touch=True, is_mobile=True)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    assert page.get_by_role("slider").bounding_box()["width"] > 240
    button(page, "Next").tap()
    drawn(page, "normal-kappa")
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport(ratio=1)
