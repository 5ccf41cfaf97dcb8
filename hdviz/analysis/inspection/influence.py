"""How much each feature adds to a fitted rule's separation of the classes.

Near the data, a class's score rises by some slope with each feature. That slope times the distance
of the class's mean from the others' is the feature's term; for a linear rule the terms add up
exactly to the gap between the classes' mean scores.
"""

import numpy as np

from hdviz.analysis.blocks import blocks
from hdviz.analysis.learners.auto.choice import contrasts
from hdviz.analysis.learners.learner import Trained
from hdviz.analysis.learners.single import SingleRule
from hdviz.arrays import Floats
from hdviz.progress import Steps
from hdviz.rules.geometry import Geometry, inner, reciprocal, squared_norms

_MOST_DIRECTIONS = 1000
_PROBED_NUMBERS = 2**24


def influence_steps(trained: Trained, p: int) -> Steps[Floats]:
    """Each of p features' share; 0 for those that the model does not use."""
    terms = trained.separation
    if terms is None:
        model = trained.model
        assert isinstance(model, SingleRule)
        terms = np.zeros(p)
        terms[model.transform.kept] = yield from _terms(model)
    return terms * reciprocal(terms.sum())


def _terms(model: SingleRule) -> Steps[Floats]:
    """Slopes are measured by moving a point, so that a new rule needs no formula for them."""
    rule, points = model.procedure.single, model.points
    means = points if rule.from_means else Geometry(model.classes, 0).class_means(points)
    centre = means.mean(axis=0)
    gaps = means - centre

    def change(moves: Floats) -> Floats:
        above, below = np.split(model.scores_at(np.vstack([centre + moves, centre - moves])), 2)
        return contrasts(above - below) / 2

    if rule.from_gram and len(points) < len(centre):
        # Such a rule sees only the span of its points.
        moves = points[:: 1 + len(points) // _MOST_DIRECTIONS] - centre
        moves *= np.sqrt(reciprocal(squared_norms(moves)))[:, None]
        length = np.sqrt(squared_norms(gaps).max())
        duals = np.linalg.pinv(inner(moves, moves), 1e-10, hermitian=True) @ change(moves * length)
        return -np.einsum("jk,kj->j", moves.T @ duals, gaps) * reciprocal(length)
    # One feature at a time. In a wide table, only those whose class means differ most clearly.
    steps = np.abs(gaps).max(axis=0)
    clarity = steps * reciprocal(points.std(axis=0))
    probed = np.argsort(-clarity, kind="stable")[: max(100, 4 * _PROBED_NUMBERS // len(steps))]
    terms = np.zeros(len(steps))
    for block in blocks(len(probed), len(steps), _PROBED_NUMBERS // 4):
        at = probed[block]
        moves = np.zeros((len(at), len(steps)))
        moves[np.arange(len(at)), at] = steps[at]
        terms[at] = -np.einsum("jk,kj->j", change(moves), gaps[:, at]) * reciprocal(steps[at])
        yield block.stop / len(probed)
    return terms
