"""The law of w = (Yᵢ − Yⱼ)/2: simulated, exact and normal, side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from hdviz.arrays import Floats
from hdviz.model.scenario import Scenario
from hdviz.rules.catalog import Form
from hdviz.simulation.experiments import Statistic
from hdviz.simulation.runner import gather, run_experiment
from hdviz.theory.exact import exact_laws, why_no_exact
from hdviz.theory.moments import moments_of, normal_error

GRID = np.linspace(-5, 5, 101)
LEVELS = ndtr(np.linspace(-2.8, 2.8, 29))
BIN_WIDTH = 0.25  # in standard deviations
SIDES = (-1, 1)  # the sign of E(w) for the first and the second population of a pair


@dataclass(frozen=True, eq=False)
class Law:
    """w for points from one population at one p, in the units (w − centre)/spread of (2.2)."""

    p: int
    population: int  # from 1
    rival: int
    side: int
    corrected: bool
    separation: float  # Δ
    spread: float  # √κ
    shift: float  # the mean in these units: zero unless the bias correction is off
    exact: pd.DataFrame | None = None  # z, density, below
    exact_error: float = np.nan
    exact_width: float = np.nan  # the standard deviation in these units
    draws: Floats | None = None  # sorted
    histogram: pd.DataFrame | None = None  # z, density, error

    @property
    def threshold(self) -> float:
        """Where w = 0."""
        return -self.side * self.separation / 2 / self.spread

    @property
    def normal_error(self) -> float:
        return float(normal_error(self.separation, self.spread**2))

    @property
    def simulated_error(self) -> float:
        return np.nan if self.draws is None else float(self.is_error(self.draws).mean())

    def standardised(self, z: Floats) -> Floats:
        """With mean 0 and variance 1, so that only the law's shape is left.

        κ is the variance with the correction. Without it, the exact law or the draws give it.
        """
        width = 1 if self.corrected else self.exact_width
        if np.isnan(width) and self.draws is not None:
            width = float(self.draws.std()) or 1
        return (z - self.shift) / width

    def is_error(self, z: Floats) -> np.ndarray:
        return z >= self.threshold if self.side < 0 else z < self.threshold

    def with_draws(self, w: Floats) -> "Law":
        """And their histogram, in which the threshold falls between two bins."""
        draws = np.sort((w - self.side * self.separation / 2) / self.spread)
        start = self.shift - 6 + (self.threshold - self.shift + 6) % BIN_WIDTH
        edges = start + BIN_WIDTH * np.arange(48)
        z, counts = edges[1:] - BIN_WIDTH / 2, np.diff(np.searchsorted(draws, edges))
        bins = {"z": z, "density": counts / len(draws) / BIN_WIDTH, "error": self.is_error(z)}
        return replace(self, draws=draws, histogram=pd.DataFrame(bins, copy=False))

    def quantiles(self) -> tuple[Floats, Floats | None, Floats | None]:
        """The normal, simulated and exact quantiles at the same levels, standardised."""
        simulated = exact = None
        if self.draws is not None:
            simulated = self.standardised(np.quantile(self.draws, LEVELS))
        if self.exact is not None:
            exact = self.standardised(np.interp(LEVELS, self.exact.below, self.exact.z))
        return ndtri(LEVELS), simulated, exact


def theoretical_laws(
    scenario: Scenario, p: int, pair: tuple[int, int], corrected: bool, exact: bool = True
) -> list[Law]:
    """The two laws of a pair, before any simulation."""
    setting, (i, j) = scenario.at(p), pair
    moments = moments_of(setting)
    spreads = np.sqrt(moments.kappa(setting.sizes)[[i, j], [j, i]])
    noise = [setting.operators[m].trace() / setting.sizes[m] for m in pair]
    shifts = (
        0 if corrected or math.isclose(*noise, rel_tol=1e-13) else (noise[0] - noise[1]) / 2
    ) / spreads
    curves: list[pd.DataFrame | None] = [None, None]
    errors, widths = np.full((2, 2), np.nan)
    if exact and why_no_exact(setting) is None:
        law = exact_laws([setting], pair, Form("distance", corrected))
        errors, widths = law.exceeds(), np.sqrt(law.variance) / spreads
        density, below = law.standard_curves(GRID)
        # The second law is that of −w, so it is read backwards.
        density[1], below[1] = density[1, ::-1], 1 - below[1, ::-1]
        curves = [
            pd.DataFrame({"z": shift + width * GRID, "density": f / width, "below": cdf})
            for shift, width, f, cdf in zip(shifts, widths, density, below, strict=True)
        ]
    separation = float(moments.separation[i, j])
    return [
        Law(
            p=p,
            population=pair[m] + 1,
            rival=pair[1 - m] + 1,
            side=SIDES[m],
            corrected=corrected,
            separation=separation,
            spread=spreads[m],
            shift=shifts[m],
            exact=curves[m],
            exact_error=errors[m],
            exact_width=widths[m],
        )
        for m in range(2)
    ]


def draw_statistic(
    scenario: Scenario,
    p: int,
    replicates: int,
    seed: int = 0,
    pair: tuple[int, int] = (0, 1),
    corrected: bool = True,
) -> Floats:
    """w for a new point from each population of a pair: (replicates, 2)."""
    return gather(run_experiment(Statistic(pair, corrected), [scenario.at(p)], replicates, seed))[p]


def with_draws(laws: Sequence[Law], draws: Floats) -> list[Law]:
    return [law.with_draws(w) for law, w in zip(laws, draws.T, strict=True)]


def simulated_laws(scenario: Scenario, p: int, replicates: int) -> list[Law]:
    """The first two populations' laws with their draws, and without the exact curves."""
    laws = theoretical_laws(scenario, p, (0, 1), corrected=True, exact=False)
    return with_draws(laws, draw_statistic(scenario, p, replicates))


def distances_from_normal(laws: Sequence[Law]) -> pd.DataFrame:
    """Kolmogorov's distance of each standardised law from N(0, 1).

    `exact`, and `simulated` with a 95% interval by the Dvoretzky-Kiefer-Wolfowitz inequality.
    """
    rows = []
    for law in laws:
        exact = simulated = margin = np.nan
        if law.exact is not None:
            normal = ndtr(law.standardised(law.exact.z.to_numpy()))
            exact = float(np.abs(law.exact.below.to_numpy() - normal).max())
        if law.draws is not None:
            count = len(law.draws)
            gaps = (np.arange(count) + 0.5) / count - ndtr(law.standardised(law.draws))
            simulated, margin = np.abs(gaps).max() + 0.5 / count, 1.358 / count**0.5
        low, high = np.clip([simulated - margin, simulated + margin], 0, 1)
        rows.append((law.p, law.population, exact, simulated, low, high))
    return pd.DataFrame(rows, columns=["p", "population", "exact", "simulated", "low", "high"])


def kappa_shares(scenario: Scenario, dims: Sequence[int], pair: tuple[int, int]) -> pd.DataFrame:
    """The terms of κᵢⱼ for the first population of a pair. Columns: p, term, value, share."""
    rows = []
    for p in dims:
        setting = scenario.at(p)
        terms = {
            name: t[pair] for name, t in moments_of(setting).kappa_terms(setting.sizes).items()
        }
        rows += [(p, name, value, value / sum(terms.values())) for name, value in terms.items()]
    return pd.DataFrame(rows, columns=["p", "term", "value", "share"])
