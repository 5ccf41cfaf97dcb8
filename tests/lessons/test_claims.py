"""Each step's right answer, and what its explanation says, is true of its scenario."""

import numpy as np
import pytest
from scipy.stats import chi2, norm

import hdviz
from hdviz.analysis.estimates.spikes import STRONG, judge_spikes
from hdviz.experiments.comparison import compare_rules
from hdviz.experiments.teaching.clouds import (
    TrainingSets,
    flattened,
    own_space,
    sides,
    training_samples,
)
from hdviz.experiments.teaching.terms import bound_sum, kappa_sum
from hdviz.lessons import bias, classes, geometry, normal, spike, textbook
from hdviz.lessons.catalog import COURSE
from hdviz.rules.catalog import Form
from hdviz.theory.exact import exact_laws

STEPS = {f"{lesson.key}-{step.key}": step for lesson, step in COURSE}
CLAIMS = {}


def claim(name, right):
    """Registers the check of a step, with the answer that it establishes."""

    def register(check):
        CLAIMS[name] = check, right
        return check

    return register


@pytest.mark.parametrize("name", STEPS)
def test_the_right_answer_is_true(name):
    check, right = CLAIMS[name]
    assert STEPS[name].right == right
    check(STEPS[name].frames())


def column(frames, fact):
    return np.array([frame.facts[fact] for frame in frames.values()])


def verdict(scenario, assumption):
    return hdviz.check_assumptions(scenario).set_index("assumption")["verdict"][assumption]


def exact_error(frame, p):
    return hdviz.predict_errors(frame.scenario, [p])["exact"][0]


@claim("geometry-shell", "All at one distance")
def shell(frames):
    nearest, farthest = column(frames, "nearest"), column(frames, "farthest")
    assert farthest[0] / nearest[0] > 10
    low, high = np.sqrt(chi2.ppf([1e-5, 1 - 1e-5], 2048) / 2048)
    assert 0.9 < low < nearest[-1] < farthest[-1] < high < 1.1


@claim("geometry-triangle", "Equilateral")
def triangle(frames):
    lengths = column(frames, "sides")
    assert lengths[0].max() > 2 * lengths[0].min()
    assert lengths[-1] == pytest.approx(2**0.5, rel=0.05)
    triples = own_space(training_samples(geometry.SPHERICAL, 2048, sets=60)[0])
    assert np.abs(triples - np.eye(3)).max() < 0.06


@claim("textbook-ellipse", "It goes flat")
def ellipse(frames):
    assert frames["60"].facts["true"] == pytest.approx(0.5**0.5)
    assert frames["60"].facts["estimated"] == pytest.approx(0.5**0.5, rel=0.2)
    assert frames["3"].facts["estimated"] > 0.01
    assert frames["2"].facts["estimated"] < 1e-6


@claim("textbook-collapse", "It falls, then climbs")
def collapse(frames):
    table = compare_rules(textbook.TWENTY, [1, 6, 19, 20], ["quadratic"], 4000, seed=7)
    rows = table[table["population"] == 0].set_index("p")
    assert list(rows.index) == [1, 6, 19]
    assert rows["high"][6] < min(rows["low"][1], rows["low"][19])
    assert frames["19"].facts["last"] == pytest.approx(rows["error"][19], abs=0.04)
    assert frames["19"].facts["best"] == pytest.approx(rows["error"][6], abs=0.04)
    assert frames["20"].facts["fate"] == "does not exist"
    assert frames["24"].facts["paper"] == pytest.approx(exact_error(frames["24"], 24), abs=0.015)


@claim("bias-means", "The mean of 3")
def means(frames):
    facts = frames["25"].facts
    assert facts["expected"] == pytest.approx([2 / 3, 2 / 20])
    assert facts["misses"] == pytest.approx(facts["expected"], rel=0.4)
    assert TrainingSets(bias.APART, 4000).misses(4000) == pytest.approx(facts["expected"], rel=0.05)


@claim("bias-drift", "Nearly all go wrong")
def drift(frames):
    for frame in frames.values():
        law = exact_laws([frame.scenario.at(frame.facts["p"])], form=Form("distance"))
        assert frame.facts["errors"] == pytest.approx(law.exceeds(), abs=0.08)
    assert frames["2"].facts["errors"][0] < 0.5 < 0.98 < frames["1,024"].facts["errors"][0]


@claim("bias-mend", "Almost none go wrong")
def mend(frames):
    assert max(frames["1.0"].facts["errors"]) < 0.05
    assert frames["1.0"].facts["centres"] == pytest.approx([-0.5, 0.5], abs=0.04)
    assert list(frames)[column(frames, "errors").sum(axis=1).argmin()] == "1.0"
    assert frames["2.0"].facts["errors"][1] > 0.98


@claim("consistency-enough", "Down to zero")
def enough(frames):
    first, *_, last = frames.values()
    assert last.scenario.at(10**9).sizes == (5, 5)
    assert verdict(last.scenario, "A-iii") == verdict(last.scenario, "A-iv") == "holds"
    assert min(first.facts["errors"]) > 0.2
    assert last.facts["errors"] == [0, 0]
    assert last.facts["centres"] == pytest.approx([-0.5, 0.5], abs=0.01)


