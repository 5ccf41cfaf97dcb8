"""The features that matter to the model that was chosen."""

from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.covariates.screening import screening_steps
from hdviz.analysis.folds import Folds, deal_folds
from hdviz.analysis.inspection.differences import difference_steps
from hdviz.analysis.inspection.influence import influence_steps
from hdviz.analysis.learners.classifiers import own_learner
from hdviz.analysis.learners.learner import OwnLearner
from hdviz.analysis.learners.procedure import Procedure, own_procedure
from hdviz.analysis.separation import best
from hdviz.arrays import Floats, Integers
from hdviz.model.parts import Number
from hdviz.model.seeds import read_seed
from hdviz.progress import Stages, Steps, finish, unshared
from hdviz.rules.catalog import RULES

RESAMPLES = 20
_RESAMPLES = Number("resamples", 0, 10**6, (0, 100), whole=True)
_PARTS = 3  # a resample leaves out one of this many parts of the subjects


def among_the_best(p: int) -> int:
    """How many of p features count as the best: 20, or a quarter of a narrow table."""
    return min(20, max(1, p // 4))


def rank_features(
    classifier: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    seed: int = 0,
    resamples: int = RESAMPLES,
    *,
    batches: Any = None,
    covariates: Any = None,
    consequences: Any = None,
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
    batches, covariates, consequences
        As for `cross_validate`. Effects and tests allow for the batches, and for whichever of the
        covariates, the depth and the share of missing values clearly go with the class.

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
    samples, procedure = Samples.of(X, y, groups, batches, covariates), own_procedure(classifier)
    return finish(ranking_steps(samples, procedure, seed, resamples, consequences), "Ranking")


def ranking_steps(
    samples: Samples,
    procedure: Procedure,
    seed: int = 0,
    resamples: int = RESAMPLES,
    consequences: Any = None,
) -> Steps[pd.DataFrame]:
    """`rank_features`, in steps. Without resamples, `stability` is missing."""
    seed, resamples = read_seed(seed), int(_RESAMPLES.read(resamples, "resamples"))
    learner, p = own_learner(procedure, samples), samples.values.shape[1]
    subsets = _resamples(samples, procedure, seed, resamples)
    screening = yield from unshared(screening_steps(samples, consequences))
    stage = Stages(len(subsets) + 2)
    weights = yield from stage(_weights(learner, np.arange(len(samples.classes))))
    counts = np.zeros(p)
    for rows in subsets:
        again = yield from stage(_weights(learner, rows))
        leaders = best(again, among_the_best(p))
        counts[leaders] += again[leaders] > 0
    values = yield from learner.table_steps()
    del learner  # its ranks are as large as what follows
    table = yield from stage(difference_steps(values, samples, screening, seed))
    table.insert(0, "weight", weights)
    table["stability"] = counts / len(subsets) if subsets else np.nan
    table.index = samples.feature_names.to_flat_index().rename("feature")
    table.attrs["labels"] = samples.labels.tolist()
    # A feature in use comes before any that is not, and those are in order of their evidence.
    return table.iloc[np.lexsort([-table.effect, table.p_value, -weights, weights == 0])]


def _weights(learner: OwnLearner, rows: Integers) -> Steps[Floats]:
    stage = Stages(2)
    trained = yield from stage(learner.fit_steps(learner.samples.classes, rows))
    return (yield from stage(influence_steps(trained, learner.samples.values.shape[1])))


def _resamples(samples: Samples, procedure: Procedure, seed: int, count: int) -> list[Integers]:
    subsets = []
    for turn in range(-(-count // _PARTS)):
        folds = deal_folds(samples.classes, samples.subjects, _PARTS, seed * RESAMPLES + turn)
        subsets += [train for train, _ in Folds(folds)]
    rule, p = RULES.get(procedure.rule), procedure.preprocessing.width(samples.values.shape[1])
    return [
        rows
        for rows in subsets[:count]
        if rule is None or rule.defined(p, np.bincount(samples.classes[rows]))
    ]
