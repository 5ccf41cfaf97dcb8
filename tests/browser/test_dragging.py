"""Theory follows a slider while it is held."""

from playwright.sync_api import expect

from benchmarks.pages import grab
from benchmarks.serving import settle
from hdviz.model.presets import PRESETS
from hdviz.ui.links import encode_scenario
from tests.browser.actions import PLOT, plotted, scenario_in, slider

SPIKES = f"?scenario={encode_scenario(PRESETS['Strong spikes'].scenario)}&p=2,64&replicates=200"
HAS_MARKERS = f"{PLOT}.data.some(trace => trace.error_y)"
# Notes each drawing: where its first line ends, and whether it has markers.
RECORD = f"""() => {{
  window.drawings = [];
  {PLOT}.on("plotly_afterplot", () => drawings.push([{PLOT}.data[0].y.at(-1), {HAS_MARKERS}]));
}}"""


def test_lines_follow_a_drag_and_markers_its_rest_and_one_back_undoes_it(visit):
    page = visit(SPIKES)
    address, before = page.url, plotted(page)
    page.evaluate(RECORD)
    move = grab(page, slider(page, "Signal exponent"))
    for fraction in (0.1, 0.95):
        page.evaluate("drawings = []")
        move(fraction)
        page.wait_for_function("drawings.at(-1)?.[1]")
        (first_line, first_marked), *_, (last_line, _) = page.evaluate("drawings")
        assert first_line == last_line != before[0][-1] and not first_marked
        settle(page)
    expect(page.locator(".st-key-lead")).to_contain_text("falls to zero")
    assert page.url == address
    move(0.5)
    page.mouse.up()
    page.wait_for_url(lambda url: url != address)
    settle(page)
    shown = slider(page, "Signal exponent").get_by_role("slider").input_value()
    assert scenario_in(page.url).populations[1].mean.support == float(shown)
    page.go_back()
    settle(page)
    assert (page.url, plotted(page)) == (address, before)


def test_a_thumb_that_is_brought_back_changes_nothing(visit):
    page = visit(SPIKES)
    address, before, size = page.url, plotted(page), slider(page, "Sample size")
    thumb, track = size.get_by_test_id("stSliderThumbValue").bounding_box(), size.bounding_box()
    move = grab(page, size)
    move(0.9)
    page.wait_for_function(f"{PLOT}.data[0].y.at(-1) !== {before[0][-1]}")
    move((thumb["x"] + thumb["width"] / 2 - track["x"]) / track["width"])
    page.mouse.up()
    settle(page)
    assert (page.url, plotted(page)) == (address, before)


def test_a_finger_drags_and_the_keys_step(visit):
    page = visit(SPIKES, has_touch=True)
    size, before = slider(page, "Sample size"), plotted(page)[0][-1]
    track = size.bounding_box()
    screen, y = page.context.new_cdp_session(page), track["y"] + track["height"] - 19
    for kind, fraction in (("touchStart", 0.5), ("touchMove", 0.7), ("touchMove", 1)):
        finger = {"x": track["x"] + fraction * track["width"], "y": y}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    expect(page.locator(".st-key-formulas")).to_contain_text("=50")
    assert plotted(page)[0][-1] < before
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_url(lambda url: scenario_in(url).populations[1].n == 50)
    page.get_by_role("slider", name="Sample size n").press("ArrowLeft")
    page.wait_for_url(lambda url: scenario_in(url).populations[1].n == 49)
