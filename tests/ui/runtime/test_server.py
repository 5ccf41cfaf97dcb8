import subprocess
import sys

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
