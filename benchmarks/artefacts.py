"""Tables in which something other than the class differs, with or without a real difference too.

Each takes the classes, a generator, the artefact's `strength` (1 is strong, 0 none), and each
value's real `shift` in standard deviations. It gives the table and its covariates.
"""

import numpy as np
import pandas as pd


def _counts(y, rng, strength, shift, scatter):
    depth = 1.5 ** (strength * y) * rng.lognormal(0, scatter, len(y))
    means = rng.lognormal(2, 1.5, shift.shape[1]) * depth[:, None] * np.exp(0.45 * shift)
    return rng.poisson(rng.gamma(10, means / 10)).astype(float)


def depth(y, rng, strength, shift):
    return _counts(y, rng, strength, shift, 0.15), None


def fixed_depth_logged(y, rng, strength, shift):
    return np.log2(1 + _counts(y, rng, strength, shift, 0)), None


def _intensities(rng, shift):
    return rng.normal(25, 2, shift.shape[1]) + 0.7 * (rng.normal(size=shift.shape) + shift)


def random_gaps(y, rng, strength, shift):
    lost = rng.random(shift.shape) < 0.05 + 0.3 * strength * y[:, None]
    return np.where(lost, np.nan, _intensities(rng, shift)), None


def less_loaded(y, rng, strength, shift):
    """Less material was injected, so more falls below the limit of detection."""
    values = _intensities(rng, shift) + (rng.normal(0, 0.2, len(y)) - 0.7 * strength * y)[:, None]
    return np.where(values + rng.normal(0, 0.5, shift.shape) < 23.5, np.nan, values), None


def age(y, rng, strength, shift):
    years = rng.normal(50, 8, len(y)) + 12 * strength * y
    slopes = rng.normal(0, 0.06, shift.shape[1]) * (rng.random(shift.shape[1]) < 0.3)
    fields = {"age": years.round(), "sex": rng.choice(["F", "M"], len(y))}
    return rng.normal(size=shift.shape) + shift + np.outer(years, slopes), pd.DataFrame(fields)


def sex(y, rng, strength, shift):
    male = rng.random(len(y)) < 0.5 + 0.7 * strength * (y - 0.5)
    values = rng.normal(size=shift.shape) + shift
    values[:, -15:] += 4 * male[:, None]
    return values, pd.DataFrame({"sex": np.where(male, "M", "F")})


def _drift(y, rng, strength, shift, shape):
    order = np.argsort(np.argsort(strength * y + rng.random(len(y)))) + 1
    drift = np.outer(shape(order / len(y)), rng.normal(0, 1.5, shift.shape[1]))
    return rng.normal(size=shift.shape) + shift + drift, pd.DataFrame({"injection_order": order})


def drift(y, rng, strength, shift):
    return _drift(y, rng, strength, shift, lambda time: time)


def settling_drift(y, rng, strength, shift):
    return _drift(y, rng, strength, shift, lambda time: np.exp(-3 * time))


def oversampled(y, rng, strength, shift):
    """Only 8 of the second class were measured, and SMOTE made the rest."""
    values = rng.normal(size=shift.shape) + shift
    measured, made = np.split(np.flatnonzero(y), [8 if strength else len(y)])
    for row in made:
        first, second = values[rng.choice(measured, 2, replace=False)]
        values[row] = first + rng.random() * (second - first)
    return values.round(3), None


ARTEFACTS = {
    "Cases sequenced 1.5 times as deep": depth,
    "The same exactly, on a log scale": fixed_depth_logged,
    "35% missing at random against 5%": random_gaps,
    "Less loaded, with a detection limit": less_loaded,
    "Cases are older": age,
    "Cases are mostly male": sex,
    "Drift, and cases were run last": drift,
    "The same with a drift that settles": settling_drift,
    "The small class was oversampled": oversampled,
}
