"""What the linear rules share: the variance and the shape of their statistic."""

from dataclasses import replace

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.catalog import Form
from hdviz.theory.exact import Pair, both_laws
from hdviz.theory.quadratic import QuadraticLaw
from hdviz.theory.spectrum import (
    Spectrum,
)


def linear_variance(on_signal: Floats, noise: Floats, n: Floats, shares: Floats) -> Floats:
    """κ of a linear rule, (..., 2), from δ′AΣᵢAδ and tr(AΣᵢAΣⱼ).

    Each class's centre carries its share of that class's noise: 1/n if it is the plain mean.
    """
    centres = (noise @ shares[..., None])[..., 0] + (on_signal / n)[..., ::-1]
    return on_signal + centres + intercept_variance(noise, n)


def intercept_variance(noise: Floats, n: Floats) -> Floats:
    """The part that the lengths of the centres' noise add, whatever the new point."""
    return (np.diagonal(noise, 0, -2, -1) / (2 * n**2)).sum(axis=-1, keepdims=True)


def shaped_errors(z: Floats, weighted: Spectrum, sizes: Floats) -> Floats:
    """The chance of falling z standard deviations short, (settings, 2).

    A linear rule's statistic has nearly the shape of the centroid rule's on the spectrum as the
    rule weighs it. That matters where a few directions make it far from normal.
    """
    nothing = np.empty((len(z), 2, 0, 0))
    values, counts, signal = map(np.abs, weighted)
    pair = Pair(sizes, signal**0.5, values, counts, nothing)
    law = QuadraticLaw.stack(both_laws(pair, Form("distance")))
    centred = replace(law, mean=0 * law.mean)
    return centred.exceeds(z.T.ravel() * np.sqrt(law.variance)).reshape(2, -1).T
