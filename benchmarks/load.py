"""A class at once: `python -m benchmarks.load [--visitors 30] [--seconds 300] [--pages ...]`.

It starts its own server on loopback and speaks Streamlit's protocol as browsers do. Each visitor
moves a slider to a new value every five seconds. One more runs a simulation of several minutes and
leaves midway, and another uploads a 200 × 50,000 table.
"""

import argparse
import asyncio
import io
import random
import time
from dataclasses import dataclass, field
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
PAGES = ["curves", "assumptions", "normality", "phase", "compare", "plan", "classify", "lessons"]


@dataclass
class Visitor:
    url: str
    page: str
    query: str = ""
    widgets: dict[str, list] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)

    async def __aenter__(self) -> "Visitor":
        address = self.url.replace("http", "ws") + "/_stcore/stream"
        self.socket: ClientConnection = await connect(address, origin=self.url, max_size=None)
        self.started, self.drawn, self.finished = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.listener = asyncio.create_task(self.listen())
        await self.rerun()
        await asyncio.wait([asyncio.create_task(self.finished.wait())], timeout=6 * PAUSE)
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.listener.cancel()
        await self.socket.close()

    async def listen(self) -> None:
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.session = message.new_session.initialize.session_id
                self.started.set()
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
        elif name == "exception" or (name == "alert" and element.format == element.ERROR):
            self.errors.append(f"{self.page}: {element}")
        elif getattr(element, "id", None) and hasattr(element, "label"):
            self.widgets[element.label] = [name, element]

    async def rerun(self, *states: WidgetState) -> float:
        """Seconds until the first chart of the new run arrives."""
        message = BackMsg()
        message.rerun_script.page_name = self.page if self.page != "curves" else ""
        message.rerun_script.query_string = self.query
        message.rerun_script.widget_states.widgets.extend(states)
        for event in (self.started, self.drawn, self.finished):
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


async def huge_simulation(url: str, seconds: float) -> None:
    skewed = encode_scenario(PRESETS["Skewed noise"].scenario)
    link = urlencode({"scenario": skewed, "p": "2,131072", "replicates": 4000})
    async with Visitor(url, "curves", link) as visitor:
        await visitor.rerun(WidgetState(id=visitor.widgets["Simulate"][1].id, trigger_value=True))
        await asyncio.sleep(seconds / 2)


def wide_table() -> bytes:
    rng, text = np.random.default_rng(), io.StringIO()
    text.write("class," + ",".join(f"g{j}" for j in range(50_000)) + "\n")
    for row in range(200):
        text.write("AB"[row % 2] + ",")
        np.savetxt(text, rng.normal(8 + row % 2 / 20, 1, (1, 50_000)), "%.3f", ",")
    return text.getvalue().encode()


async def huge_upload(url: str, table: bytes, seconds: float) -> list[str]:
    def put(address: str) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{url}/_stcore/health").cookies["_streamlit_xsrf"]
            files, headers = {"file": ("wide.csv", table)}, {"X-Xsrftoken": token}
            http.put(address, files=files, headers=headers).raise_for_status()

    await asyncio.sleep(seconds / 2)
    async with Visitor(url, "classify") as visitor:
        await asyncio.to_thread(put, f"{url}/_stcore/upload_file/{visitor.session}/wide")
        uploader = next(e for name, e in visitor.widgets.values() if name == "file_uploader")
        state = WidgetState(id=uploader.id)
        state.file_uploader_state_value.uploaded_file_info.add(file_id="wide", name="wide.csv")
        await visitor.rerun(state)
        await asyncio.wait_for(visitor.finished.wait(), 4 * PATIENCE)
    return visitor.errors


async def main(visitors: int, seconds: float, pages: list[str]) -> None:
    table, memory = wide_table(), []
    with serve() as server:
        process = psutil.Process(server.process.pid)
        assigned = [pages[number % len(pages)] for number in range(visitors)]
        work = asyncio.gather(
            huge_simulation(server.url, seconds),
            huge_upload(server.url, table, seconds),
            *(student(server.url, page, seconds) for page in assigned),
        )
        while not (await asyncio.wait([work], timeout=1))[0]:
            memory.append(process.memory_info().rss / 2**20)
        _, errors, *results = work.result()
        await asyncio.sleep(2)
        idle = await asyncio.to_thread(process.cpu_percent, 2)
    print("| Page | Changes | Median | 95th percentile | Within 1 s | Finished in 5 s |")
    print("|---|--:|--:|--:|--:|--:|")
    for page in [*pages, "all"]:
        own = [w for (w, _), name in zip(results, assigned, strict=True) if page in (name, "all")]
        waits, finished = np.concatenate(own).T
        median, slow = np.quantile(waits, [0.5, 0.95]) * 1000
        shares = f"{np.mean(waits < 1):.1%} | {finished.mean():.0%}"
        print(f"| {page} | {len(waits)} | {median:.0f} ms | {slow:.0f} ms | {shares} |")
    errors += [error for _, own_errors in results for error in own_errors]
    print(f"\nErrors: {len(errors)}", *errors[:3], sep="\n")
    fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5))
    print(f"Peak memory in each fifth of the run: {fifths} MB")
    print(f"Processor use once everyone has left: {idle:.0f}%")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=PAGES)
    asyncio.run(main(**vars(parser.parse_args())))
