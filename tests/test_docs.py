"""The examples in the manual run, and its links lead somewhere."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import hdviz
from hdviz.model.presets import FIGURE_2_1
from tests.recipes import USE_RECIPES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language="python"):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


EXAMPLE_PAGES = [page for page in PAGES if blocks(page) and page.name != "extending.md"]


@pytest.mark.parametrize("page", EXAMPLE_PAGES, ids=lambda page: page.name)
def test_the_examples_run_on_public_names_alone(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page))
    assert not re.search(r"^(from|import) hdviz\.", code, re.MULTILINE)
    exec(code, {"hdviz": hdviz})


def test_the_readme_example_prints_theory_and_simulation(capsys):
    exec(blocks("README.md")[0], {})
    assert {"exact", "error"} <= set(capsys.readouterr().out.split())


def test_the_api_page_lists_every_public_name():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in hdviz.__all__ if not re.search(rf"\b{name}\b", text)] == []


def test_the_scenario_file_is_figure_2_1():
    assert hdviz.Scenario.from_json(blocks("docs/scenarios.md", "json")[0]) == FIGURE_2_1


def test_the_recipes_for_a_covariance_and_a_rule_work():
    use = (
        USE_RECIPES
        + """
X, y = hdviz.draw_samples(model, 50)
X, y = np.asarray(X), np.asarray(y)
means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
nearest = np.unique(y)[np.abs(X[:, None] - means).sum(axis=-1).argmin(axis=1)]
assert (hdviz.DistanceClassifier("city_block").fit(X, y).predict(X) == nearest).all()
assert len(hdviz.leave_one_out(hdviz.DistanceClassifier("city_block"), X, y)) == 8
"""
    )
    # In a process of its own, because defining a class registers it.
    program = "\n".join([*(b for b in blocks("docs/extending.md") if "= step(" not in b), use])
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_the_recipe_for_a_preprocessing_step_works():
    (field,) = (block for block in blocks("docs/extending.md") if "= step(" in block)
    source = (ROOT / "hdviz/analysis/preprocessing/steps.py").read_text(encoding="utf-8")
    program = f"""
import io, sys, types
import numpy as np
import hdviz
name = "hdviz.analysis.preprocessing.steps"
module = sys.modules[name] = types.ModuleType(name)
exec({source + textwrap.indent(field, "    ")!r}, vars(module))
from hdviz.analysis.checks.samples import Samples
from hdviz.report.sentences.methods import methods_paragraph
from hdviz.ui.classify.session import PREPROCESSING
rng, y = np.random.default_rng(0), np.arange(16) % 2
X = (rng.normal(size=(16, 30)) + y[:, None]) * np.arange(1, 31)
scaled = X / np.sqrt(X[1:].std(axis=0))
for kind in (hdviz.DistanceClassifier, hdviz.AutoClassifier):
    more = {{"select": 30}}  # which leaves out the ranks, since those come before any scaling
    expected = kind(**more).fit(scaled[1:], y[1:]).class_scores(scaled[:1])
    model, file = kind(pareto=True, **more), io.BytesIO()
    hdviz.save_model(model.fit(X[1:], y[1:]), file)
    found = hdviz.load_model(io.BytesIO(file.getvalue())).class_scores(X[:1])
    result = hdviz.cross_validate(model, X, y)
    np.testing.assert_allclose([found[0], result.outcomes.scores[0, 0]], [expected[0]] * 2, 1e-3)
    assert "Pareto-scaled" in methods_paragraph(Samples.of(X, y), result)
assert PREPROCESSING["pareto"].read("1") is True
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
