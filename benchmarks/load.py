"""A class at once: `python -m benchmarks.load [--visitors 30] [--seconds 300] [--pages ...]`.

It starts its own server on loopback and speaks Streamlit's protocol as browsers do. Each visitor
moves a slider to a new value every five seconds. One more runs a simulation of several minutes and
leaves midway, and another uploads a 200 × 50,000 table.

With `--dragging N`, N further visitors drag a slider without a pause, in place of those two.
"""

import argparse
import asyncio
import io
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice
from urllib.parse import urlencode

import numpy as np
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.serving import serve
from hdviz.model.presets import PRESETS
from hdviz.ui.links import encode_scenario

PAUSE = 5
PATIENCE = 60
DRAG_SECONDS = 3
DRAWING_SECONDS = 0.05  # that a browser takes over a frame, before it reports the next move
PAGES = ["curves", "assumptions", "normality", "phase", "compare", "plan", "classify", "lessons"]
DRAGGED_PAGES = ["curves", "assumptions", "normality", "compare"]


@dataclass
class Visitor:
    url: str
    page: str
    query: str = ""
    page_hash: str = ""
    widgets: dict[str, list] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)

    async def __aenter__(self) -> "Visitor":
        address = self.url.replace("http", "ws") + "/_stcore/stream"
        self.socket: ClientConnection = await connect(address, origin=self.url, max_size=None)
        self.started, self.drawn, self.finished = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.followed = asyncio.Event()
        self.listener = asyncio.create_task(self.listen())
        await self.rerun()
        await asyncio.wait([asyncio.create_task(self.finished.wait())], timeout=6 * PAUSE)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.socket.close()
        self.listener.cancel()

    async def listen(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.session = message.new_session.initialize.session_id
                self.started.set()
            elif kind == "navigation":
                self.page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "script_finished" and self.started.is_set():
                self.drawn.set()  # some settings are answered by a message and no chart
                self.finished.set()
            elif kind == "delta" and (name := message.delta.new_element.WhichOneof("type")):
                self.see(name, getattr(message.delta.new_element, name))

    def see(self, name: str, element) -> None:
        if name == "html" and "data-figure=" in element.body[:200] and self.started.is_set():
            self.drawn.set()
        elif name == "html" and "data-followed" in element.body[:200]:
            self.followed.set()
        elif name == "bidi_component" and element.component_name == "drag":
            self.reporter = f"$$STREAMLIT_INTERNAL_KEY_{element.id}__events"
        elif name == "exception" or (name == "alert" and element.format == element.ERROR):
            self.errors.append(f"{self.page}: {element}")
        elif getattr(element, "id", None) and hasattr(element, "label"):
            self.widgets[element.label] = [name, element]

    async def rerun(self, *states: WidgetState) -> float:
        """Seconds until the first chart of the new run arrives."""
        message = BackMsg()
        message.rerun_script.page_name = self.page if self.page != "curves" else ""
        message.rerun_script.page_script_hash = self.page_hash
        message.rerun_script.query_string = self.query
        message.rerun_script.widget_states.widgets.extend(states)
        for event in (self.started, self.drawn, self.followed, self.finished):
            event.clear()
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        await asyncio.wait_for(self.drawn.wait(), PATIENCE)
        return time.perf_counter() - start

    async def change_something(self) -> float:
        def of(kind: str) -> list:
            return [element for name, element in self.widgets.values() if name == kind]

        if sliders := [s for s in of("slider") if not s.options and len(s.default) == 1]:
            slider = random.choice(sliders)
            state = WidgetState(id=slider.id)
            steps = random.randint(0, round((slider.max - slider.min) / slider.step))
            state.double_array_value.data.append(round(slider.min + steps * slider.step, 6))
        else:
            choice = random.choice(of("selectbox") or of("radio"))
            state = WidgetState(id=choice.id, string_value=random.choice(choice.options))
        return await self.rerun(state)

    async def upload(self, table: bytes) -> None:
        def put() -> None:
            with requests.Session() as http:
                http.trust_env = False
                token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
                files, headers = {"file": ("wide.csv", table)}, {"X-Xsrftoken": token}
                address = f"{self.url}/_stcore/upload_file/{self.session}/wide"
                http.put(address, files=files, headers=headers).raise_for_status()

        await asyncio.to_thread(put)
        uploader = next(e for name, e in self.widgets.values() if name == "file_uploader")
        state = WidgetState(id=uploader.id)
        state.file_uploader_state_value.uploaded_file_info.add(file_id="wide", name="wide.csv")
        await self.rerun(state)
        await asyncio.wait_for(self.finished.wait(), 4 * PATIENCE)

    async def drag(self) -> list[float]:
        """Seconds between the frames of one drag, each at a value that nobody has had."""
        slider = self.widgets[random.choice(["Mean size", "Correlation ρ"])][1]
        name, frames = slider.id.split("-", 2)[2].replace(".", "-"), [time.perf_counter()]

        async def report(phase: str) -> None:
            move = {"phase": phase, "slider": name, "thumbs": [random.uniform(0.2, 0.8)]}
            event = json.dumps([{"event": "move", "value": move}])
            await self.rerun(WidgetState(id=self.reporter, json_trigger_value=event))

        while frames[-1] < frames[0] + DRAG_SECONDS:
            await report("moving")
            await asyncio.wait_for(self.followed.wait(), PATIENCE)
            await asyncio.sleep(DRAWING_SECONDS)
            frames.append(time.perf_counter())
        await report("released")
        return np.diff(frames).tolist()


async def dragger(url: str, page: str, seconds: float) -> tuple[list[float], list[str]]:
    await asyncio.sleep(random.uniform(0, PAUSE))
    frames = []
    async with Visitor(url, page) as visitor:
        while sum(frames) < seconds:
            frames += await visitor.drag()
    return frames, visitor.errors


async def student(url: str, page: str, seconds: float) -> tuple[list[tuple], list[str]]:
    """For each change, the wait for the first redraw and whether the page was done by the next."""
    await asyncio.sleep(random.uniform(0, 3 * PAUSE))
    changes = []
    async with Visitor(url, page) as visitor:
        for _ in range(int(seconds / PAUSE)):
            wait = await visitor.change_something()
            await asyncio.sleep(max(0, PAUSE - wait))
            changes.append((wait, visitor.finished.is_set()))
    return changes, visitor.errors


async def huge_simulation(url: str, seconds: float) -> list[str]:
    skewed = encode_scenario(PRESETS["Skewed noise"].scenario)
    link = urlencode({"scenario": skewed, "p": "2,131072", "replicates": 4000})
    async with Visitor(url, "curves", link) as visitor:
        await visitor.rerun(WidgetState(id=visitor.widgets["Simulate"][1].id, trigger_value=True))
        await asyncio.sleep(seconds / 2)
    return visitor.errors


def wide_table() -> bytes:
    rng, text = np.random.default_rng(), io.StringIO()
    text.write("class," + ",".join(f"g{j}" for j in range(50_000)) + "\n")
    for row in range(200):
        text.write("AB"[row % 2] + ",")
        np.savetxt(text, rng.normal(8 + row % 2 / 20, 1, (1, 50_000)), "%.3f", ",")
    return text.getvalue().encode()


async def huge_upload(url: str, table: bytes, seconds: float) -> list[str]:
    await asyncio.sleep(seconds / 2)
    async with Visitor(url, "classify") as visitor:
        await visitor.upload(table)
    return visitor.errors


def print_changes(pages: list[str], results: list[list[tuple]]) -> None:
    print("| Page | Changes | Median | 95th percentile | Within 1 s | Finished in 5 s |")
    print("|---|--:|--:|--:|--:|--:|")
    for page, own in by_page(pages, results):
        waits, finished = own.T
        median, slow = np.quantile(waits, [0.5, 0.95]) * 1000
        shares = f"{np.mean(waits < 1):.1%} | {finished.mean():.0%}"
        print(f"| {page} | {len(waits)} | {median:.0f} ms | {slow:.0f} ms | {shares} |")


def print_drags(pages: list[str], results: list[list[float]]) -> None:
    print("\n| Page | Frames | A second, each | Median gap | 95th percentile | Longest |")
    print("|---|--:|--:|--:|--:|--:|")
    for page, gaps in by_page(pages, results):
        times = " | ".join(f"{gap * 1000:.0f} ms" for gap in np.quantile(gaps, [0.5, 0.95, 1]))
        print(f"| {page} | {len(gaps)} | {1 / gaps.mean():.1f} | {times} |")


def by_page(pages: list[str], results: list[list]) -> Iterator[tuple[str, np.ndarray]]:
    for page in dict.fromkeys([*pages, "all"]):
        own = [each for each, name in zip(results, pages, strict=True) if page in (name, "all")]
        yield page, np.concatenate(own)


async def main(visitors: int, dragging: int, seconds: float, pages: list[str]) -> None:
    changing = list(islice(cycle(pages), visitors))
    dragged = list(islice(cycle([page for page in pages if page in DRAGGED_PAGES]), dragging))
    table, memory = b"" if dragging else wide_table(), []
    with serve() as server:
        url, process = server.url, psutil.Process(server.process.pid)
        async with Visitor(url, "curves"):
            pass  # the server has loaded
        heavy = (
            [] if dragging else [huge_simulation(url, seconds), huge_upload(url, table, seconds)]
        )
        work = asyncio.gather(
            asyncio.gather(*heavy),
            asyncio.gather(*(student(url, page, seconds) for page in changing)),
            asyncio.gather(*(dragger(url, page, seconds) for page in dragged)),
        )
        while not (await asyncio.wait([work], timeout=1))[0]:
            memory.append(process.memory_info().rss / 2**20)
        others, changes, drags = work.result()
        await asyncio.sleep(2)
        idle = await asyncio.to_thread(process.cpu_percent, 2)
    if changes:
        print_changes(changing, [waits for waits, _ in changes])
    if drags:
        print_drags(dragged, [gaps for gaps, _ in drags])
    errors = [error for own in (*others, *(own for _, own in changes + drags)) for error in own]
    print(f"\nErrors: {len(errors)}", *errors[:3], sep="\n")
    fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5))
    print(f"Peak memory in each fifth of the run: {fifths} MB")
    print(f"Processor use once everyone has left: {idle:.0f}%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--dragging", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=PAGES)
    asyncio.run(main(**vars(parser.parse_args())))
