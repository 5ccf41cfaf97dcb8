"""Samples to classify, and what a model makes of them."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.projection import Projection, projection_steps
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.prediction import Predictions, predict
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.upload.workbench import Memory, Workbench
from hdviz.analysis.validation.external import ExternalValidation, external_validation
from hdviz.data.dataset import Dataset, match_features
from hdviz.data.matching import match_columns, require_same_order
from hdviz.errors import InputError, Note
from hdviz.jobs import Job

_REMEMBERED = 4


@dataclass(frozen=True, eq=False)
class Classified:
    """`table` is that of the predictions, with any given class and that of the paper's rule."""

    model: Fitted
    table: pd.DataFrame
    notes: tuple[Note, ...]
    external: ExternalValidation | None
    moved: bool  # whether the threshold was moved by hand


def at_threshold(model: Fitted, threshold: float) -> Fitted:
    """0 leaves a model with whatever threshold its procedure gave it."""
    return model.with_threshold(threshold) if threshold else model


def _forecast(
    data: Dataset,
    absent: pd.Index,
    allow_absent: bool,
    threshold: float,
    model: Fitted,
    paper: Fitted | None = None,
) -> Classified:
    model = at_threshold(model, threshold)
    given = data.features[model.needed.difference(absent, sort=False)] if len(absent) else None
    notes = (
        () if given is None else match_columns(given, model.needed, allow_absent=allow_absent).notes
    )
    predictions: Predictions = predict(model, data.features)
    table, external = predictions.table.copy(), None
    if paper and not len(absent):
        table.insert(2, "paper's rule", predict(paper, data.features).table["predicted"])
    notes += predictions.notes
    if data.labels.notna().any():
        table.insert(2, "given class", data.labels.to_numpy())
        try:
            external = external_validation(
                predictions.scores,
                model.labels,
                data.labels,
                model.threshold,
                data.subjects,
                predictions.notes,
                table["trained_on"],
            )
        except InputError as error:  # the predictions stand, whatever the given classes are
            notes += () if error.code == "only_training_samples" else (error.note,)
    return Classified(model, table, notes, external, bool(threshold))


class NewSamples:
    """`data` has the features of `training`. A model can do without those that it does not use.

    `python` is an expression for the data set as it was given.
    """

    def __init__(
        self, given: Dataset, training: Dataset | Fitted, python: str, allow_absent: bool = False
    ) -> None:
        if isinstance(training, Fitted):
            require_same_order(given.features, training.feature_names, training.needed)
        wanted = training.needed if isinstance(training, Fitted) else training
        matched = match_features(given, wanted, allow_absent=True)
        codes = {note.code for note in matched.notes}
        self.absent = pd.Index([])
        if "absent_features" in codes:
            self.absent = matched.features.columns.difference(given.features.columns, sort=False)
        # Which features are missed depends on the model, and a saved one forgets the unused.
        later = (
            {"absent_features"}
            if isinstance(training, Dataset)
            else {"absent_features", "ignored_features"}
        )
        self.data = replace(matched, notes=tuple(n for n in matched.notes if n.code not in later))
        self.python, self.allow_absent = python, allow_absent
        self._remembered = Memory(_REMEMBERED)

    def forecast(
        self, model: Job[Fitted], threshold: float = 0, paper: Job[Fitted] | None = None
    ) -> Job[Classified]:
        work = partial(_forecast, self.data, self.absent, self.allow_absent, threshold)
        models = [model, paper] if paper else [model]
        return self._remembered(
            (model, threshold), lambda: Job.of("Classifying the new samples.", work, *models)
        )

    def projection(self, training: Samples, preprocessing: Preprocessing) -> Job[Projection]:
        work = partial(projection_steps, training, preprocessing, self.data.features)
        return self._remembered(preprocessing, lambda: Job("Placing the new samples.", work))


def unlabelled_rows(workbench: Workbench) -> NewSamples | None:
    """The rows of the training file that have no class."""
    data = workbench.data
    if not (rows := data.labels.isna()).any():
        return None

    def make() -> NewSamples:
        return NewSamples(Dataset(data.features[rows], data.labels[rows]), data, "")

    return workbench.remembered(unlabelled_rows, make)
