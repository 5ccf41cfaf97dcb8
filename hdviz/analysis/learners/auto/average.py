"""The fitted automatic rule: a short formula in each form of the data, with no training sample."""

from dataclasses import dataclass

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.learners.auto.choice import Ensemble
from hdviz.analysis.learners.auto.forms import RANKED, Form
from hdviz.analysis.preprocessing.ranks import ranks
from hdviz.arrays import Floats, Integers
from hdviz.rules.geometry import squared_norms


@dataclass(frozen=True, eq=False)
class Term:
    """What one form adds to the scores: z·coefficients + ‖z‖²·curvature."""

    form: Form
    coefficients: Floats  # (features, k)
    curvature: Floats  # (k,)


@dataclass(frozen=True, eq=False)
class Average:
    """The fitted automatic rule. Its scores are in units of the spread of held-out scores."""

    terms: tuple[Term, ...]
    offsets: Floats
    choice: Ensemble

    @property
    def columns(self) -> Integers | None:
        """The features that it reads; None if it needs whole rows."""
        if any(term.form.kind == RANKED for term in self.terms):
            return None
        return np.unique(np.concatenate([term.form.columns for term in self.terms]))

    def scores(self, table: Floats) -> Floats:
        """(m, k) for rows after the per-sample steps."""
        scores = np.tile(self.offsets, (len(table), 1))
        for rows in blocks(len(table), table.shape[1], least=4):
            for term in self.terms:
                z = term.form(self._read(term, table[rows]))
                scores[rows] += z @ term.coefficients + squared_norms(z)[:, None] * term.curvature
        return scores

    @staticmethod
    def _read(term: Term, rows: Floats) -> Floats:
        return ranks(rows).astype(np.float32) if term.form.kind == RANKED else rows
