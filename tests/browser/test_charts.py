"""What every chart does: downloads, its slider, presenter mode and small screens."""

import io
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import TimeoutError, expect

import hdviz
from benchmarks.pages import drag
from benchmarks.serving import settle
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.shell import PAGES
from tests.browser.actions import PLOT, download, plotted, slider
from tests.ui.pages import SMALL, link

COLLIDING_TICKS = """(plot) => [".xtick text", ".ytick text"].flatMap((axis) => {
  const ticks = [...plot.querySelectorAll(axis)];
  const boxes = ticks.map((tick) => tick.getBoundingClientRect());
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.2 * a.height;
  return ticks.filter((_, i) => i && overlap(boxes[i - 1], boxes[i])).map((t) => t.textContent);
})"""
WITH_A_SCENARIO = PAGES.keys() - {"classify", "lessons"}
CONTROLS = "input[role=combobox], [data-testid=stSliderThumbValue]"
VALUES = "(controls) => controls.map((each) => each.value ?? each.innerText)"
FITS_ACROSS = """() => {
  const main = document.querySelector("[data-testid=stMain]");
  return main.scrollWidth <= main.clientWidth + 1;
}"""


def test_downloads_show_what_is_on_screen_at_the_chosen_size(visit):
    page = visit("?p=2,16")
    page.get_by_role("button", name="Table").click()
    table = pd.read_csv(io.BytesIO(download(page, page.get_by_role("button", name="Table as CSV"))))
    assert table.error.tolist() == hdviz.simulate_errors(FIGURE_2_1, [2, 4, 8, 16]).error.tolist()
    page.keyboard.press("Escape")
    whole = download(page, page.get_by_role("button", name="SVG"))
    assert b"Number of features" in whole and b">16</text>" in whole
    page.evaluate(f"Plotly.relayout({PLOT}, {{'xaxis.range': [0.2, 0.7]}}) && 0")
    page.get_by_role("button", name="Size", exact=True).click()
    page.get_by_label("Width in pixels").first.fill("400")
    zoomed = download(page, page.get_by_role("button", name="SVG"))
    assert b">4</text>" in zoomed and b">16</text>" not in zoomed and b'width="400"' in zoomed
    picture = Image.open(io.BytesIO(download(page, page.get_by_role("button", name="PNG"))))
    assert picture.size == (800, 1080) and picture.getpixel((0, 0)) == (255, 255, 255, 255)


def test_a_figure_cannot_be_asked_for_before_it_is_drawn(context, server):
    page, held = context.new_page(), []
    page.route("**/plotly-*.js", lambda route: held.append(route))
    page.goto(f"{server}/?p=2,4")
    expect(page.get_by_role("button", name="SVG").first).to_be_disabled(timeout=30_000)
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect(page.get_by_role("button", name="SVG").first).to_be_enabled(timeout=30_000)
    page.close()


def test_the_slider_over_p_moves_the_picture_while_it_is_dragged(visit):
    page = visit("normality?p=2,16")
    before, box = plotted(page), page.locator(".hdviz-chart .slider input").first.bounding_box()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 2, box["y"] + box["height"] / 2, steps=5)
    expect(page.locator("output").first).to_have_text("p = 2")
    assert plotted(page) != before
    page.mouse.up()
    page.wait_for_url("**at=2*")
    assert download(page, page.get_by_role("button", name="SVG").first).count(b"at p = 2<") == 1


def test_a_zoom_goes_when_the_axis_changes(visit):
    page = visit("?p=2,16")
    page.evaluate(f"Plotly.relayout({PLOT}, {{'yaxis.range': [0.3, 0.31]}}) && 0")
    expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
    page.get_by_role("button", name="Against p").click()
    page.get_by_role("combobox", name="Plot against").click()
    page.get_by_role("option", name="p/n").click()
    page.wait_for_function(f"{PLOT}.layout.xaxis.title.text.includes('p/n')")
    assert page.evaluate(f"{PLOT}._fullLayout.yaxis.range[0]") < 0
    expect(page.get_by_role("button", name="Reset zoom")).to_be_hidden()


