"""Nearest shrunken centroids, after Tibshirani, Hastie, Narasimhan and Chu (2002)."""

from collections.abc import Iterator

import numpy as np

from hdviz.arrays import Flags, Floats
from hdviz.rules.distance import decide
from hdviz.rules.geometry import inner, reciprocal, squared_norms
from hdviz.rules.split import Split

THRESHOLDS = 20  # part of the rule's definition, so saved models rely on it
INNER_FOLDS = 5  # likewise


class Centroids:
    """Each class mean's offset from the grand mean, in standard errors."""

    def __init__(self, split: Split) -> None:
        spread = np.sqrt(split.pooled_variances)
        weights = (spread > 0) * reciprocal(spread + _positive_median(spread))
        centre = (split.sizes / split.sizes.sum())[None] @ split.means
        self.errors = np.sqrt(1 / split.sizes - 1 / split.sizes.sum())
        self.offsets = (split.means - centre) * weights / self.errors[:, None]
        self.queries = (split.queries - centre) * weights

    def scores(self, threshold: Floats) -> Floats:
        """Squared distances to the shrunken centroids, less that to the grand mean."""
        kept = self.offsets - np.clip(self.offsets, -threshold, threshold)
        lengths = self.errors**2 * squared_norms(kept)
        return lengths[..., None, :] - 2 * self.errors * inner(self.queries, kept)


def shrunken_centroids(split: Split) -> Floats:
    whole = Centroids(split)
    return whole.scores(_best_threshold(split, whole))


def _best_threshold(split: Split, whole: Centroids) -> Floats:
    """The one with the least balanced error in inner folds; of several, the middle one."""
    spacing = np.abs(whole.offsets).max(axis=(-2, -1), keepdims=True) / THRESHOLDS
    losses = np.zeros((THRESHOLDS, *spacing.shape[:-2]))
    for held in _inner_folds(split):
        train, test = split.train[..., ~held, :], split.train[..., held, :]
        part, truth = Centroids(Split(train, split.classes[~held], test)), split.classes[held]
        scores = np.array([part.scores(step * spacing) for step in range(THRESHOLDS)])
        # A tie is no answer: it would reward a threshold that leaves nothing to decide by.
        wrong = (decide(scores) != truth) | (scores.argmin(axis=-1) != truth)
        losses += wrong @ (1 / split.sizes[truth])
    tied = np.cumsum(losses <= losses.min(axis=0) + 1e-9, axis=0)
    middle = (2 * tied >= tied[-1]).argmax(axis=0)
    return spacing * middle[..., None, None] * (split.pooled_df > 0)


def _inner_folds(split: Split) -> Iterator[Flags]:
    """Each class's subjects are dealt to the folds in turn. No class is held out whole."""
    subjects = np.arange(len(split.classes)) if split.subjects is None else split.subjects
    _, first, subjects = np.unique(subjects, return_index=True, return_inverse=True)
    folds = np.argsort(np.argsort(split.classes[first], kind="stable"))[subjects] % INNER_FOLDS
    for fold in range(INNER_FOLDS):
        emptied = (split.members @ (folds != fold) == 0)[split.classes]
        held = (folds == fold) & ~np.isin(subjects, subjects[emptied])
        if held.any():
            yield held


def _positive_median(values: Floats) -> Floats:
    """Along the last axis, without the zeros, so that constant features change nothing."""
    p, zeros = values.shape[-1], (values == 0).sum(axis=-1, keepdims=True)
    middle = np.minimum((p + zeros - np.array([1, 0])) // 2, p - 1)
    return np.take_along_axis(np.sort(values), middle, axis=-1).mean(axis=-1, keepdims=True)
