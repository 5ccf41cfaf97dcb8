"""The explorer as a visitor uses it."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from benchmarks.pages import drag
from benchmarks.serving import settle
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.ui.explore.rule_choice import CONTESTS
from hdviz.ui.links import encode_scenario
from tests.browser.actions import PLOT, download, plotted, scenario_in, slider

HALF = PRESETS["Spike at one half"]


def test_a_slider_redraws_in_place_and_the_link_gives_the_same_numbers(visit):
    page = visit()
    before = plotted(page)
    page.evaluate(f"{PLOT}.marked = true")
    page.mouse.move(600, 300)
    page.mouse.down()
    page.mouse.move(900, 500, steps=4)
    page.mouse.up()
    zoom = page.evaluate(f"[{PLOT}.layout.xaxis.range, {PLOT}.layout.yaxis.range]")
    drag(page, slider(page, "Mean size"), 0.55)
    settle(page)
    assert plotted(page) != before
    assert page.evaluate(f"{PLOT}.marked")
    assert page.evaluate(f"[{PLOT}.layout.xaxis.range, {PLOT}.layout.yaxis.range]") == zoom
    page.get_by_role("button", name="Reset zoom").click()
    page.wait_for_function(f"{PLOT}.layout?.xaxis.range[0] < 0.3")
    assert plotted(visit(page.url)) == plotted(page)


def test_a_typed_value_survives_a_click_that_follows_at_once(visit):
    page = visit("?p=2,16")
    page.get_by_text("Type exact values").click()
    page.get_by_role("spinbutton", name="Sample size n").fill("37")
    page.get_by_role("button", name="Add", exact=True).click()
    page.wait_for_url(lambda url: scenario_in(url).k == 3)
    assert [each.n for each in scenario_in(page.url).populations] == [5, 37, 37]
    settle(page)
    page.get_by_role("spinbutton", name="Sample size n").fill("21")
    page.get_by_role("link", name="Plan").click()  # which has no such box
    page.wait_for_url(lambda url: "plan?" in url and scenario_in(url).populations[-1].n == 21)


def test_a_cold_link_to_a_sub_page_and_the_scenario_follows(visit):
    page = visit(f"assumptions?scenario={encode_scenario(HALF)}")
    expect(page.locator(".st-key-lead")).to_contain_text("(A-i) and (A-iv) fail")
    page.get_by_role("link", name="Error curves").click()
    expect(page.locator(".st-key-lead")).to_contain_text("levels off")
    settle(page)
    assert parse_qs(urlsplit(page.url).query)["scenario"] == [encode_scenario(HALF)]
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Assumptions").click(modifiers=["Control"])
    expect(opened.value.locator(".st-key-lead")).to_contain_text("(A-iv) fail", timeout=30_000)
    opened.value.close()
    page.go_back()
    expect(page.get_by_role("heading", name="Which theorems apply?")).to_be_visible()
    settle(page)
    page.get_by_text("n grows with p").click()
    expect(page.get_by_role("combobox", name="Scenario")).to_have_value(re.compile("edited"))
    page.go_back()
    expect(page.get_by_role("combobox", name="Scenario")).to_have_value("Spike at one half")


def test_a_file_is_saved_and_loaded_and_a_damaged_one_changes_nothing(visit):
    page = visit("?p=2,16&log=1")
    page.get_by_text("Save, load and share").click()
    page.get_by_role("textbox", name="Name").wait_for()
    page.get_by_role("spinbutton", name="Seed").fill("7")  # and no Enter
    spec = json.loads(download(page, page.get_by_role("button", name="Save as JSON")))
    settings = {"p": "2,16", "replicates": "2000", "seed": "7", "log": "1"}
    assert spec == FIGURE_2_1.to_dict() | {"settings": settings}
    settle(page)
    numbers, page = plotted(page), visit("?p=4,8&replicates=50")
    page.get_by_text("Save, load and share").click()

    def load():
        file = {
            "name": "s.json",
            "mimeType": "application/json",
            "buffer": json.dumps(spec).encode(),
        }
        page.locator("input[type=file]").set_input_files(file)

    load()
    page.wait_for_url(re.compile("seed=7"))
    settle(page)
    assert plotted(page) == numbers
    del spec["settings"]  # as in older files
    spec["name"], spec["populations"][1]["mean"] = "<b>x</b> ![a](b)", {"kind": "zero"}
    load()
    expect(page.locator(".st-key-lead")).to_contain_text("equal means")
    expect(page.get_by_role("textbox", name="Name")).to_have_value(spec["name"])
    spec["populations"][0]["covariance"]["kind"] = "![a](b) www.x.org :smile:"
    load()
    alert = page.get_by_test_id("stAlert")
    expect(alert).to_contain_text("covariance.kind is '![a](b)")
    expect(alert.locator("a, img")).to_have_count(0)
    assert ":smile:" in alert.inner_text().replace("\u2060", "")
    expect(page.locator(".st-key-lead")).to_contain_text("equal means")


def test_a_cell_opens_its_curves_and_one_back_restores_the_model(visit):
    page = visit("phase")
    page.locator(".hdviz-chart [type=range]").fill("4")
    page.wait_for_function(f"{PLOT}.data[0].colorbar?.title.text.endsWith('10⁶')")
    settle(page)
    before = page.url
    box = page.locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 0.85 * box["height"], steps=3)
    expect(page.locator(".hovertext")).to_contain_text(re.compile(r"Across 0\.[89]"))
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".st-key-lead")).to_contain_text("stays high")
    settle(page)
    assert page.evaluate(f"{PLOT}.data.some(trace => trace.x?.includes(1e6))")
    page.go_back()
    expect(page.get_by_role("heading", name="Where does the rule work?")).to_be_visible()
    expect(page.get_by_role("combobox", name="Scenario")).to_have_value("Figure 2.1")
    assert page.url == before
    page.go_forward()
    page.reload()
    expect(page.locator(".st-key-lead")).to_contain_text("stays high", timeout=30_000)


def test_a_damaged_link_says_what_is_shown_and_one_back_leaves_it(visit, server):
    page = visit(f"assumptions?scenario={encode_scenario(HALF)}")
    page.goto(f"{server}/assumptions?scenario=eNqrVkrLL")
    expect(page.get_by_test_id("stAlert")).to_contain_text("the default, Figure 2.1, is shown")
    settle(page)
    page.go_back()
    expect(page.locator(".st-key-lead")).to_contain_text("(A-i) and (A-iv) fail")


def test_a_case_is_loaded_whole_while_the_last_one_is_still_simulated(visit):
    page = visit("compare")
    for name in list(CONTESTS)[3:]:
        page.locator(".st-key-contest input").click()
        page.get_by_role("option", name=name).click()
        expect(page.get_by_role("combobox", name="Scenario")).to_have_value(name)
        page.wait_for_timeout(300)
        assert scenario_in(page.url) == PRESETS[name].scenario
