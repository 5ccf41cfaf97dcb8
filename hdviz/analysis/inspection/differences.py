"""Each feature by itself: how far its class means differ, and whether chance could explain that."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from hdviz.analysis.blocks import blocks
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import Shuffler
from hdviz.analysis.preprocessing.summary import standardised
from hdviz.analysis.separation import members_of, squares
from hdviz.arrays import Floats, Integers
from hdviz.progress import Steps
from hdviz.rules.geometry import reciprocal

_PERMUTATIONS = 100


def difference_steps(table: Floats, samples: Samples, seed: int) -> Steps[pd.DataFrame]:
    """effect, highest, lowest, p_value and fdr, in the order of the table's features.

    A subject's samples of one class are averaged first, and if every subject is in every class they
    are compared within subjects. The F test is too keen on skewed or mostly zero features, so no
    p-value is below the share of features that do as well on shuffled labels.
    """
    k, p = len(samples.labels), table.shape[1]
    cells, unit = np.unique(samples.subjects * k + samples.classes, return_inverse=True)
    subjects, classes = np.divmod(cells, k)
    paired = len(cells) == k * (subjects.max() + 1)
    shuffled = Shuffler(classes, subjects, subjects).draw(
        np.random.default_rng(seed), _PERMUTATIONS
    )
    members = members_of(np.array([classes, *shuffled]))
    means, counts = np.empty((k, p)), np.empty(p)
    explained = np.empty((len(members), p), np.float32)
    real = np.empty(p)
    for block in blocks(p, max(len(table), members[..., 0].size), 2**19):
        rows = _by_subject(table[:, block], unit) if samples.repeated else table[:, block]
        if paired:
            rows = rows - _by_subject(rows, subjects)[subjects]
        means[:, block], counts[block], shares = _shares(rows, members)
        real[block], explained[:, block] = shares[0], shares * (counts[block] - 1)
        yield 0.8 * block.stop / p
    df = (counts / k - 1) * (k - 1) if paired else counts - k
    within = np.maximum(1 - real, 1e-12) * counts * reciprocal(df)
    p_values = np.where(
        df > 0, fdtrc(k - 1, np.maximum(df, 1), real * counts / (k - 1) * reciprocal(within)), 1
    )
    tested = (df > 0) & (np.ptp(explained, axis=0) > 0)
    as_good = np.zeros(p)
    order = np.argsort(explained[0])
    ordered = explained[0, order] * (1 - 1e-5)
    for some in blocks(_PERMUTATIONS, p, 2**21):
        null = np.sort(explained[1:][some][:, tested], axis=None)
        as_good[order] += len(null) - np.searchsorted(null, ordered)
        yield 0.8 + 0.2 * some.stop / _PERMUTATIONS
    p_values = np.maximum(p_values, as_good / max(_PERMUTATIONS * tested.sum(), 1))
    fdr = np.ones(p)
    fdr[tested] = _benjamini_hochberg(p_values[tested])
    return pd.DataFrame(
        {
            "effect": np.ptp(means, axis=0) * np.sqrt(reciprocal(within)),
            "highest": samples.labels[means.argmax(axis=0)],
            "lowest": samples.labels[means.argmin(axis=0)],
            "p_value": np.where(tested, p_values, 1),
            "fdr": fdr,
        }
    )


def _by_subject(rows: Floats, unit: Integers) -> Floats:
    return pd.DataFrame(rows).groupby(unit).mean().to_numpy()


def _shares(rows: Floats, members: Floats) -> tuple[Floats, Floats, Floats]:
    """The real class means in standard deviations, the counts of values, and for each labelling
    the share of a feature's variance that lies between classes. Missing values are left out.
    """
    present = ~np.isnan(rows)
    found = squares(standardised(rows)[0], members, None if present.all() else present)
    return found.means[0], present.sum(axis=0), found.share


def _benjamini_hochberg(p_values: Floats) -> Floats:
    order = np.argsort(p_values)[::-1]
    rates = np.empty_like(p_values)
    rates[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return rates
