import dataclasses
import itertools

import numpy as np
import pytest
from scipy import stats

import hdviz
from benchmarks.plans import checked, random_plan, sized
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.rehearsal import Rehearsal
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.progress import finish
from hdviz.theory.exact import exact_errors
from hdviz.theory.moments import moments_of
from tests.strength import effort
from tests.twin import IDENTITY, ZERO, dense, scenario, sparse

THREE = PRESETS["Three populations"].scenario
SKEWED = scenario(
    (2, ZERO, IDENTITY), (2, dense(0.8), IDENTITY | {"scale": 1.5}), noise="chi_square", df=3
)


@pytest.mark.parametrize(
    ("model", "p", "targets"),
    [
        (FIGURE_2_1, 1024, 0.08),
        (FIGURE_2_1, 1024, (0.03, 0.15)),
        (PRESETS["Strong spikes"].scenario, 1024, (0.1, 0.05)),
        (PRESETS["Spike just below one half"].scenario, 10**9, (0.01, 0.2)),
        (SKEWED, 48, (0.3, 0.2)),
        (PRESETS["Dependent heavy tails"].scenario, 64, 0.2),
        (THREE, 64, (0.25, 0.2, 0.2)),
    ],
)
def test_simulated_errors_meet_the_targets(model, p, targets):
    plan = hdviz.plan_samples(model, p, targets)
    achieved = hdviz.simulate_plan(plan, model, p, replicates=5000).error.to_numpy()
    goal = np.array(plan.goal.targets)
    assert np.all(achieved <= goal + 3.5 * np.sqrt(goal * (1 - goal) / 5000))
    assert np.max(achieved / goal) > 0.7  # and not by being wasteful
    assert (plan.threshold != 0) == (model.k == 2)


@pytest.mark.parametrize(("targets", "costs"), [((0.15, 0.05), (1, 1)), ((0.05, 0.1), (1, 7.5))])
def test_no_cheaper_pair_meets_the_normal_targets(targets, costs):
    plan = hdviz.plan_samples(SKEWED, 400, targets, costs, exact=False)
    moments = moments_of(SKEWED.at(400))
    sizes = np.array(list(itertools.product(range(2, 300), repeat=2)))
    spreads = np.sqrt(moments.kappa(sizes)[:, [0, 1], [1, 0]])
    feasible = spreads @ stats.norm.isf(targets) <= moments.separation[0, 1]
    assert np.dot(plan.sizes, costs) == (sizes[feasible] @ costs).min()


def test_no_cheaper_triple_meets_the_bound():
    targets, costs = (0.05, 0.03, 0.1), (1, 3, 2)
    sizes = np.array(list(itertools.product(range(2, 45), repeat=3)))
    feasible = (moments_of(THREE.at(512)).normal_errors(sizes) <= targets).all(axis=1)
    plan = hdviz.plan_samples(THREE, 512, targets, costs, exact=False)
    assert np.dot(plan.sizes, costs) == (sizes[feasible] @ costs).min()


def test_no_smaller_pair_meets_the_exact_targets():
    model = PRESETS["Strong spikes"].scenario
    sizes = list(itertools.product(range(2, 50), repeat=2))
    errors = exact_errors([dataclasses.replace(model.at(256), sizes=n) for n in sizes])
    plan = hdviz.plan_samples(model, 256, 0.15, move_threshold=False)
    assert plan.method == "exact"
    assert sum(plan.sizes) == np.sum(sizes, axis=1)[(errors <= 0.15).all(axis=1)].min()
    at_plan = plan.nearby.ratios[(plan.nearby.sizes == plan.sizes).all(axis=1)]
    assert at_plan == pytest.approx(max(plan.errors) / 0.15, rel=0.02)


def test_a_stricter_target_never_needs_fewer_samples():
    totals = [
        sum(hdviz.plan_samples(FIGURE_2_1, 1024, (0.05, t)).sizes) for t in (0.055, 0.05, 0.045)
    ]
    assert totals == sorted(set(totals))


def test_an_unreachable_target_gets_its_floor():
    model = scenario((2, ZERO, IDENTITY), (2, dense(0.5, 0), IDENTITY))
    plan = hdviz.plan_samples(model, 16, 0.1)
    assert plan.sizes is None
    assert plan.floor == pytest.approx([stats.norm.sf(1)] * 2)
    assert "No sample size is enough" in str(plan)
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.simulate_plan(plan, model, 16)
    assert refusal.value.code == "no_sizes"


@pytest.mark.parametrize("targets", [0, 0.5, (0.1, 0.1, 0.1), "low"])
def test_bad_targets_are_named(targets):
    with pytest.raises(hdviz.InputError) as refusal:
        hdviz.plan_samples(FIGURE_2_1, 64, targets)
    assert refusal.value.argument == "targets"


def test_a_plan_is_simulated_only_where_it_was_made():
    plan = hdviz.plan_samples(FIGURE_2_1, 256, 0.2)
    for argument, others in [("p", (FIGURE_2_1, 512)), ("scenario", (SKEWED, 256))]:
        with pytest.raises(hdviz.InputError) as refusal:
            hdviz.simulate_plan(plan, *others)
        assert (refusal.value.code, refusal.value.argument) == ("other_plan", argument)
    renamed = dataclasses.replace(FIGURE_2_1, name="Mine")
    assert hdviz.simulate_plan(plan, renamed, 256, 50).equals(
        hdviz.simulate_plan(plan, replicates=50)
    )
    assert f"take {plan.sizes[0]} from population 1" in str(plan)


