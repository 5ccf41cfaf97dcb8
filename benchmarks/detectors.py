"""False alarms and finds of the checks, on tables of many kinds: see benchmarks/constants.py."""

from functools import cache

import numpy as np

import hdviz
from benchmarks.classifying import read_study, study_index


@cache
def _public(name: str) -> np.ndarray:
    return read_study(name)[0].to_numpy()


def _spectra(rng, n, p):
    bands = np.exp(-(((np.linspace(0, 1, p) - rng.random((5, 1))) / 0.08) ** 2))
    return rng.lognormal(0, 0.4, (n, 5)) @ bands + rng.normal(0, 0.01, (n, p))


KINDS = [
    lambda rng, n, p: rng.normal(size=(n, p)),
    lambda rng, n, p: rng.standard_t(2, (n, p)),
    lambda rng, n, p: rng.lognormal(rng.normal(5, 2, p), 1.2, (n, p)),
    lambda rng, n, p: (
        rng.lognormal(0, 0.3, (n, 1)) * rng.lognormal(rng.normal(5, 2, p), 0.3, (n, p))
    ),
    lambda rng, n, p: 1.0 * rng.poisson(rng.gamma(0.5, rng.lognormal(0, 2, p), (n, p))),
    lambda rng, n, p: 1.0 * rng.binomial(2, rng.uniform(0.05, 0.5, p), (n, p)),
    lambda rng, n, p: (
        rng.normal(size=(n, p)) + rng.normal(size=(n // 3, p))[rng.integers(n // 3, size=n)] / 2
    ),
    _spectra,
]


def table(rng: np.random.Generator, new: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A third are parts of the public studies, if those are there."""
    n, p = rng.choice([12, 30, 80]) + new, rng.choice([8, 40, 300])
    if rng.random() < 1 / 3 and (names := [name for name in study_index() if name != "khan"]):
        X = _public(rng.choice(names))  # Khan's has a real copy
        X = X[rng.permutation(len(X))[:n]][:, rng.permutation(X.shape[1])[: 5 * p]]
        return X, np.arange(len(X)) % 2
    return KINDS[rng.integers(len(KINDS))](rng, n, p), np.arange(n) % 2


def _codes(X: np.ndarray, y: np.ndarray) -> set[str]:
    try:
        return {note.code for note in hdviz.check_data(X, y).notes}
    except hdviz.InputError as error:
        return {error.code}


def judge_checks(seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, 1])
    X, y = table(rng)
    jitter, fault = X.std(axis=0) * rng.normal(size=X.shape), X.copy()
    if (code := ("copies", "copies", "wild_cells", "outlying_samples")[seed % 4]) == "copies":
        count, noise = (1, 0.02) if seed % 4 else (len(X) // 4, 0.25)
        fault[-count:] = (X + noise * jitter)[:count]
    elif code == "wild_cells":
        fault[3, 2] = 300 * np.abs(X).max()
    else:
        fault[3] += 6 * jitter[3]
    return {
        "false alarm": bool(_codes(X, y)),
        "in 3 features": bool(_codes(X[:, :3], y)),
        "found": code in _codes(fault, y),
    }


def judge_likeness(seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, 2])
    X, y = table(rng, new=8)
    fitted, new = hdviz.DistanceClassifier().fit(X[8:], y[8:]).fitted_, X[:8]
    changes = [new * 10, new / 10, new / 3, new + 20 * X.std(axis=0), new.copy()]
    changes[-1][:, 0] = 100 * np.abs(X).max()
    files = [changed[:size] for changed in changes for size in (1, 8)]
    return {
        "false alarm": fitted.unlike(new).mean(),
        "a fifth brighter": fitted.unlike(1.2 * new).mean(),
        "found": np.mean([fitted.unlike(f).mean() for f in files]),
    }
