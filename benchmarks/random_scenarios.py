"""Random scenarios in which a rule's error is neither tiny nor a half, to try the lines on."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import hdviz
from hdviz.model.noise import Noise
from hdviz.theory.moments import moments_of


def _log_uniform(rng: Generator, low: float, high: float) -> int:
    return round(low * (high / low) ** rng.random())


def _covariance(rng: Generator, strong: bool) -> dict:
    """Every kind. If `strong` it has spikes that break (A-i), and otherwise none."""
    exponents = rng.uniform(*((0.55, 1) if strong else (0.1, 0.45)), rng.integers(1, 4))
    spikes = [{"size": 1, "exponent": each} for each in exponents.tolist()]
    spread = {"spread": float(rng.choice([0, 0, 0.5, 0.9]))}
    kinds = [
        {
            "kind": "spiked",
            "spikes": spikes,
            "direction": str(rng.choice(["axes", "along", "away"])),
        },
        {"kind": "factors", "spikes": spikes, "floor": 1, "weak_size": 0, "weak_exponent": 0},
        {"kind": "power_law", "decay": rng.uniform(*((0.6, 1.5) if strong else (0.05, 0.5)))},
    ]
    if strong:
        kinds += [{"kind": "compound_symmetry", "rho": rng.uniform(0.1, 0.7)} | spread]
    else:
        kinds += [
            {"kind": "identity"} | spread,
            {"kind": "power_toeplitz", "rho": rng.uniform(-0.6, 0.8), "q": 1} | spread,
            {"kind": "power_toeplitz", "rho": rng.uniform(0.1, 0.4), "q": rng.uniform(0.3, 2)},
            {"kind": "block", "rho": rng.uniform(0.1, 0.7), "size": int(rng.integers(2, 9))}
            | spread,
        ]
    return kinds[rng.integers(len(kinds))]


def _mean(rng: Generator) -> dict:
    at = str(rng.choice(["first", "last"]))
    return [
        {"kind": "dense", "exponent": 0},
        {"kind": "sparse", "support": rng.uniform(0.4, 0.9), "at": at},
        {"kind": "fixed_count", "count": int(rng.integers(3, 30)), "at": at, "exponent": 0},
    ][rng.integers(3)]


def random_scenarios(
    seed: int,
    dims: tuple[int, int],
    sizes: tuple[int, int] = (8, 80),
    strong: bool = False,
    noises: tuple[Noise, ...] = (hdviz.Gaussian(),),
    most: int = 2,
) -> Iterator[tuple[hdviz.Scenario, int]]:
    """Scenarios without end, each with a p. A fifth have covariances of different kinds."""
    rng = np.random.default_rng(seed)
    while True:
        p, k = _log_uniform(rng, *dims), rng.integers(2, most + 1)
        counts = [_log_uniform(rng, *sizes) for _ in range(k)]
        shapes = [_covariance(rng, strong) for _ in range(k)]
        # The larger p is, the less of a difference in scale or size decides everything.
        scales = np.exp(rng.normal(size=k) * min(0.25, 3 / p**0.5) * rng.integers(2))
        counts = counts if rng.random() < 0.5 else counts[:1] * k
        shapes = shapes if rng.random() < 0.2 else shapes[:1] * k
        means = [{"kind": "zero"}, *(_mean(rng) for _ in range(k - 1))]
        noise, z = noises[rng.integers(len(noises))], rng.uniform(0.4, 1.8)
        size = 1.0
        for _ in range(12):  # towards the z-score of the paper's rule that was drawn
            populations = [
                {
                    "n": counts[i],
                    "mean": means[i] | ({"size": size * (-1) ** i * (i + 1) / 2} if i else {}),
                    "covariance": shapes[i] | {"scale": float(scales[i])},
                }
                for i in range(k)
            ]
            spec = {"format": 1, "noise": noise.to_dict(), "populations": populations}
            scenario = hdviz.Scenario.from_dict(spec)
            moments = moments_of(scenario.at(p))
            found = moments.separation[0, 1] / 2 / moments.kappa(counts)[0, 1] ** 0.5
            size *= float(z / found) ** 0.5
        yield scenario, p
