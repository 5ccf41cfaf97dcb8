"""Error against p: what the theory predicts, and what simulation finds."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

import numpy as np
import pandas as pd

from hdviz.analysis.evidence.intervals import wilson
from hdviz.arrays import Floats
from hdviz.model.scenario import Scenario, read_dims
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import Batch, run_experiment, single_threaded_blas
from hdviz.theory.exact import exact_errors
from hdviz.theory.joint import joint_confusion
from hdviz.theory.moments import moments_of


def population_table(dims: Sequence[int], k: int, **columns: Floats) -> pd.DataFrame:
    """One row for each p and population, from columns of shape (len(dims), k)."""
    index = {
        "p": np.repeat(np.array(dims, dtype=np.int64), k),
        "population": np.tile(np.arange(1, k + 1), len(dims)),
    }
    values = {name: np.ravel(column) for name, column in columns.items()}
    return pd.DataFrame(index | values, copy=False)


def predict_errors(scenario: Scenario, dims: Iterable[int], exact: bool = True) -> pd.DataFrame:
    """The theory's error for each p and population.

    `normal` is (2.3) for two populations and the unclipped bound (3.2) for more. `exact` is the
    true error of two Gaussian populations, and NaN where there is none or `exact` is false.
    With more than two populations, `joint` is the joint normal estimate, and `joint_as_j` its
    chance of the choice j.
    """
    dims, k = read_dims(dims), scenario.k
    settings = [scenario.at(p) for p in dims]
    moments = [moments_of(setting) for setting in settings]
    with single_threaded_blas():
        columns = {
            "normal": np.array(
                [m.normal_errors(s.sizes) for m, s in zip(moments, settings, strict=True)]
            ),
            "exact": exact_errors(settings) if exact else np.full((len(dims), k), np.nan),
        }
    if k > 2:
        confusion = np.array(list(map(joint_confusion, settings, moments)))
        columns["joint"] = (confusion * (1 - np.eye(k))).sum(axis=-1)
        columns |= {f"joint_as_{j + 1}": confusion[..., j] for j in range(k)}
    return population_table(dims, k, **columns)


def simulate_errors(
    scenario: Scenario,
    dims: Iterable[int],
    replicates: int = 2000,
    seed: int = 0,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The simulated `error` of rule (3.1), with its 95% Wilson interval from `low` to `high`.

    `as_j` is the share of points that were put in population j. Any executor gives the same
    table. All p share their standard draws, so the points of a curve are correlated.
    """
    settings = [scenario.at(p) for p in read_dims(dims)]
    return tally_errors(
        run_experiment(Confusion(), settings, replicates, seed, executor), scenario.k
    )


def tally_errors(batches: Iterable[Batch], k: int) -> pd.DataFrame:
    """The table of `simulate_errors`, from the batches that have arrived so far."""
    totals: dict[int, np.ndarray] = {}
    for batch in batches:
        totals[batch.p] = totals.get(batch.p, 0) + batch.result
    counts = np.array(list(totals.values()), dtype=np.int64).reshape(-1, k, k)
    trials = counts.sum(axis=-1)
    errors = trials - np.diagonal(counts, 0, 1, 2)
    low, high = wilson(errors, trials)
    choices = {f"as_{j + 1}": counts[..., j] / trials for j in range(k)}
    return population_table(
        list(totals), k, error=errors / trials, low=low, high=high, replicates=trials, **choices
    )
