"""The manual of release 0.2, and a script from its report, still give that release's results.

results.json is what `digest` made of each program's variables under that release.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hdviz
from tests.recipes import USE_RECIPES

HERE = Path(__file__).parent
PROGRAMS = [path for path in sorted(HERE.glob("*.txt")) if path.stem != "extending"]
# Everything else may move by the luck of a simulation or of the folds.
EXACT = {"rows", "exact", "normal", "ratio", "delta", "kappa", "trace", "effect", "predicted"}
# The changelog names these: a pilot's plan is larger, and the automatic rule's average is new.
CHANGED = {"pilot.plan.sizes": 13, "predictions.table.margin": 0.56}
ATTRIBUTES = [
    *("features", "classes", "pairs", "table", "plan"),
    *("verdict", "balanced_error", "auc", "sizes", "threshold_", "n_features_in_"),
]


def write_files():
    """The files that the report's script names."""
    rng, y = np.random.default_rng(0), np.arange(48) % 2
    table = pd.DataFrame(rng.normal(5, 1, (48, 60)), columns=[f"g{j}" for j in range(60)])
    table.iloc[:, :8] += np.outer(y, [1.5, -1.5] * 4)
    table.insert(0, "class", np.array(["a", "b"])[y])
    table.index = pd.Index([f"s{i}" for i in range(48)], name="sample")
    table[:32].to_csv("study.csv")
    table[32:].to_csv("new.csv")


def digest(name, value):
    """Numbers and words by their paths: a table's columns, and a result's main attributes."""
    if isinstance(value, pd.DataFrame):
        yield f"{name}.rows", len(value)
        for column in value.columns:
            yield from digest(f"{name}.{column}", value[column])
    elif isinstance(value, pd.Series | np.ndarray | tuple):
        column = pd.Series(np.ravel(value))
        if not pd.api.types.is_numeric_dtype(column):
            yield name, " ".join(sorted(set(map(str, column))))[:60]
        elif np.isfinite(column).any():
            yield name, float(column[np.isfinite(column)].mean())
    elif isinstance(value, str | int | float):
        yield name, value
    elif type(value).__module__.startswith("hdviz"):
        for attribute in ATTRIBUTES:
            yield from digest(f"{name}.{attribute}", getattr(value, attribute, None))


def results_of(program):
    write_files()
    exec(program.read_text(encoding="utf-8"), names := {"hdviz": hdviz})
    return {path: each for name, value in names.items() for path, each in digest(name, value)}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_released_program_gives_its_results(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = json.loads((HERE / "results.json").read_text(encoding="utf-8"))[program.stem]
    found = results_of(program)
    for path, released in expected.items():
        value = CHANGED.get(path, released)
        tolerance = (1e-6, 1e-9) if path.rpartition(".")[2] in EXACT else (0.1, 0.03)
        near = value if isinstance(value, str) else pytest.approx(value, *tolerance)
        assert found[path] == near, path


def test_the_released_recipes_work():
    # In a process of its own, because defining a class registers it.
    program = (HERE / "extending.txt").read_text(encoding="utf-8") + USE_RECIPES
    subprocess.run([sys.executable, "-c", program], cwd=HERE.parents[1], check=True)
