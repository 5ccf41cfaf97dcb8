import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from benchmarks.serving import ROOT, serve, settle


def test_the_wheel_serves_the_app_from_any_folder_on_this_computer_only(
    browser, tmp_path, monkeypatch
):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    command = "import hdviz.ui.runtime.launch as l; assert 'site/hdviz' in l.__file__; l.main()"
    with serve([sys.executable, "-c", command], tmp_path) as server:
        page = browser.new_page()
        for path in ("classify", "normality"):
            page.goto(f"{server.url}/{path}")
            settle(page)
            expect(page.get_by_test_id("stException")).to_have_count(0)
        page.close()
        connections = psutil.Process(server.process.pid).net_connections()
    assert {address.ip for c in connections for address in (c.laddr, c.raddr) if address} == {
        "127.0.0.1"
    }