def test_long_work_stops_at_a_press_or_a_change_of_controls(visit):
    page = visit("?" + urlencode(link(PRESETS["Skewed noise"].scenario) | {"p": "65536,131072"}))
    page.get_by_role("button", name="Simulate").click()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    settle(page)
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    drag(page, slider(page, "Mean size"), 0.9)
    expect(page.get_by_role("button", name="Simulate")).to_be_visible(timeout=15_000)
    assert not page.evaluate(f"{PLOT}.data.some(trace => trace.error_y)")


def test_presenter_mode_enlarges_the_chart_and_hides_the_rest(visit):
    page = visit("?p=2,16")
    size = page.evaluate(f"{PLOT}._fullLayout.font.size")
    page.get_by_text("Present", exact=True).click()
    page.wait_for_url("**present=1*")
    page.wait_for_function(f"{PLOT}._fullLayout.font.size > {1.4 * size}")
    expect(page.get_by_role("button", name="Table")).to_be_hidden()
    expect(page.get_by_role("link", name="Assumptions")).to_be_hidden()


class Seen(NamedTuple):
    chart_bottom: float
    controls: list[str]
    fits_a_phone: bool


@pytest.fixture(scope="module")
def tour(context, server):
    """What a visitor with three populations sees on a laptop, going through the menu."""
    page, seen, faults = context.new_page(), {}, []
    page.on("pageerror", lambda error: faults.append(error))
    own = server, "data:", "blob:"
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    model = PRESETS["Three populations"].scenario
    page.goto(f"{server}/lessons?" + urlencode(link(model) | SMALL | {"rule": "corrected"}))
    for name, title in PAGES.items():
        page.set_viewport_size({"width": 1366, "height": 768})
        page.locator("a[data-testid^=stTopNav]", has_text=title).click()
        expect(page).to_have_title(f"{title} · hdviz")
        settle(page)
        box = page.locator(".js-plotly-plot").first.bounding_box()
        if name in WITH_A_SCENARIO:  # each kind of control loads its own script
            slider(page, "Scale").get_by_test_id("stSliderThumbValue").wait_for()
            page.get_by_role("combobox", name="Covariance").wait_for()
        controls = page.get_by_test_id("stSidebar").locator(CONTROLS).evaluate_all(VALUES)
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.set_viewport_size({"width": 390, "height": 844})
        fits = False
        with suppress(TimeoutError):
            fits = bool(page.wait_for_function(FITS_ACROSS))
        seen[name] = Seen(box["y"] + box["height"], controls, fits)
    page.close()
    assert not faults
    return seen


def test_every_main_chart_fits_a_laptop_and_nothing_overflows_a_phone(tour):
    assert [name for name, seen in tour.items() if seen.chart_bottom > 768] == []
    assert [name for name, seen in tour.items() if not seen.fits_a_phone] == []


def test_the_controls_show_the_scenario_after_every_page_switch(tour):
    for name in WITH_A_SCENARIO:
        assert {"Three populations", "Fading correlation", "1.20"} <= set(tour[name].controls), name


@pytest.mark.parametrize("name", [name for name in PAGES if name != "lessons"])
def test_the_main_chart_fits_a_projector_with_ticks_that_do_not_collide(visit, name):
    page = visit(
        f"{'' if name == 'curves' else name}?present=1&replicates=100&rule=corrected", 1280, 720
    )
    plot = page.locator(".js-plotly-plot").first
    box = plot.bounding_box()
    assert box["y"] + box["height"] <= 720
    assert plot.evaluate(COLLIDING_TICKS) == []
    if name == "curves":
        assert page.evaluate(f"{PLOT}._fullLayout._size.h") > 720 / 2
    if name == "classify":
        table = page.locator("table").first.bounding_box()
        assert table["y"] + table["height"] <= 720
