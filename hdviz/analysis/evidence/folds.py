"""Folds and label permutations that keep each subject's samples together."""

from collections.abc import Iterator

import numpy as np

from hdviz.analysis.samples import class_table
from hdviz.arrays import Integers


def deal_folds(classes: Integers, subjects: Integers, count: int, seed: int = 0) -> Integers:
    """Each sample's fold. Subjects are shuffled and dealt class by class, as cards are.

    Each subject is its own fold if there are no more than `count`, or if a fold would otherwise
    take a whole class away from training.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    table = class_table(classes, subjects)
    if len(table) <= count:
        return subjects
    order = np.lexsort([np.random.default_rng(seed).permutation(len(table)), *table.T])
    folds = (np.argsort(order) % count)[subjects]
    spread, possible = class_table(classes, folds).sum(axis=0), table.sum(axis=0)
    return folds if ((spread > 1) | (possible == 1)).all() else subjects


def train_and_test(folds: Integers) -> Iterator[tuple[Integers, Integers]]:
    for fold in range(folds.max() + 1):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def permute_classes(
    classes: Integers, subjects: Integers, folds: Integers, rng: np.random.Generator
) -> Integers:
    """Labels that are as likely as the real ones if class has nothing to do with the features.

    Subjects of one class exchange labels whole; a subject seen in several classes has its own
    labels shuffled. Stratified folds depend on the labels through their class counts, so exchanges
    stay within a fold, which makes the test exact with the folds held fixed.
    """
    table = class_table(classes, subjects)
    pure = table.sum(axis=1) == 1
    blocks = np.zeros(len(table), dtype=int)
    if folds.max() + 1 < len(table):
        blocks[subjects] = folds
    whole = table.argmax(axis=1)
    whole[pure] = _shuffle_within(whole[pure], blocks[pure], rng)
    return np.where(pure[subjects], whole[subjects], _shuffle_within(classes, subjects, rng))


def _shuffle_within(values: Integers, blocks: Integers, rng: np.random.Generator) -> Integers:
    shuffled = np.empty_like(values)
    shuffled[np.argsort(blocks)] = values[np.lexsort([rng.random(len(values)), blocks])]
    return shuffled
