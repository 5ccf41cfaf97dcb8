import dataclasses
import itertools

import numpy as np
import pytest
from scipy import stats

import hdviz
from hdviz.analysis.estimates import Study
from hdviz.analysis.samples import Samples
from hdviz.experiments.pilot import Pilot
from hdviz.experiments.planning import error_surface
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.theory.exact import exact_errors
from hdviz.theory.moments import moments_of
from tests.twin import IDENTITY, ZERO, dense, scenario, sparse, toeplitz

THREE = PRESETS["Three populations"].scenario
TRIANGLE = scenario(*[(2, mean, toeplitz()) for mean in (ZERO, dense(), sparse(2))])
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
        (SKEWED, 400, (0.15, 0.05)),
        (THREE, 512, (0.05, 0.03, 0.1)),
    ],
)
def test_simulated_errors_meet_the_targets(model, p, targets):
    plan = hdviz.plan_samples(model, p, targets)
    achieved = hdviz.simulate_plan(plan, model, p, replicates=10_000).error.to_numpy()
    goal = np.array(plan.goal.targets)
    assert np.all(achieved <= goal + 3.5 * np.sqrt(goal * (1 - goal) / 10_000))
    assert np.max(achieved / goal) > 0.7  # and not by being wasteful
    assert (plan.threshold != 0) == (model.k == 2)


@pytest.mark.parametrize(("targets", "costs"), [((0.15, 0.05), (1, 1)), ((0.05, 0.1), (1, 7.5))])
def test_no_cheaper_pair_meets_the_normal_targets(targets, costs):
    plan = hdviz.plan_samples(SKEWED, 400, targets, costs)
    moments = moments_of(SKEWED.at(400))
    sizes = np.array(list(itertools.product(range(2, 300), repeat=2)))
    spreads = np.sqrt(moments.kappa(sizes)[:, [0, 1], [1, 0]])
    feasible = spreads @ stats.norm.isf(targets) <= moments.separation[0, 1]
    assert np.dot(plan.sizes, costs) == (sizes[feasible] @ costs).min()


def test_no_cheaper_triple_meets_the_bound():
    targets, costs = (0.05, 0.03, 0.1), (1, 3, 2)
    sizes = np.array(list(itertools.product(range(2, 45), repeat=3)))
    feasible = (moments_of(THREE.at(512)).normal_errors(sizes) <= targets).all(axis=1)
    plan = hdviz.plan_samples(THREE, 512, targets, costs)
    assert np.dot(plan.sizes, costs) == (sizes[feasible] @ costs).min()


def test_no_smaller_pair_meets_the_exact_targets():
    model = PRESETS["Strong spikes"].scenario
    sizes = list(itertools.product(range(2, 50), repeat=2))
    errors = exact_errors([dataclasses.replace(model.at(256), sizes=n) for n in sizes])
    plan = hdviz.plan_samples(model, 256, 0.15, move_threshold=False)
    assert plan.method == "exact"
    assert sum(plan.sizes) == np.sum(sizes, axis=1)[(errors <= 0.15).all(axis=1)].min()
    surface = error_surface(plan).set_index(["x", "y"])
    assert surface.ratio[plan.sizes] == pytest.approx(max(plan.errors) / 0.15, rel=0.02)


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
    with pytest.raises(hdviz.InputError, match="no sample sizes"):
        hdviz.simulate_plan(plan, model, 16)


@pytest.mark.parametrize("targets", [0, 0.5, (0.1, 0.1, 0.1), "low"])
def test_bad_targets_are_named(targets):
    with pytest.raises(hdviz.InputError, match="targets"):
        hdviz.plan_samples(FIGURE_2_1, 64, targets)


def pilot_data(model, p, n, seed):
    rng, frame = np.random.default_rng(seed), model.at(p).whole_space()
    blocks = [
        mean + operator.rotate(rng.standard_normal((n, p)) * np.sqrt(operator.eigenvalues()))
        for mean, operator in zip(frame.means, frame.operators, strict=True)
    ]
    return np.vstack(blocks), np.repeat(range(model.k), n)


def test_a_pilots_range_usually_covers_the_true_plan_and_narrows_with_more_samples():
    model = scenario((2, ZERO, toeplitz()), (2, dense(0.8), toeplitz()))
    truth = max(hdviz.plan_samples(model, 1000, 0.05).sizes)
    widths = []
    for n in (12, 48):
        plans = [
            hdviz.plan_from_pilot(*pilot_data(model, 1000, n, seed), 0.05) for seed in range(12)
        ]
        low, high = np.array([[max(end or [np.inf]) for end in (p.low, p.high)] for p in plans]).T
        assert np.mean((low <= truth) & (truth <= high)) >= 0.75
        widths.append(np.median(high / low))
    assert widths[1] < widths[0]


@pytest.mark.parametrize(("model", "tolerance"), [(FIGURE_2_1, 1e-6), (TRIANGLE, 0.15)])
def test_the_fitted_model_has_the_pilots_moments(model, tolerance):
    pilot = Pilot.of(Study.of(Samples.of(*pilot_data(model, 500, 20, 0))))
    fitted, estimated = moments_of(pilot.fitted_setting), pilot.estimates.moments
    for name in ("separation", "signal_variance", "cross_traces"):
        np.testing.assert_allclose(getattr(fitted, name), getattr(estimated, name), rtol=tolerance)
