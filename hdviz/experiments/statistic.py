"""The law of the rule's statistic w as tables."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from hdviz.errors import Argument, InputError, quoted, require
from hdviz.experiments.normality import (
    SIDES,
    Law,
    distances_from_normal,
    kappa_shares,
    theoretical_laws,
    with_draws,
)
from hdviz.model.parts import Number
from hdviz.model.scenario import DIMENSION, Scenario, read_dims, read_scenario
from hdviz.simulation.experiments import Statistic
from hdviz.simulation.runner import gather, simulate, single_threaded_blas

DENSITY_COLUMNS = (
    *("p", "rival", "separation", "kappa", "slide"),
    *("population", "z", "simulated", "exact", "errs"),
)


def laws_by_p(
    scenario: Scenario,
    dims: Iterable[int],
    replicates: int,
    seed: int,
    populations: Sequence[int],
    corrected: bool,
) -> dict[int, list[Law]]:
    """With their draws and exact curves, from arguments that a user gave."""
    pair = _read_pair(populations, read_scenario(scenario).k)
    require(corrected, bool, "corrected", "Use True or False.")
    settings = [scenario.at(p) for p in read_dims(dims)]
    draws = gather(simulate(Statistic(pair, corrected), settings, replicates, seed))
    with single_threaded_blas():
        return {
            p: with_draws(theoretical_laws(scenario, p, pair, corrected), draws[p])
            for p in (setting.p for setting in settings)
        }


def _read_pair(populations: Sequence[int], k: int) -> tuple[int, int]:
    given = list(populations) if isinstance(populations, Iterable) else []
    population = Number("", 1, k, (1, k), whole=True)
    pair = [int(population.read(each, "populations")) - 1 for each in given]
    if len(pair) != 2 or pair[0] == pair[1]:
        raise InputError(
            Argument("populations"),
            f" is {quoted(populations)}. Give two different populations, such as (1, 2).",
            code="not_a_pair",
        )
    return pair[0], pair[1]


def check_normality(
    scenario: Scenario,
    dims: Iterable[int],
    replicates: int = 2000,
    seed: int = 0,
    populations: Sequence[int] = (1, 2),
    corrected: bool = True,
) -> pd.DataFrame:
    """How far the rule's statistic w = (Yᵢ − Yⱼ)/2 is from normal, at each p.

    Parameters
    ----------
    scenario : Scenario
    dims : iterable of int
        The numbers of features.
    replicates, seed : int
        How many values of w are simulated for each population, and from which random numbers.
    populations : pair of int
        i and j, counted from 1.
    corrected : bool
        Whether the rule subtracts tr(S)/n from each squared distance.

    Returns
    -------
    DataFrame
        One row for each `p` and `population` of the new point.

        - `separation` is Δ, `kappa` is κ, and `slide` is how far the mean of w lies from ∓Δ/2.
        - `error_simulated`, `error_exact` and `error_normal` are the chance that the `rival` scores
          better, which with more than two populations is only a part of the error. The last is
          (2.3), and assumes the correction.
        - `distance` is Kolmogorov's, from the normal law with the same mean and variance, with a
          95% interval from `distance_low` to `distance_high`. `distance_exact` is the true one.
        - The four `kappa_…` columns are the terms whose sum is κ.

    Examples
    --------
    >>> table = hdviz.check_normality(hdviz.PRESETS["Strong spikes"], [16, 1024], replicates=500)
    >>> table[["p", "population", "error_exact", "distance_exact"]].round(2)
          p  population  error_exact  distance_exact
    0    16           1         0.27            0.05
    1    16           2         0.31            0.05
    2  1024           1         0.25            0.10
    3  1024           2         0.29            0.10
    """
    laws = laws_by_p(scenario, dims, replicates, seed, populations, corrected)
    return normality_table(scenario, [law for pair in laws.values() for law in pair])


def _scale_of(law: Law) -> dict[str, float]:
    return {
        "p": law.p,
        "population": law.population,
        "rival": law.rival,
        "separation": law.separation,
        "kappa": law.spread**2,
        "slide": law.shift * law.spread,
    }


def normality_table(scenario: Scenario, laws: Sequence[Law]) -> pd.DataFrame:
    rows = []
    for law, distance in zip(laws, distances_from_normal(laws).itertuples(), strict=True):
        terms = kappa_shares(scenario, [law.p], (law.population - 1, law.rival - 1))
        names = "kappa_" + terms["term"].str.replace(" ", "_")
        rows.append(
            {
                **_scale_of(law),
                "error_simulated": law.simulated_error,
                "error_exact": law.exact_error,
                "error_normal": law.normal_error,
                "distance": distance.simulated,
                "distance_low": distance.low,
                "distance_high": distance.high,
                "distance_exact": distance.exact,
                **dict(zip(names, terms["value"], strict=True)),
            }
        )
    return pd.DataFrame(rows)


def statistic_density(
    scenario: Scenario,
    p: int,
    replicates: int = 2000,
    seed: int = 0,
    populations: Sequence[int] = (1, 2),
    corrected: bool = True,
) -> pd.DataFrame:
    """The law of the rule's statistic w at one p: its histogram, exact density and normal limit.

    Parameters
    ----------
    scenario : Scenario
    p : int
        The number of features.
    replicates, seed, populations, corrected
        As for `check_normality`.

    Returns
    -------
    DataFrame
        One row for each `population` of the new point and each bin, a quarter of √κ wide. The bin's
        centre is `w`, or `z` = (w ± Δ/2)/√κ. `simulated`, `exact` and `normal` are densities of z;
        `normal` is the limit with the correction. `errs` says whether the rival wins there.
        `p`, `rival`, `separation`, `kappa` and `slide` are as in `check_normality`.

    Examples
    --------
    >>> law = hdviz.statistic_density(hdviz.PRESETS["Figure 2.1"], 64)
    >>> (law.groupby("population")["exact"].sum() / 4).round(2).tolist()
    [1.0, 1.0]
    """
    p = int(DIMENSION.read(p, "p"))
    tables = []
    for law in laws_by_p(scenario, [p], replicates, seed, populations, corrected)[p]:
        assert law.histogram is not None
        z, exact = law.histogram["z"].to_numpy(), np.nan
        if law.exact is not None:
            exact = np.interp(z, law.exact["z"], law.exact["density"], np.nan, np.nan)
        columns = {
            "population": law.population,
            "w": law.side * law.separation / 2 + law.spread * z,
            "z": z,
            "simulated": law.histogram["density"],
            "exact": exact,
            "normal": np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi),
            "errs": law.histogram["error"],
        }
        tables.append(pd.DataFrame(columns | _scale_of(law)))
    return pd.concat(tables, ignore_index=True)


def laws_in(density: pd.DataFrame) -> list[Law]:
    """What can be drawn of the laws in a table of `statistic_density`."""
    laws = []
    for side, (population, rows) in zip(
        SIDES, density.groupby("population", sort=False), strict=True
    ):
        p, rival, separation, kappa, slide = (rows[name].iloc[0] for name in DENSITY_COLUMNS[:5])
        exact = pd.DataFrame({"z": rows["z"], "density": rows["exact"]}).dropna()
        bins = pd.DataFrame({"z": rows["z"], "density": rows["simulated"], "error": rows["errs"]})
        scale = separation, kappa**0.5, slide / kappa**0.5
        curve = exact if len(exact) else None
        laws.append(Law(int(p), population, rival, side, not slide, *scale, curve, histogram=bins))
    return laws
