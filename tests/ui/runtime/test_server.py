import asyncio
import subprocess
import sys
import time

import numpy as np
import pandas as pd

from benchmarks.load import Visitor
from benchmarks.serving import serve

FIRST_VISITORS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from hdviz.ui.runtime.server import load_pages

def visit(_):
    load_pages()
    return hasattr(sys.modules["hdviz.ui.plan.pilot"], "__file__"), len(sys.modules)

with ThreadPoolExecutor(8) as pool:
    assert len(set(pool.map(visit, range(8)))) == 1
assert "sklearn" not in sys.modules
"""


def test_visitors_who_arrive_during_the_warm_up_wait_for_whole_modules():
    subprocess.run([sys.executable, "-c", FIRST_VISITORS], check=True)


# The real server, in a hurry, with a thread that answers whether anything still holds the upload.
WATCHED = """
import gc, pathlib, sys, threading, time
import numpy as np
from hdviz.ui.runtime import launch, server

def is_upload(each):
    if isinstance(each, np.ndarray):
        return 1237 in each.shape
    return isinstance(each, bytes) and each.startswith(b"secret id,")

def watch(question=pathlib.Path(sys.argv.pop(1))):
    while True:
        time.sleep(0.05)
        if question.exists():
            held = any(map(is_upload, gc.get_referents(*gc.get_objects())))
            question.rename(question.with_name("held" if held else "gone"))

server.TIDY_SECONDS = 0.1
threading.Thread(target=watch, daemon=True).start()
launch.main()
"""


def test_an_idle_server_erases_the_last_visitor_s_upload(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 1237))).add_prefix("g")
    table.insert(0, "class", ["A", "B"] * 6)
    content = table.add_prefix("s", axis=0).to_csv(index_label="secret id").encode()

    def ask():
        (tmp_path / "question").touch()
        while not (answers := [*tmp_path.glob("held"), *tmp_path.glob("gone")]):
            time.sleep(0.02)
        answers[0].unlink()
        return answers[0].name

    async def visit(url):
        async with Visitor(url, "classify", "example=coffee&rule=corrected&tab=data") as visitor:
            await visitor.upload(content)
            assert not visitor.errors and ask() == "held"

    command = [sys.executable, "-c", WATCHED, str(tmp_path / "question")]
    with serve([*command, "--server.disconnectedSessionTTL", "1"]) as server:
        asyncio.run(visit(server.url))
        deadline = time.monotonic() + 20
        while ask() == "held":
            assert time.monotonic() < deadline
            time.sleep(0.3)
