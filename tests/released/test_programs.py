"""The examples in the manual of release 0.1, and scripts from its reports, run unchanged."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

HERE = Path(__file__).parent
PROGRAMS = [path for path in sorted(HERE.glob("*.txt")) if path.stem != "extending"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """The files that the programs name."""
    rng, ids = np.random.default_rng(0), pd.Index([f"s{i}" for i in range(24)], name="sample")
    values = rng.normal(5, 1, (24, 60))  # noise, so that a permutation test stops early
    table = pd.DataFrame(values, ids, [f"g{j}" for j in range(60)])
    classes = pd.Series(np.repeat(["a", "b"], 12), ids)
    monkeypatch.chdir(tmp_path)
    table.to_csv("counts.csv")
    classes.rename("Group").to_csv("design.txt", sep="\t")
    for name in ("study.csv", "new.csv"):
        pd.concat([classes.rename("class"), table], axis=1).to_csv(name)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_released_program_runs(files, program, capsys):
    text, names = program.read_text(encoding="utf-8"), {"hdviz": __import__("hdviz")}
    exec(text, names)
    assert capsys.readouterr().out or names["data"].features.shape == (24, 60)


def test_the_released_recipe_for_a_covariance_works():
    use = """
import hdviz
from tests.twin import *
model = scenario(*[(4, mean, {"kind": "neighbours", "rho": 0.4}) for mean in (ZERO, dense())])
exact, found = hdviz.predict_errors(model, [50]).exact, hdviz.simulate_errors(model, [50]).error
assert_within_monte_carlo_error(found, exact, 2000)
assert (hdviz.check_assumptions(model).verdict == "holds").all()
"""
    # In a process of its own, because defining the class registers it.
    program = (HERE / "extending.txt").read_text(encoding="utf-8") + use
    subprocess.run([sys.executable, "-c", program], cwd=HERE.parents[1], check=True)
