"""Folds and label permutations that keep each subject's samples together."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hdviz.analysis.checks.samples import Samples, class_table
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


class Folds(Sequence[tuple[Integers, Integers]]):
    """The training and test rows of each fold, made as they are asked for."""

    def __init__(self, of_sample: Integers) -> None:
        self.of_sample = of_sample

    def __len__(self) -> int:
        return int(self.of_sample.max()) + 1

    def __getitem__(self, fold: Any) -> Any:
        if not (test := self.of_sample == fold).any():
            raise IndexError(fold)
        return np.flatnonzero(~test), np.flatnonzero(test)


def exchange_cells(
    classes: Integers, subjects: Integers, batches: Integers | None = None
) -> tuple[Integers, Integers]:
    """What carries a label (a code for each row), and the cell within which each of those may move.

    Subjects of one class exchange labels whole, with others from the same batches. A subject seen
    in several classes has its own labels shuffled, within each batch.
    """
    batches = np.zeros_like(classes) if batches is None else batches
    mixed = (class_table(classes, subjects).sum(axis=1) > 1)[subjects]
    visits = np.unique(class_table(batches, subjects), axis=0, return_inverse=True)[1][subjects]
    carriers = np.where(mixed, len(classes) + np.arange(len(classes)), subjects)
    _, first, carriers = np.unique(carriers, return_index=True, return_inverse=True)
    cells = np.where(mixed, len(classes) + subjects * (batches.max() + 1) + batches, visits)
    return carriers, np.unique(cells[first], return_inverse=True)[1]


class Shuffler:
    """Labels that are as likely as the real ones if class has nothing to do with the features.

    Stratified folds depend on the labels through their class counts, so exchanges stay within a
    fold, which makes a test exact with the folds held fixed.
    """

    def __init__(
        self,
        classes: Integers,
        subjects: Integers,
        folds: Integers,
        batches: Integers | None = None,
    ) -> None:
        self._carriers, cells = exchange_cells(classes, subjects, batches)
        first = np.unique(self._carriers, return_index=True)[1]
        if folds.max() < subjects.max():
            cells = np.unique(cells * (folds.max() + 1) + folds[first], return_inverse=True)[1]
        self._labels, self._cells = classes[first], cells
        self.cells = cells[self._carriers]  # of each row

    def draw(self, rng: np.random.Generator, count: int = 1) -> Integers:
        """(count, n) labels."""
        order = np.argsort(self._cells + rng.random((count, len(self._cells))), axis=1)
        shuffled = np.empty_like(order)
        shuffled[:, np.argsort(self._cells)] = self._labels[order]
        return shuffled[:, self._carriers]

    def log_arrangements(self, rows: Integers | slice = slice(None)) -> float:
        """The log of the number of ways to label the cells of these rows."""
        counts = np.zeros((self._cells.max() + 1, self._labels.max() + 1), dtype=int)
        np.add.at(counts, (self._cells, self._labels), 1)
        counts = counts[np.unique(self.cells[rows])]
        log_factorials = np.log(np.arange(len(self._cells) + 1).clip(1)).cumsum()
        return float(log_factorials[counts.sum(axis=1)].sum() - log_factorials[counts].sum())


def deal_blocks(samples: Samples, count: int, rng: np.random.Generator) -> Integers:
    """Each sample's block, such that labels can still be shuffled within a block.

    Each batch is cut into only as many pieces as can hold two subjects of two classes.
    """
    classes, subjects = samples.classes, samples.subjects
    carriers, cells = exchange_cells(classes, subjects, samples.batches)
    first = np.unique(subjects, return_index=True)[1]
    labels, cells = classes[first], cells[carriers[first]]
    blocks, start = np.zeros(len(first), dtype=int), 0
    for cell in rng.permutation(np.unique(cells)):
        members = rng.permutation(np.flatnonzero(cells == cell))
        sizes = np.bincount(labels[members], minlength=2)
        pieces = int(np.clip(np.sort(sizes)[-2] // 2, 1, count))
        for label in np.flatnonzero(sizes):
            blocks[members[labels[members] == label]] = start + np.arange(sizes[label]) % pieces
        start += pieces
    return (blocks % count)[subjects]


def draw_rows(classes: Integers, counts: Integers, rng: np.random.Generator) -> Integers:
    """`counts[i]` random rows of each class i, class by class."""
    return np.concatenate(
        [rng.permutation(np.flatnonzero(classes == i))[:count] for i, count in enumerate(counts)]
    )


def thinned(classes: Integers, most: int, rng: np.random.Generator) -> Integers:
    """All rows if there are few enough; otherwise about `most`, cutting the largest classes."""
    sizes = np.bincount(classes)
    caps = np.arange(2, most + 1)
    fitting = caps[np.minimum(sizes, caps[:, None]).sum(axis=1) <= most]
    return np.sort(draw_rows(classes, np.minimum(sizes, fitting.max(initial=2)), rng))