def test_a_tick_never_stands_beside_an_interval_above_its_target():
    plan = hdviz.plan_samples(FIGURE_2_1, 256, 0.2)
    ticks = []
    for target in np.linspace(0.15, 0.22, 15):
        claimed = dataclasses.replace(plan, goal=Goal.read(2, target))
        table = hdviz.simulate_plan(claimed, replicates=1000)
        assert (table.low[table.on_target] <= target).all()
        ticks += table.on_target.tolist()
    assert any(ticks) and not all(ticks)


def test_the_plans_threshold_gives_a_classifier_the_planned_errors():
    plan = hdviz.plan_samples(SKEWED, 48, (0.08, 0.45))
    planned = sized(SKEWED, plan.sizes)
    new = [hdviz.draw_samples(sized(SKEWED, (50, 50)), 48, seed=1000 + s) for s in range(60)]
    rule, wrong = hdviz.DistanceClassifier(threshold=plan.threshold), []
    for seed, (X, y) in enumerate(new):
        predicted = rule.fit(*hdviz.draw_samples(planned, 48, seed=seed)).predict(X)
        wrong.append((predicted != np.asarray(y)).reshape(2, -1).mean(axis=1))
    assert np.mean(wrong, axis=0) == pytest.approx(plan.errors, rel=0.15, abs=0.01)


@pytest.mark.parametrize(
    ("name", "p"), [("Figure 2.1", 24), ("Strong spikes", 10**6), ("Different eigenvectors", 16)]
)
def test_a_rehearsal_matches_the_exact_error_at_sizes_that_it_never_drew(name, p):
    setting = PRESETS[name].scenario.at(p)
    rehearsal = finish(Rehearsal.steps(setting, Goal.read(2, 0.1, 1, False), 3.0))
    for sizes in [(2, 2), (3, 5), (17, 9), (400, 150)]:
        exact = exact_errors([dataclasses.replace(setting, sizes=sizes)])[0]
        assert rehearsal.errors(sizes)[0] == pytest.approx(exact, rel=0.04, abs=0.003)


@pytest.mark.parametrize(
    ("name", "df", "p", "targets", "enough"),
    [
        ("Equal correlation", 0.5, 64, (0.05, 0.1), 100),
        ("Figure 2.1", 2, 256, (0.1, 0.05), 800),
        ("Skewed noise", 0.5, 64, (0.1, 0.05), 4000),
    ],
)
def test_skewed_noise_gets_a_plan_no_dearer_than_one_known_to_work(name, df, p, targets, enough):
    noise = {"noise": {"kind": "chi_square", "df": df}}
    model = hdviz.Scenario.from_dict(PRESETS[name].scenario.to_dict() | noise)
    plan = hdviz.plan_samples(model, p, targets)
    assert sum(plan.sizes) <= enough
    assert checked(plan, effort(1000, 20_000))["excess"] < 3


@pytest.mark.parametrize("seed", range(effort(8, 80)))
def test_every_answer_survives_a_direct_search_and_agrees_with_its_chart(seed):
    plan = random_plan(seed)
    excess, green = checked(plan, effort(4000, 20_000))["excess"], plan.nearby.ratios <= 1
    if plan.sizes is None:
        assert not green.any() and (excess > -3 or not plan.obstacle)
        return
    assert excess < 3 and np.less_equal(plan.errors, plan.goal.targets).all()
    if plan.method == "simulated":
        costs = plan.nearby.sizes[green] @ plan.goal.costs
        assert costs.min() == np.dot(plan.sizes, plan.goal.costs)


def test_a_floor_within_the_simulations_error_of_its_target_is_not_called_hopeless():
    floor = hdviz.plan_samples(SKEWED, 8, 0.01, move_threshold=False).floor
    plan = hdviz.plan_samples(SKEWED, 8, floor, move_threshold=False)
    assert plan.sizes is None and "is sure to be enough" in plan.sentence()


def test_bounded_noise_has_no_false_floor():
    """No point from one uniform law reaches the midpoint, though a normal one would."""
    model = scenario((2, ZERO, IDENTITY), (2, sparse(3.6, 0), IDENTITY), noise="uniform")
    assert hdviz.plan_samples(model, 4, 0.01, exact=False).sizes is None
    plan = hdviz.plan_samples(model, 4, 0.01)
    assert sum(plan.sizes) < 150 and plan.floor == (0, 0)
    assert hdviz.simulate_plan(plan).on_target.all()


def test_a_floor_is_an_error_and_not_a_bound():
    crowd = scenario(*[(2, dense(0.05 * i, 0), IDENTITY) for i in range(5)])
    plan = hdviz.plan_samples(crowd, 16, 0.1)
    between = 2 * stats.norm.sf(0.1)
    assert plan.floor == pytest.approx([between / 2, *[between] * 3, between / 2], abs=0.01)
    alike = hdviz.plan_samples(scenario(*[(2, ZERO, IDENTITY)] * 3, noise="uniform"), 4, 0.1)
    assert alike.floor == pytest.approx([2 / 3] * 3, abs=0.02)
    lopsided = hdviz.plan_samples(FIGURE_2_1, 1024, (0.002, 0.3))
    assert np.less(lopsided.floor, lopsided.errors).all()


def test_the_chart_shows_every_class():
    names = [trace.name for trace in hdviz.plot_plan(THREE, 64, 0.3, exact=False).data]
    assert {"Population 1", "Population 2", "Population 3", "Target"} <= set(names)


def test_equal_means_are_named_as_the_reason_for_no_plan():
    plan = hdviz.plan_samples(PRESETS["Equal means, unequal spread"], 64, 0.1)
    assert plan.sentence().endswith("population 1 and population 2 have equal means.")
