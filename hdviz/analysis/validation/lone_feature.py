"""Whether one feature alone gives a result, as a specimen code or a leaked diagnosis would."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdviz.analysis.checks.cells import centred, column_blocks
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.learner import Learner
from hdviz.analysis.separation import members_of, squares
from hdviz.analysis.validation.held_out import held_out_steps
from hdviz.analysis.validation.intervals import clearly_larger
from hdviz.analysis.validation.performance import Outcomes, class_errors
from hdviz.analysis.validation.schemes import scheme_of
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError, Note
from hdviz.phrases import named, percent
from hdviz.progress import Stages, Steps
from hdviz.rules.geometry import Geometry, reciprocal, squared_norms

_AS_WELL = 0.03  # a feature alone may err this much more than the classifier
# A code may stand in a table twice. More twins than this are a band of a spectrum, or a pathway.
_TWIN_CORRELATION, _MOST_TWINS = 0.95, 2


@dataclass(frozen=True)
class LoneFeature:
    name: object
    twins: tuple[object, ...]  # features that say nearly the same
    error_without: float

    @property
    def finding(self) -> str:
        twins = f" and the nearly identical {named(self.twins)}" if self.twins else ""
        return (
            f"One feature, “{self.name}”, is enough for this result, and without it{twins} the "
            f"error is {percent(self.error_without)}."
        )

    @property
    def note(self) -> Note:
        advice = "Check that it is a measurement, and not a code or a consequence of the class."
        return Note(f"{self.finding} {advice}", code="lone_feature")


def lone_feature_steps(
    learner: Learner, outcomes: Outcomes, seed: int
) -> Steps[LoneFeature | None]:
    """The feature that does as well alone, and without which the classifier does clearly worse."""
    samples, stage = learner.samples, Stages(5)
    values, classes, names = samples.values, samples.classes, samples.feature_names
    error, chance = outcomes.error(outcomes.losses)[0], 1 - 1 / len(samples.labels)
    for column in (yield from stage(_candidate_steps(values, classes))):
        if _error_alone(values[:, column], classes) > error + _AS_WELL:
            continue
        twins = yield from stage(_twin_steps(values, column))
        if len(twins) > _MOST_TWINS:
            continue
        # Flattened, not dropped, since a classifier may pick columns by name.
        rest = values.copy()
        rest[:, [column, *twins]] = 0
        try:
            again = learner_of(learner.method, replace(samples, values=rest), seed)
            folds = scheme_of(again, seed, once=True).draws[0]
            answers = yield from stage(held_out_steps(again, folds))
            losses = (answers.predicted != classes).astype(float)
        except InputError:  # nothing is left to learn from
            losses = np.full(len(classes), chance)
        without = outcomes.error(losses)[0]
        much_worse = without >= min(2 * error, (error + chance) / 2)
        if much_worse and clearly_larger(losses, outcomes.losses, classes, samples.subjects):
            return LoneFeature(names[column], tuple(names[twins]), without)
    return None


def _candidate_steps(values: Floats, classes: Integers) -> Steps[list[int]]:
    """The feature whose class means differ most against its spread, and most as measured."""
    members, (between, shares) = members_of(classes), np.zeros((2, values.shape[1]))
    for block in column_blocks(values):
        found = squares(centred(values[:, block]), members)
        between[block], shares[block] = found.between, found.share
        yield block.start / len(shares)
    return list(dict.fromkeys([int(shares.argmax()), int(between.argmax())]))


def _error_alone(feature: Floats, classes: Integers) -> float:
    """Of the nearest class mean, on the values or on their ranks. It is only a screen."""
    forms = centred(np.column_stack([feature, pd.Series(feature).rank()]))
    means = Geometry(classes, 2).class_means(forms)
    nearest = np.abs(forms[:, None] - means).argmin(axis=1)
    return min(float(class_errors(classes, predicted).mean()) for predicted in nearest.T)


def _twin_steps(values: Floats, column: int) -> Steps[Integers]:
    own, correlations = centred(values[:, [column]])[:, 0], np.zeros(values.shape[1])
    own = own * reciprocal(np.sqrt(squared_norms(own[None])))
    for block in column_blocks(values):
        offsets = centred(values[:, block])
        correlations[block] = own @ offsets * reciprocal(np.sqrt(squared_norms(offsets.T)))
        yield block.start / len(correlations)
    correlations[column] = 0
    return np.flatnonzero(np.abs(correlations) >= _TWIN_CORRELATION)
