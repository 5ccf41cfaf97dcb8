"""A scenario's training samples, as data."""

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.model.scenario import DIMENSION, Scenario, read_scenario
from hdviz.model.seeds import read_seed
from hdviz.simulation.draws import Chunk
from hdviz.simulation.populations import Populations
from hdviz.simulation.runner import single_threaded_blas

MOST_VALUES = 2**26


def draw_samples(scenario: Scenario, p: int, seed: int = 0) -> tuple[Floats, Integers]:
    """Draw one training set from a scenario, to use like any other data.

    Parameters
    ----------
    scenario : Scenario
        Each population gives as many samples as its n at this p.
    p : int
        The number of features. Samples times features may be up to 67,108,864.
    seed : int, default 0
        The same seed gives the same samples. Use another for a test set.

    Returns
    -------
    X : ndarray of shape (samples, p)
    y : ndarray of shape (samples,)
        The population of each row, counted from 1.

    Examples
    --------
    >>> X, y = hdviz.draw_samples(hdviz.PRESETS["Figure 2.1"], 100)
    >>> X.shape, np.bincount(y).tolist()
    ((15, 100), [0, 5, 10])
    """
    setting = read_scenario(scenario).at(int(DIMENSION.read(p, "p")))
    chunk, samples = Chunk(read_seed(seed), 0, 1), sum(setting.sizes)
    if samples * setting.p > MOST_VALUES:
        raise InputError(
            f"{samples:,} samples at p = {setting.p:,} are more than the {MOST_VALUES:,} values "
            "that are drawn at once. Lower p or n.",
            code="too_large",
            argument="p",
        )
    with single_threaded_blas():
        drawn = Populations.at(setting).draw(chunk)
    labels = np.repeat(np.arange(1, scenario.k + 1), setting.sizes)
    return np.concatenate(drawn, axis=1)[0], labels
