"""Every page in Chromium, against a trivial Streamlit page with the same server settings.

Run by itself, it counts the redraws while a slider is dragged.
"""

import random
import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
from playwright.sync_api import Browser, Locator, Page

from benchmarks.serving import STREAMLIT, chromium, serve, settle
from benchmarks.timing import Comparison
from hdviz.model.presets import PRESETS
from hdviz.ui.links import encode_scenario

TRIVIAL = (*STREAMLIT, "benchmarks/trivial_app.py")
BASELINE = "a trivial page"
MOVES = 11
SWEEP_SECONDS = 3
DRAGS = [("Figure 2.1", "Correlation ρ"), ("Strong spikes", "Spike exponent")]
Action = Callable[[Page], None]
# Notes when the pointer is pressed, and each time that the page's first plot has been redrawn.
STOPWATCH = """() => {
  const plot = () => document.querySelector(".js-plotly-plot");
  const state = () => JSON.stringify([plot()?.data, plot()?.layout?.shapes]);
  const watch = (window.watch = { pressed: 0, redraws: [], last: state() });
  const look = () => {
    if (!plot()?._fullData?.length || state() === watch.last) return;
    watch.last = state();
    watch.redraws.push(performance.now() - watch.pressed);
  };
  const restart = () => Object.assign(watch, { pressed: performance.now(), redraws: [] });
  addEventListener("pointerdown", restart, true);
  new MutationObserver((all) => all.some(({ target }) => plot()?.contains(target)) && look())
    .observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def open_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 900})
    page.goto(url)
    settle(page)
    page.evaluate(STOPWATCH)
    return page


def _thumb(slider: Locator) -> tuple[float, float]:
    box = slider.locator(":has(> [data-testid=stSliderThumbValue])").last.bounding_box()
    assert box
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def grab(page: Page, slider: Locator) -> Callable[[float], None]:
    """Presses on a slider's thumb. Gives the way to move it, to a fraction of its track."""
    slider.scroll_into_view_if_needed()
    track, (x, y) = slider.bounding_box(), _thumb(slider)
    assert track
    page.mouse.move(x, y)
    page.mouse.down()
    return lambda fraction: page.mouse.move(track["x"] + fraction * track["width"], y)


def drag(page: Page, slider: Locator, fraction: float) -> None:
    grab(page, slider)(fraction)
    page.wait_for_timeout(100)
    page.mouse.up()


def seconds_a_frame(page: Page, label: str) -> float:
    """While a slider is swept once along its track, so that no value comes twice."""
    move = grab(page, page.get_by_test_id("stSlider").filter(has_text=label).first)
    move(0.97)
    settle(page)
    page.evaluate("watch.redraws = []")
    start = time.perf_counter()
    while (share := (time.perf_counter() - start) / SWEEP_SECONDS) < 1:
        move(0.97 - 0.9 * share)
    frames = page.evaluate("watch.redraws.length")
    page.mouse.up()
    settle(page)
    return SWEEP_SECONDS / frames if frames else np.inf


def print_drag_rates() -> None:
    print("| Page | Scenario | Slider | Redraws a second |\n|---|---|---|--:|")
    with chromium() as browser, serve() as server:
        for path in ("", "assumptions", "normality", "compare"):
            for preset, label in DRAGS:
                link = encode_scenario(PRESETS[preset].scenario)
                page = open_page(browser, f"{server.url}/{path}?scenario={link}")
                rate = 1 / seconds_a_frame(page, label)
                print(f"| `/{path}` | {preset} | {label} | {rate:.1f} |", flush=True)
                page.close()


def moving(label: str, positions: range) -> Action:
    """Clicks a slider at places, in percent of its track, where it has not been."""
    places = random.sample(positions, MOVES)

    def move(page: Page) -> None:
        slider = page.get_by_test_id("stSlider").filter(has_text=label).first
        slider.scroll_into_view_if_needed()
        track, thumb = slider.bounding_box(), _thumb(slider)
        assert track
        page.mouse.click(track["x"] + places.pop() / 100 * track["width"], thumb[1])

    return move


def press_chart_slider(page: Page) -> None:
    slider = page.locator(".hdviz-chart .slider input").first
    box = slider.bounding_box()
    assert box
    far_half = random.uniform(0.05, 0.3) + 0.65 * (int(slider.input_value()) < 4)
    page.mouse.click(box["x"] + far_half * box["width"], box["y"] + box["height"] / 2)


def keep_more_features(page: Page) -> None:
    page.get_by_test_id("stSidebar").get_by_test_id("stNumberInputStepUp").first.click()


def redraw_seconds(page: Page, act: Action) -> tuple[float, float]:
    """From the press of the pointer to the first redraw and to the last; NaN if none."""
    page.bring_to_front()
    act(page)
    page.wait_for_timeout(700)  # asking the page anything sooner would slow it down
    settle(page)
    redraws = page.evaluate("watch.redraws") or [np.nan]
    return redraws[0] / 1000, redraws[-1] / 1000


def actions() -> Iterator[tuple[str, str, Action]]:
    for path in ("", "normality", "phase", "compare", "plan"):
        yield path, "mean size", moving("Mean size", range(79, 99))
    for path in ("", "assumptions"):
        yield path, "correlation", moving("Correlation ρ", range(5, 75, 3))
    yield "classify", "features to keep", keep_more_features
    yield "lessons", "the slider", press_chart_slider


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
        with serve(TRIVIAL) as trivial, serve() as server:
            plain = open_page(browser, trivial.url)
            for path, name, act in actions():
                page, slide = (
                    open_page(browser, f"{server.url}/{path}"),
                    moving("Rate", range(5, 95, 3)),
                )
                # The two take turns, as the machine's speed drifts.
                times = [
                    (*redraw_seconds(page, act), redraw_seconds(plain, slide)[0])
                    for _ in range(MOVES)
                ]
                first, last, baseline = np.nanmedian(times, axis=0)
                page.close()
                job = f"`/{path.partition('?')[0]}`, {name}"
                yield Comparison(f"{job}: first redraw", BASELINE, first, baseline)
                if not path:
                    yield Comparison(f"{job}: Figure 2.1 finished", BASELINE, last, baseline)


if __name__ == "__main__":
    print_drag_rates()
