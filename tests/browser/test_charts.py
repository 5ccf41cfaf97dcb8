"""What every chart does: downloads, its slider, presenter mode and small screens."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import hdviz
from benchmarks.pages import drag
from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.shell import PAGES
from tests.browser.actions import PLOT, download, plotted, slider


def test_downloads(visit):
    page = visit("?p=2,16")
    table = pd.read_csv(io.BytesIO(download(page, page.get_by_role("button", name="Table as CSV"))))
    assert table.error.tolist() == hdviz.simulate_errors(FIGURE_2_1, [2, 4, 8, 16]).error.tolist()
    assert b"Number of features" in download(page, page.get_by_role("button", name="SVG"))
    assert download(page, page.get_by_role("button", name="PNG")).startswith(b"\x89PNG")


def test_the_slider_over_p_moves_the_picture_while_it_is_dragged(visit):
    page = visit("normality")
    before, box = plotted(page), page.locator(".hdviz-chart input").first.bounding_box()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 2, box["y"] + box["height"] / 2, steps=5)
    expect(page.locator("output").first).to_have_text("p = 2")
    assert plotted(page) != before
    page.mouse.up()
    page.wait_for_url("**at=2*")


def test_a_change_of_controls_abandons_long_work(visit):
    page = visit("?p=32768,65536")
    page.get_by_role("button", name="Simulate").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    drag(page, slider(page, "Mean size"), 0.9)
    expect(page.get_by_role("button", name="Simulate")).to_be_visible(timeout=15_000)
    assert not page.evaluate(f"{PLOT}.data.some(trace => trace.error_y)")


def test_presenter_mode_enlarges_the_chart_and_hides_the_rest(visit):
    page = visit()
    size = page.evaluate(f"{PLOT}._fullLayout.font.size")
    page.get_by_text("Present", exact=True).click()
    page.wait_for_url("**present=1*")
    page = visit(page.url)
    assert page.evaluate(f"{PLOT}._fullLayout.font.size") > 1.4 * size
    expect(page.get_by_role("button", name="Table as CSV")).to_be_hidden()
    expect(page.get_by_role("link", name="Assumptions")).to_be_hidden()


@pytest.mark.parametrize("name", PAGES)
def test_the_main_chart_fits_a_laptop_and_nothing_overflows_a_phone(visit, name):
    page = visit("" if name == "curves" else name)
    if name != "lessons":
        box = page.locator(".js-plotly-plot").first.bounding_box()
        assert box["y"] + box["height"] <= 768
    page.set_viewport_size({"width": 390, "height": 844})
    main = "document.querySelector('[data-testid=stMain]')"
    page.wait_for_function(f"{main}.scrollWidth <= {main}.clientWidth + 1")
