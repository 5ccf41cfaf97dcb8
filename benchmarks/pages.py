"""Every page in Chromium, against a trivial Streamlit page with the same server settings."""

import random
import statistics
import time
from collections.abc import Iterator

from playwright.sync_api import Browser, Locator, Page

from benchmarks.serving import STREAMLIT, chromium, serve, settle
from benchmarks.timing import Comparison

TRIVIAL = (*STREAMLIT, "benchmarks/trivial_app.py")
BASELINE = "a trivial page"
MOVES = 11
# The slider that each page is timed with.
SLIDERS = {
    "": "Mean size",
    "assumptions": "Mean size",
    "normality": "Mean size",
    "phase": "Mean size",
    "compare": "Mean size",
    "plan": "Mean size",
}
# Notes when the pointer is released, and each time that the page's first plot has been redrawn.
STOPWATCH = """() => {
  const plot = () => document.querySelector(".js-plotly-plot");
  const state = () => JSON.stringify([plot()?.data, plot()?.layout?.shapes]);
  const watch = (window.watch = { released: 0, redraws: [], last: state() });
  const look = () => {
    if (!plot()?._fullData?.length || state() === watch.last) return;
    watch.last = state();
    watch.redraws.push(performance.now() - watch.released);
  };
  const restart = () => Object.assign(watch, { released: performance.now(), redraws: [] });
  addEventListener("pointerup", restart, true);
  new MutationObserver((all) => all.some(({ target }) => plot()?.contains(target)) && look())
    .observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.goto(url)
    settle(page)
    page.evaluate(STOPWATCH)
    return page


def drag(page: Page, slider: Locator, fraction: float) -> None:
    slider.scroll_into_view_if_needed()
    track = slider.bounding_box()
    thumb = slider.get_by_test_id("stSliderThumbValue").first.bounding_box()
    assert track and thumb
    y = thumb["y"] + thumb["height"] + 6
    page.mouse.move(thumb["x"] + thumb["width"] / 2, y)
    page.mouse.down()
    page.mouse.move(track["x"] + fraction * track["width"], y, steps=3)
    page.wait_for_timeout(100)
    page.mouse.up()


def redraw_seconds(browser: Browser, url: str, label: str) -> tuple[float, float]:
    """Medians, from release to the first redraw and to the last, over values not seen before."""
    page = open_page(browser, url)
    slider = page.get_by_test_id("stSlider").filter(has_text=label).first
    first, last = [], []
    for position in random.sample(
        range(78, 98, 1) if label == "Mean size" else range(5, 75, 3), MOVES
    ):
        drag(page, slider, position / 100)
        settle(page)
        if redraws := page.evaluate("watch.redraws"):
            first.append(redraws[0] / 1000)
            last.append(redraws[-1] / 1000)
    page.close()
    return statistics.median(first), statistics.median(last)


def start_seconds(browser: Browser, command: tuple[str, ...]) -> float:
    page, start = browser.new_page(), time.perf_counter()
    with serve(command) as server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_selector(".js-plotly-plot .scatterlayer .trace", state="attached")
        seconds = time.perf_counter() - start
    page.close()
    return seconds


def comparisons() -> Iterator[Comparison]:
    with chromium() as browser:
        pairs = [
            [start_seconds(browser, c) for c in ((*STREAMLIT, "app.py"), TRIVIAL)] for _ in range(5)
        ]
        yield Comparison(
            "Server start to first chart",
            BASELINE,
            *map(statistics.median, zip(*pairs, strict=True)),
        )
        with serve(TRIVIAL) as server:
            baseline = redraw_seconds(browser, server.url, "Rate")[0]
        with serve() as server:
            for path, label in [*SLIDERS.items(), ("", "Correlation ρ")]:
                first, last = redraw_seconds(browser, f"{server.url}/{path}", label)
                yield Comparison(f"`/{path}`: “{label}” to first redraw", BASELINE, first, baseline)
                if not path:
                    yield Comparison(
                        f"`/`: “{label}” to finished Figure 2.1", BASELINE, last, baseline
                    )
