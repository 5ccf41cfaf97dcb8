"""What a visitor does on a page."""

from urllib.parse import parse_qs, urlsplit

from hdviz.ui.links import decode_scenario

PLOT = "document.querySelector('.js-plotly-plot')"


def plotted(page):
    return page.evaluate(f"{PLOT}.data.map(trace => trace.y)")


def scenario_in(url):
    return decode_scenario(parse_qs(urlsplit(url).query)["scenario"][0])


def slider(page, label):
    return page.get_by_test_id("stSlider").filter(has_text=label)


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()
