"""Running the steps: those that look at one sample, and those learned from a training set."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from hdviz.analysis.blocks import by_rows
from hdviz.analysis.checks.samples import Samples, require_variation
from hdviz.analysis.preprocessing.declaration import Option, PreprocessingStep
from hdviz.analysis.preprocessing.steps import Keywords
from hdviz.analysis.preprocessing.summary import FeatureSummary, summarise
from hdviz.analysis.separation import best, members_of, squares
from hdviz.arrays import Flags, Floats, Integers
from hdviz.caching import cached_property
from hdviz.progress import Steps

STEPS: dict[str, PreprocessingStep] = {
    each.name: each.metadata["step"] for each in fields(Keywords)
}


@dataclass(frozen=True, eq=False)
class Transform:
    """What a training set taught. A missing value becomes the training mean of its feature."""

    kept: Integers | slice
    origin: Floats
    means: Floats  # measured from the origin
    weights: Floats

    def __call__(self, values: Floats) -> Floats:
        result = values[:, self.kept] - self.origin
        if (absent := np.isnan(result)).any():
            np.copyto(result, self.means, where=absent)
        if (self.weights != 1).any():
            result *= self.weights
        return result


@dataclass(kw_only=True, unsafe_hash=True)
class Preprocessing(Keywords):
    """A value for each step, checked. Change one with `dataclasses.replace`."""

    def __post_init__(self) -> None:
        for name, step in STEPS.items():
            if (value := getattr(self, name)) is not getattr(Keywords, name):
                setattr(self, name, step.read(value, name))

    @cached_property
    def _in_use(self) -> list[tuple[PreprocessingStep, Any]]:
        """Those that come `first`, and then the others as declared."""
        given = [(step, getattr(self, name)) for name, step in STEPS.items()]
        used = [(step, value) for step, value in given if value is not None and value is not False]
        return sorted(used, key=lambda pair: not pair[0].option(pair[1]).first)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in STEPS}

    @property
    def _options(self) -> list[Option]:
        return [step.option(value) for step, value in self._in_use]

    @property
    def whole_rows(self) -> bool:
        """Whether a new sample needs every feature."""
        return any(option.whole_rows for option in self._options)

    def judges(self, samples: Samples) -> bool:
        """Whether `judge` can change anything."""
        learning = ((step.keeps or step.weighs) and not step.for_gaps for step, _ in self._in_use)
        return bool(samples.missing or any(learning))

    def width(self, p: int) -> int:
        """How many of p features reach the rule."""
        return min(self.select or p, p)

    def sentences(self, samples: Samples) -> list[str]:
        """For the methods of a paper."""
        texts = (
            step.sentence(value, samples) if step.sentence else step.option(value).sentence
            for step, value in self._in_use
        )
        return list(filter(None, texts))

    def per_sample(self, values: Floats) -> Floats:
        """The steps that learn nothing, and so may run before the folds are made."""
        for option in self._options:
            if option.each_sample and len(values):
                values = option.each_sample(values)
        return values

    def table_steps(self, values: Floats) -> Steps[Floats]:
        """`per_sample` for a whole study, which must still vary afterwards."""
        if any(option.each_sample for option in self._options):
            values = yield from by_rows(self.per_sample, values)
            require_variation(values, " once each sample is normalised")
        return values

    def judge(self, features: FeatureSummary) -> tuple[Flags, Floats]:
        """Which features the steps that learn keep, before any selection, and their weights."""
        weights = (features.present > 0).astype(float)
        for step, value in self._in_use:
            if step.keeps and (kept := features.kept & step.keeps(features, value)).any():
                features = features._replace(kept=kept)
            if step.weighs:
                weights = weights * (factors := step.weighs(features, value))
                features = features._replace(
                    means=features.means * factors, spreads=features.spreads * factors
                )
        return features.kept, weights

    def learn(self, train: Floats, classes: Integers | None = None) -> tuple[Transform, Floats]:
        """Fit the other steps to the output of `per_sample`, and apply them to it.

        Without `classes`, nothing is selected.
        """
        rows, origin, means, features = summarise(train, classes)
        usable, weights = self.judge(features)
        kept: Integers | slice = slice(None) if usable.all() else np.flatnonzero(usable)
        if self.select and classes is not None:
            # Rounded, so that features that tie do so in any unit.
            shares = squares(rows, members_of(classes)).share.round(12)
            kept = best(np.where(usable, shares, -1), min(self.select, int(usable.sum())))
        rows = rows[:, kept]
        transform = Transform(kept, origin[kept], means[kept], weights[kept])
        if (transform.weights != 1).any():
            rows *= transform.weights
        return transform, rows