@claim("consistency-threshold", "β = ½")
def threshold(frames):
    for name, frame in frames.items():
        assert (verdict(frame.scenario, "A-iv") == "holds") == (float(name) > 0.5)
    change = {name: f.facts["simulated"] - f.facts["start"] for name, f in frames.items()}
    assert change["0.45"] > 0.05 > 0.02 > abs(change["0.50"])
    assert change["0.55"] < -0.1
    limit = norm.cdf(-0.5 / (2 / 5 + 1 / 20) ** 0.5)
    assert frames["0.50"].facts["normal"] == pytest.approx(limit, abs=1e-3)


@claim("normal-bell", "They fit the bell")
def bell(frames):
    first, *_, last = frames.values()
    assert first.facts["gap"] > 0.05 > 0.02 > last.facts["gap"]
    assert last.facts["simulated"] == pytest.approx(last.facts["normal"], abs=0.01)
    assert {verdict(last.scenario, name) for name in ("A-i", "A-ii", "A-vi", "A-vii")} == {"holds"}


@claim("normal-kappa", "It falls to a floor")
def kappa(frames):
    lags = np.abs(np.subtract.outer(np.arange(64), np.arange(64)))
    floor = (0.3**lags ** (1 / 3)).sum() * 64 ** (-1 / 3)  # δ′Σ₁δ, from the dense matrix
    values = column(frames, "kappa")
    assert (np.diff(values) < 0).all()
    assert floor < values[-1] < 1.01 * floor
    assert values * column(frames, "share") == pytest.approx(floor)
    assert column(frames, "simulated") == pytest.approx(values, rel=0.08)


@claim("spike-shape", "α = ½")
def shape(frames):
    for name, frame in frames.items():
        strength, variance = float(name), 1e6 ** float(name)
        assert (verdict(frame.scenario, "A-i") == "holds") == (strength < 0.5)
        assert (frame.facts["gap"] < 0.015) == (strength < 0.5)
        assert frame.facts["variance"] == pytest.approx(variance / (variance + 999_999))
    assert frames["0.50"].facts["squares"] == pytest.approx(0.5, abs=1e-3)


@claim("spike-error", "Up towards 50%")
def error(frames):
    exact = np.array([exact_error(frame, frame.facts["p"]) for frame in frames.values()])
    assert column(frames, "simulated") == pytest.approx(exact, abs=0.03)
    assert (np.diff(exact[1:]) > 0).all() and 0.45 < exact[-1] < 0.5
    assert (column(frames, "normal") - exact).max() > 0.05
    assert verdict(frames["10"].scenario, "A-iv") == "fails"
    assert verdict(spike.spiked(0, 2 / 3), "A-iv") == "holds"


@claim("classes-bound", "It is lower")
def bound(frames):
    bounds, simulated = column(frames, "bound"), column(frames, "simulated")
    assert (simulated[1:] < bounds[1:] - 0.05).all()
    assert frames["7"].scenario.k == 7
    theory = [hdviz.predict_errors(f.scenario, [classes.P], exact=False) for f in frames.values()]
    assert bounds == pytest.approx([table["normal"][0] for table in theory])


@claim("classes-tumours", "Under one in ten")
def tumours(frames):
    data = hdviz.load_example("khan")
    predicted = hdviz.leave_one_out(hdviz.DistanceClassifier(), data.features, data.labels)
    wrong = np.asarray(predicted) != np.asarray(data.labels)
    assert frames["2,308"].facts["wrong"] == wrong.sum()
    assert wrong.mean() < 0.1 < 0.4 < frames["2"].facts["error"]
    assert judge_spikes(classes.tumours()).verdict == STRONG


def test_the_pictures_keep_true_distances():
    samples = training_samples(geometry.SPHERICAL, 50, sets=4)[0]
    assert sides(own_space(samples)) == pytest.approx(sides(samples) / 50**0.5)
    on_screen = np.linalg.norm(flattened(samples[0]), axis=1)
    assert on_screen == pytest.approx(np.linalg.norm(samples[0], axis=1) / 50**0.5)


@pytest.mark.parametrize(("rule", "share"), [("centroid", 0), ("corrected", 1)])
def test_a_boundary_is_where_the_scores_are_equal(rule, share):
    sets = TrainingSets(bias.APART, 3)
    first, second = (
        ((sets.boundary(2, rule) - x.mean(axis=0)) ** 2).sum(axis=1)
        - share * np.trace(np.cov(x.T)) / len(x)
        for x in (samples[2] for samples in sets.samples)
    )
    assert first == pytest.approx(second, abs=1e-8)


def test_the_intervals_cover_the_theory():
    variance = kappa_sum(normal.with_samples(3), 16)
    assert variance.low < variance.total < variance.high < 1.3 * variance.total
    pair = bound_sum(classes.crowd(2), classes.P)
    assert pair.low < pair.total < pair.high < 1.3 * pair.total


@claim("escape-others", "All but the paper's")
def others(frames):
    first, *_, last = frames.values()
    assert max(first.facts.values()) < 0.7
    assert last.facts == {"corrected": 0, "centroid": 1, "linear_svm": 1, "dwd": 1}
    table = compare_rules(last.scenario, [2**20], ["centroid", "linear_svm"], 300)
    assert (table["difference"] == 0).all()


@claim("escape-remedy", "It falls to zero")
def remedy(frames):
    assert frames["1,048,576"].facts == {"corrected": 0, "linear_svm_corrected": 0, "linear_svm": 1}
    gaps = column(frames, "linear_svm_corrected") - column(frames, "corrected")
    assert abs(gaps[-6:]).max() < 0.02
