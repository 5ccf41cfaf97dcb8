"""The exercises' answers, and the plan and the links in docs/teaching.md, are right."""

import itertools
import re
from pathlib import Path

import pytest

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import EstimationSet
from hdviz.analysis.estimates.spikes import judge_spikes
from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.experiments.normality import theoretical_laws
from hdviz.experiments.teaching.clouds import radii, training_samples
from hdviz.lessons.catalog import COURSE, LESSONS
from hdviz.lessons.consistency import five_samples
from hdviz.lessons.exercises import EXERCISES
from hdviz.model.covariances import Identity
from hdviz.model.means import Zero
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.model.scenario import Population, Scenario

GUIDE = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")


def spherical(*sizes, mean=Zero()):  # noqa: B008
    means = (Zero(), mean)
    return Scenario(
        name="",
        populations=tuple(
            Population(n=n, mean=m, covariance=Identity(scale=1.0))
            for n, m in zip(sizes, means, strict=True)
        ),
    )


def scatter():
    squares = radii(training_samples(spherical(5, 2), 200, sets=4000)[0]) ** 2
    return [f"{squares.std():.0%}"]


def bias():
    law = theoretical_laws(spherical(4, 16), 1200, (0, 1), corrected=False, exact=False)[0]
    return [f"{law.shift * law.spread:.1f}", f"{2 * law.shift * law.spread:.0f}"]


def samples_needed():
    def limit(n):
        scenario = spherical(n, n, mean=five_samples(0.5).populations[1].mean)
        return hdviz.predict_errors(scenario, [10**12], exact=False)["normal"][0]

    return [f"{limit(5):.1%}", str(next(n for n in itertools.count(5) if limit(n) < 0.05))]


def figure():
    row = hdviz.predict_errors(FIGURE_2_1, [1024]).iloc[0]
    return [f"{row['normal']:.1%}", f"{row['exact']:.1%}"]


def spikes():
    answers = []
    for name in ("Spike just below one half", "Spike at one half"):
        scenario = PRESETS[name].scenario
        verdicts = hdviz.check_assumptions(scenario).set_index("assumption")["verdict"]
        ratios = assumption_ratios(scenario, [10**6]).set_index("condition")["ratio"]
        answers += [f"{ratios['spikiness']:.2f}", verdicts["A-i"]]
    return answers


def three_populations():
    table = hdviz.predict_errors(PRESETS["Three populations"].scenario, [64])
    worst = table.loc[table["normal"].idxmax()]
    return [f"Population {worst['population']:.0f}", f"{worst['normal']:.0%}"]


def coffee():
    data = hdviz.load_example("coffee")
    rules = hdviz.DistanceClassifier("ridge"), hdviz.DistanceClassifier()
    results = (hdviz.cross_validate(rule, data.features, data.labels) for rule in rules)
    errors = [f"{result.balanced_error:.1%}" for result in results]
    return [*errors, judge_spikes(EstimationSet.of(Samples.of(data.features, data.labels))).verdict]


SOLUTIONS = [scatter, bias, samples_needed, figure, spikes, three_populations, coffee]
ANSWERS = [exercise.answer for exercise in EXERCISES]


@pytest.mark.parametrize(("solve", "answer"), list(zip(SOLUTIONS, ANSWERS, strict=True)))
def test_an_answer_s_bold_parts_are_what_the_engine_gives(solve, answer):
    assert re.findall(r"\*\*(.+?)\*\*", answer) == solve()


def test_the_plan_takes_fifty_minutes_and_names_every_step():
    rows = re.findall(r"^\| (\d+) \|(.*)", GUIDE.partition("## Links")[0], flags=re.MULTILINE)
    assert sum(int(minutes) for minutes, _ in rows) == 50
    named = [re.findall(r"`(\w+)`", row) for _, row in rows]
    assert [keys for keys in named if keys] == [
        [lesson.key, *(step.key for step in lesson.steps)] for lesson in list(LESSONS.values())[:7]
    ]


def test_the_example_links_exist():
    links = re.findall(r"lesson=(\w+)&step=(\w+)", GUIDE)
    assert links and set(links) <= {(lesson.key, step.key) for lesson, step in COURSE}
