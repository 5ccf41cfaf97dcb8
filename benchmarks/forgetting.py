"""The server's memory over rounds of forgetting a file, and leaving a simulation. Linux only."""

import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect

import hdviz
from benchmarks.serving import Server, chromium, serve, settle
from hdviz.ui.links import encode_scenario

ROUNDS, SHAPE = 5, (100, 32_000)
_PATIENCE = 180_000


def study(seed: int) -> bytes:
    table = pd.DataFrame(np.random.default_rng(seed).normal(size=SHAPE)).add_prefix("g")
    table.insert(0, "class", ["A", "B"] * (len(table) // 2))
    return table.add_prefix("s", axis=0).to_csv(index_label="id", float_format="%.6f").encode()


def megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1000


def work_with(page: Page, content: bytes) -> None:
    top = page.locator(".st-key-classify-top")
    file = {"name": "study.csv", "mimeType": "text/csv", "buffer": content}
    top.locator("input[type=file]").set_input_files(file)
    expect(top).to_contain_text(f"{SHAPE[0]} samples", timeout=_PATIENCE)
    settle(page)
    menu = page.get_by_role("combobox", name="Samples to leave out")
    menu.scroll_into_view_if_needed()
    settle(page)  # scrolling closes an open menu
    menu.click()
    page.get_by_role("option", name="s0", exact=True).click()
    expect(top).to_contain_text(f"{SHAPE[0] - 1} samples", timeout=_PATIENCE)
    page.keyboard.press("Escape")
    for tab in ("Result", "Predict"):
        page.get_by_role("tab", name=tab).click()
        page.wait_for_timeout(1000)
        expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(
            1, timeout=_PATIENCE
        )


def abandoning() -> None:
    shapes = [hdviz.PowerLaw(decay=0.1 * (index + 1)) for index in range(8)]
    populations = [hdviz.Population(n=2, mean=hdviz.Dense(), covariance=each) for each in shapes]
    scenario = hdviz.Scenario(populations=populations, noise=hdviz.Uniform())
    link = f"?scenario={encode_scenario(scenario)}&replicates=100"
    with serve() as server, chromium() as browser:
        print("| Visit | Simulating, MB | 10 s after leaving, MB |\n|--:|--:|--:|")
        for number in range(1, 4):
            page = browser.new_page()
            page.goto(f"{server.url}/{link}&p={2**22},{2**22}&seed={number}")
            page.get_by_role("button", name="Simulate").click(timeout=_PATIENCE)
            page.wait_for_timeout(8000)
            used = megabytes(server)
            page.close()
            time.sleep(10)
            print(f"| {number} | {used:.0f} | {megabytes(server):.0f} |", flush=True)


def forgetting() -> None:
    content = study(0)
    with serve() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.goto(f"{server.url}/classify?example=coffee&rule=corrected")
        settle(page)
        print(f"A file of {len(content) / 1e6:.0f} MB. Before it: {megabytes(server):.0f} MB\n")
        print("| Round | In use, MB | Forgotten, MB |\n|--:|--:|--:|")
        for number in range(1, ROUNDS + 1):
            work_with(page, content)
            used = megabytes(server)
            page.get_by_role("button", name="Forget my files").click()
            expect(page.locator(".st-key-classify-top")).to_contain_text("Example")
            page.wait_for_timeout(2000)
            print(f"| {number} | {used:.0f} | {megabytes(server):.0f} |", flush=True)


if __name__ == "__main__":
    forgetting()
    print()
    abandoning()
