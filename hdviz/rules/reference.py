"""General-purpose classifiers, for reference."""

import numpy as np

from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.rules.geometry import NEGLIGIBLE, Geometry, reciprocal

SVM_PENALTY = 1.0  # C: scikit-learn's default
STEPS_A_SAMPLE = 5000  # the solver usually needs a few, and without a bound may never end


def nearest_neighbour(split: Geometry) -> Floats:
    distances = split.query_norms[..., None] - 2 * split.cross + split.train_norms[..., None, :]
    nearest = [distances[..., members > 0].min(axis=-1) for members in split.members]
    return np.stack(nearest, axis=-1)


def linear_svm(split: Geometry) -> Floats:
    """Minus the decision function of scikit-learn's SVC."""
    decisions = _decisions(split, "ovr")
    return decisions * [1, -1] if len(split.sizes) == 2 else -decisions


def linear_svm_corrected(split: Geometry) -> Floats:
    """After Nakayama, Yata and Aoshima (2017). A class scores its worst decision of any pair."""
    k = len(split.sizes)
    first, second = np.triu_indices(k, 1)
    # SVC's sign is for the second of two classes, but for the first of each pair among more.
    towards_second = _decisions(split, "ovo") * (1 if k == 2 else -1)
    excess, norms = split.traces / split.sizes, split.mean_norms
    gaps = norms[..., first] + norms[..., second] - 2 * split.mean_products[..., first, second]
    gaps = np.where(gaps > NEGLIGIBLE * split.total_trace[..., 0], gaps, 0)[..., None, :]
    towards_second -= (excess[..., first] - excess[..., second]) * reciprocal(gaps)
    against = np.full((*towards_second.shape[:-1], k, k), -np.inf)
    against[..., first, second], against[..., second, first] = towards_second, -towards_second
    return against.max(axis=-1)


def _decisions(split: Geometry, shape: str) -> Floats:
    """SVC's decision function, (..., m, columns).

    The data are divided by one number, to a mean feature variance of 1: otherwise the meaning of
    C, and the time the solver takes, would depend on the unit of measurement.
    """
    from sklearn import config_context
    from sklearn.svm import SVC

    unit = split.p * reciprocal(split.total_trace)
    gram, cross = split.gram * unit, split.cross * unit
    # New points' decisions scatter by about 1/√p, which the solver's error must stay far below.
    # Saved models are fitted again when they are opened, so at usual p it stays SVC's own.
    tolerance = 1e-3 if split.p <= 2**16 else 0.01 / split.p**0.5
    machine = SVC(
        C=SVM_PENALTY,
        kernel="precomputed",
        tol=tolerance,
        max_iter=max(10**6, STEPS_A_SAMPLE * len(split.classes)),
        decision_function_shape=shape,
    )
    decisions = []
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for batch in np.ndindex(cross.shape[:-2]):
            if machine.fit(gram[batch], split.classes).fit_status_:
                raise InputError(
                    "The SVM's solver did not settle, as happens when one direction holds nearly "
                    "all the variance. Scale the features, or choose another rule.",
                    code="not_converged",
                    argument="rule",
                )
            decisions.append(machine.decision_function(cross[batch]))
    return np.reshape(decisions, (*cross.shape[:-1], -1))
