"""The features that matter to the model that was chosen."""

from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.folds import deal_folds, train_and_test
from hdviz.analysis.inspection.differences import difference_steps
from hdviz.analysis.inspection.influence import influence_steps
from hdviz.analysis.learners.procedure import Procedure, own_procedure, with_copies_joined
from hdviz.analysis.learners.trainer import Trainer
from hdviz.analysis.preprocessing.pipeline import best
from hdviz.arrays import Floats, Integers
from hdviz.errors import Argument, InputError, quoted
from hdviz.progress import Steps, finish, part
from hdviz.rules.catalog import RULES

RESAMPLES = 20
_PARTS = 3  # a resample leaves out one of this many parts of the subjects


def among_the_best(p: int) -> int:
    """How many of p features count as the best: 20, or a quarter of a narrow table."""
    return min(20, max(1, p // 4))


def rank_features(
    classifier: Any, X: Any, y: Any, groups: Any = None, seed: int = 0, resamples: int = RESAMPLES
) -> pd.DataFrame:
    """Every feature, with the most important to the fitted classifier first.

    Parameters
    ----------
    classifier : DistanceClassifier or AutoClassifier
        It is fitted afresh, to all the samples and to each resample.
    X, y : array or DataFrame, array
        Samples × features, and each sample's class.
    groups : array, optional
        Each sample's subject. Subjects are tested and resampled whole.
    seed : int
        Of the resamples.
    resamples : int
        How many times to refit on two thirds of the subjects.

    Returns
    -------
    DataFrame
        Indexed by feature. `weight` is its share of the model's separation of the classes; the
        shares add up to 1, and a feature that only cancels noise in others can have a negative
        one. `effect` is the gap between the means of the `highest` and `lowest` class, in
        standard deviations within classes. `p_value` tests that feature alone, and `fdr` is the
        false discovery rate of the list of those that are at least as clear. `stability` is the
        share of resamples in which it has one of the 20 largest weights (with fewer than 80
        features, one of the largest quarter).

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> ranking = hdviz.rank_features(hdviz.DistanceClassifier(), data.features, data.labels)
    >>> list(ranking.columns)
    ['weight', 'effect', 'highest', 'lowest', 'p_value', 'fdr', 'stability']
    """
    return finish(
        ranking_steps(Samples.of(X, y, groups), own_procedure(classifier), seed, resamples)
    )


def ranking_steps(
    samples: Samples, procedure: Procedure, seed: int = 0, resamples: int = RESAMPLES
) -> Steps[pd.DataFrame]:
    """`rank_features`, in steps. Without resamples, `stability` is missing."""
    for name, value in [("seed", seed), ("resamples", resamples)]:
        if not isinstance(value, int | np.integer) or value < 0:
            remedy = f" is {quoted(value)}. Give a whole number from 0 up."
            raise InputError(Argument(name), remedy, code="out_of_range")
    samples = with_copies_joined(samples)
    trainer, p = procedure.trainer(samples), samples.values.shape[1]
    subsets = _resamples(samples, procedure, seed, resamples)
    share = 1 / (len(subsets) + 2)
    weights = yield from part(_weights(trainer, np.arange(len(samples.classes))), 0, share)
    counts = np.zeros(p)
    for done, rows in enumerate(subsets, start=1):
        again = yield from part(_weights(trainer, rows), done * share, share)
        leaders = best(again, among_the_best(p))
        counts[leaders] += again[leaders] > 0
        yield (done + 1) * share
    values = yield from trainer.table_steps()
    del trainer  # its ranks are as large as what follows
    table = yield from part(difference_steps(values, samples, seed), 1 - share, share)
    table.insert(0, "weight", weights)
    table["stability"] = counts / len(subsets) if subsets else np.nan
    table.index = samples.feature_names.to_flat_index().rename("feature")
    # A feature in use comes before any that is not, and those are in order of their evidence.
    return table.iloc[np.lexsort([-table.effect, table.p_value, -weights, weights == 0])]


def _weights(trainer: Trainer, rows: Integers) -> Steps[Floats]:
    trained = yield from part(trainer.fit_steps(trainer.samples.classes, rows), 0, 0.8)
    return (yield from part(influence_steps(trained, trainer.samples.values.shape[1]), 0.8, 0.2))


def _resamples(samples: Samples, procedure: Procedure, seed: int, count: int) -> list[Integers]:
    subsets = []
    for turn in range(-(-count // _PARTS)):
        folds = deal_folds(samples.classes, samples.subjects, _PARTS, seed * RESAMPLES + turn)
        subsets += [train for train, _ in train_and_test(folds)]
    rule, p = RULES.get(procedure.rule), procedure.preprocessing.width(samples.values.shape[1])
    return [
        rows
        for rows in subsets[:count]
        if rule is None or rule.defined(p, np.bincount(samples.classes[rows]))
    ]
