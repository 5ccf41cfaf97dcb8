"""Plans for random scenarios, each tried by a simulation that shares nothing with its search.

`python -m benchmarks.plans [SCENARIOS]` takes about two minutes with the default 40.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

import hdviz
from hdviz.experiments.normality import draw_statistic
from hdviz.experiments.planning.plan import Plan
from hdviz.experiments.planning.scenario import sized
from hdviz.model.scenario import Scenario

NOISES: list[dict[str, Any]] = [
    {"kind": "gaussian"},
    {"kind": "uniform"},
    {"kind": "student_t", "df": 5},
    {"kind": "multivariate_t", "df": 5},
    *({"kind": "chi_square", "df": df} for df in (0.5, 1, 3)),
]
COVARIANCES: list[dict[str, Any]] = [
    {"kind": "identity"},
    {"kind": "compound_symmetry", "rho": 0.3},
    {"kind": "power_toeplitz", "rho": 0.5, "q": 1},
    {"kind": "spiked", "spikes": [{"size": 1, "exponent": 0.7}]},
]
SEARCHED_SIZES = [(2, 2), (4, 4), (3, 30), (30, 3), (12, 12), (60, 60)]


def random_plan(seed: int) -> Plan:
    """The signal puts the floors near the targets, where a plan is hardest to get right."""
    rng = np.random.default_rng([seed, 24])
    k, p, changed = rng.choice([2, 2, 2, 3]), int(rng.choice([6, 16, 40])), rng.choice([1, 4, 40])
    shape, step = rng.choice(np.array(COVARIANCES)), rng.uniform(2.5, 7) / min(changed, p) ** 0.5
    mean = {"kind": "fixed_count", "count": int(changed), "at": str(rng.choice(["first", "last"]))}
    populations = [
        {
            "n": 2,
            "mean": mean | {"size": float(step * sign)},
            "covariance": shape | {"scale": float(rng.choice([1, 1.5]))},
        }
        for sign in (0, 1, -1)[:k]
    ]
    noise = rng.choice(np.array(NOISES))
    scenario = Scenario.from_dict({"format": 1, "noise": noise, "populations": populations})
    targets, costs = rng.choice([0.02, 0.05, 0.1, 0.2, 0.3], k), rng.choice([1, 1, 4], k)
    return hdviz.plan_samples(scenario, p, targets, costs, bool(rng.random() < 0.75))


def errors_by_threshold(w: np.ndarray, move: bool) -> np.ndarray:
    """[threshold, population], from draws of w that are indexed [draw, population]."""
    thresholds = np.quantile(w, np.linspace(0, 1, 2001)) if move else np.zeros(1)
    below = [np.searchsorted(np.sort(each), thresholds) / len(w) for each in w.T]
    return np.column_stack([1 - below[0], below[1]])


def direct_search(plan: Plan, draws: int) -> float:
    """The least, over sizes and thresholds, of the worst error's excess in standard errors."""
    assert plan.scenario and plan.p
    scenario, p, targets = plan.scenario, plan.p, np.array(plan.goal.targets)
    k, runs = len(targets), plan.scenario.at(p).runs
    X = np.asarray(hdviz.draw_samples(sized(scenario, [draws] * k), p)[0]).reshape(k, draws, 1, p)
    known = ((X - runs.expand(runs.means)) ** 2).sum(axis=-1)  # as with unlimited samples
    if k == 2:
        statistics = [draw_statistic(sized(scenario, n), p, draws) for n in SEARCHED_SIZES]
        statistics.append((known[..., 0] - known[..., 1]).T / 2)
        errors = [errors_by_threshold(w, plan.goal.move_threshold) for w in statistics]
    else:
        models = (sized(scenario, np.resize(n, k)) for n in SEARCHED_SIZES)
        errors = [hdviz.simulate_errors(each, [p], draws)["error"].to_numpy() for each in models]
        errors.append((known.argmin(axis=-1) != np.arange(k)[:, None]).mean(axis=1))
    return float(excess(np.vstack(errors), targets, draws).min())


def excess(errors: np.ndarray, targets: Any, draws: int) -> np.ndarray:
    spread = np.sqrt(np.multiply(targets, np.subtract(1, targets)) / draws)
    return np.asarray((errors - targets) / spread).max(axis=-1)


def checked(plan: Plan, draws: int) -> dict[str, Any]:
    """`excess` is negative where the targets were met: at the plan, or anywhere if it has none."""
    if plan.sizes is None:
        answer = "no size is enough" if plan.obstacle else "too close to tell"
        return {"answer": answer, "excess": direct_search(plan, draws), "use": np.nan}
    draws = min(draws, draws * 400 // sum(plan.sizes))
    errors = hdviz.simulate_plan(plan, replicates=draws)["error"].to_numpy()
    use = (errors / plan.goal.targets).max() if max(plan.sizes) > 5 else np.nan
    worst = float(excess(errors, plan.goal.targets, draws))
    return {"answer": f"plan, {plan.method}", "excess": worst, "use": use}


def main() -> None:
    seeds = range(1000, 1000 + (int(sys.argv[1]) if sys.argv[1:] else 40))
    table = pd.DataFrame([checked(random_plan(seed), 20_000) for seed in seeds])
    groups = table.groupby("answer")
    summary = groups["excess"].agg(["size", "min", "max"]).assign(use=groups["use"].median())
    print(summary.round(2).to_string())


if __name__ == "__main__":
    main()
