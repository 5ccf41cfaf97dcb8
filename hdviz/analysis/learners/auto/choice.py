"""The automatic choice among candidates: an average in which the clearly worse have no say."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdviz.arrays import Floats, Integers
from hdviz.rules.distance import decide
from hdviz.rules.geometry import reciprocal

STANDARD_ERRORS = 2.0  # a candidate further behind would add only features that a model must keep
_WHITENING = " Whitening discounts the directions in which samples of one class vary most."
_ROUNDING = 1e-9  # candidates' scores have no unit, so a spread below this is no opinion


@dataclass(frozen=True, eq=False)
class Ensemble:
    """How each candidate did on the training data, and its share of the average.

    The first candidate is the paper's rule, the second is geometric, and the rest are whitened.
    """

    names: tuple[str, ...]
    errors: Floats
    weights: Floats

    @property
    def table(self) -> pd.DataFrame:
        """candidate, inner_error, kept, weight. The errors guide the choice and flatter it."""
        columns = {"inner_error": self.errors, "kept": self.weights > 0, "weight": self.weights}
        return pd.DataFrame({"candidate": self.names} | columns)

    @property
    def explanation(self) -> str:
        """What was chosen, and whether the paper's rule is part of it, in plain text."""
        best = self.errors.round(12).argmin()
        count, total = (self.weights > 0).sum(), len(self.weights)
        chosen = (
            f"The automatic choice averages {count} of its {total} candidate rules, giving more "
            "weight to those that did better on the training data."
            if count > 1
            else f"The automatic choice kept one of its {total} candidate rules."
        )
        if best == 0 and self.weights[0]:
            return f"{chosen} That includes the paper's rule, which nothing beat."
        leader = f"{chosen} None did better than “{self.names[best]}”."
        leader += _WHITENING if best > 1 else ""
        if self.weights[0]:
            return f"{leader} The average includes the paper's rule, which was not clearly worse."
        return (
            f"{leader} The paper's rule is left out: its balanced error there was "
            f"{self.errors[0]:.0%}, against {self.errors[best]:.0%}. Those figures flatter the "
            "winner; validation does not."
        )


def contrasts(scores: Floats) -> Floats:
    """Scores less what all classes share."""
    k = scores.shape[-1]
    return scores - (scores @ np.full(k, 1 / k))[..., None]  # NumPy's mean is slow on a short axis


class Contest:
    """Candidates' held-out scores (c, n, k). `held` (f, n) says which fold held out each row."""

    def __init__(self, scores: Floats, classes: Integers, subjects: Integers, held: Floats) -> None:
        self._judged, self._held = held.any(axis=0), held
        spreads = self._spread(contrasts(scores))
        self.units = reciprocal(spreads * (spreads > _ROUNDING))
        self._scores = contrasts(scores) * self.units[:, None, None]
        sizes = np.bincount(classes, self._judged)
        shares = self._judged * reciprocal(1.0 * sizes * np.count_nonzero(sizes))[classes]
        self._losses = (decide(scores) != classes) * shares
        self._losses[self.units == 0] = shares  # a rule that says nothing is never right
        self._order = np.argsort(subjects, kind="stable")
        self._starts = np.unique(subjects[self._order], return_index=True)[1]
        self.errors = self._losses.sum(axis=1)
        self.weights = self._weights(self._losses) if self.units.any() else np.eye(len(scores))[0]

    def multipliers(self) -> Floats:
        """Of each candidate's scores, so that the average's held-out scores have a spread of 1."""
        if not self.units.any():  # nothing could be held out, so the paper's rule stands
            return self.weights
        return self._normalised(self.weights) * self.units

    def held_out(self) -> Floats:
        """The average's scores (n, k), each by weights that the other folds chose; else NaN.

        With the final weights they would be flattered: on noise, some candidate is always lucky.
        """
        scores = np.full(self._scores.shape[1:], np.nan)
        for rows in self._held:
            if rows.any():
                weights = self._normalised(self._weights(self._losses * ~rows))
                scores[rows] = np.tensordot(weights, self._scores[:, rows], axes=1)
        return scores

    def _weights(self, losses: Floats) -> Floats:
        """exp(−t²), at t paired standard errors behind the best."""
        excess = losses - losses[losses.sum(axis=1).round(12).argmin()]
        # Summed by subject, because only subjects are independent.
        excess = np.add.reduceat(excess[:, self._order], self._starts, axis=1)
        behind = (excess.sum(axis=1) * reciprocal(np.linalg.norm(excess, axis=1))).round(9)
        weights = np.exp(-(behind**2)) * (behind <= STANDARD_ERRORS) * (self.units > 0)
        return weights * reciprocal(weights.sum())

    def _normalised(self, weights: Floats) -> Floats:
        return weights / (self._spread(np.tensordot(weights, self._scores, axes=1)) or 1)

    def _spread(self, scores: Floats) -> Floats:
        count = max(self._judged.sum(), 1) * scores.shape[-1]
        return np.sqrt((scores**2).sum(axis=(-1, -2)) / count)
