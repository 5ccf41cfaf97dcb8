"""Two general-purpose classifiers, for reference."""

import numpy as np

from hdviz.arrays import Floats
from hdviz.rules.geometry import Geometry, reciprocal


def nearest_neighbour(split: Geometry) -> Floats:
    distances = split.query_norms[..., None] - 2 * split.cross + split.train_norms[..., None, :]
    nearest = [distances[..., members > 0].min(axis=-1) for members in split.members]
    return np.stack(nearest, axis=-1)


def linear_svm(split: Geometry) -> Floats:
    """Minus the decision function of scikit-learn's SVC with C = 1.

    The data are divided by one number, to a mean feature variance of 1: otherwise the meaning of
    C, and the time the solver takes, would depend on the unit of measurement.
    """
    from sklearn.svm import SVC

    unit = split.p * reciprocal(split.total_trace)
    gram, cross = split.gram * unit, split.cross * unit
    scores = np.empty((*cross.shape[:-1], len(split.sizes)))
    for batch in np.ndindex(cross.shape[:-2]):
        machine = SVC(kernel="precomputed").fit(gram[batch], split.classes)
        decision = machine.decision_function(cross[batch])
        scores[batch] = np.outer(decision, [1, -1]) if decision.ndim == 1 else -decision
    return scores
