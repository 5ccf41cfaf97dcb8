"""What a visitor does on a page."""

from urllib.parse import parse_qs, urlsplit

from hdviz.model.presets import FIGURE_2_1
from hdviz.ui.links import decode_scenario

PLOT = "document.querySelector('.js-plotly-plot')"


def plotted(page):
    return page.evaluate(f"{PLOT}.data.map(trace => trace.y)")


def scenario_in(url):
    """Midway through a change of page, the address holds none."""
    texts = parse_qs(urlsplit(url).query).get("scenario")
    return decode_scenario(texts[0]) if texts else FIGURE_2_1


def slider(page, label):
    return page.get_by_test_id("stSlider").filter(has_text=label)


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_bytes()
