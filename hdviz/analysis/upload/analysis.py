"""A data set with the settings under which it is analysed."""

from dataclasses import dataclass

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.upload.workbench import PAPER, Evaluation, Names, Workbench
from hdviz.analysis.validation.positive import positive_class
from hdviz.caching import cached_property
from hdviz.data.dataset import Dataset


@dataclass(frozen=True)
class Analysis:
    """`title` is plain text, and `reading` the Python expression that gives the data set, if any.

    `threshold` moves the choice between two classes, once the procedure has been validated.
    `detected` names the one of the two whose recognition is called sensitivity, and `prevalence` is
    how common it is where the classifier will be used. `consequences` is as for `cross_validate`.
    """

    title: str
    workbench: Workbench
    procedure: Procedure
    seed: int
    reading: str
    threshold: float = 0
    detected: object = None
    prevalence: float | None = None
    consequences: Names = None

    @property
    def positive(self) -> int:
        """The position of the class to detect."""
        return positive_class(self.samples.labels, self.detected)

    @property
    def data(self) -> Dataset:
        return self.workbench.data

    @property
    def samples(self) -> Samples:
        return self.workbench.samples

    @property
    def in_force(self) -> float:
        """The threshold that applies: the moved one, or else the procedure's own."""
        return self.threshold or self.procedure.threshold

    def evaluation_of(self, procedure: Procedure) -> Evaluation:
        return self.workbench.evaluation(procedure, self.seed, self.consequences)

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Of the procedure and then, unless that is the same rule, of the paper's rule."""
        own = self.procedure
        others = [] if own.rule == PAPER else [Procedure(PAPER, own.preprocessing)]
        return [self.evaluation_of(procedure) for procedure in (own, *others)]

    @property
    def covariate_arguments(self) -> list[str]:
        """As they stand in a call after `python`."""
        given = ["covariates=covariates"] if self.data.covariates.shape[1] else []
        named = self.consequences
        return given if named is None else [*given, f"consequences={list(named)!r}"]

    @property
    def python(self) -> str:
        """The lines that define data, X, y, groups, batches, covariates and classifier."""
        data, classifier = self.data, f"classifier = {self.procedure.source}"
        if not self.reading:
            given = "# Run this where X, y, groups, batches, covariates and any new samples exist."
            return f"{given}\nimport hdviz\n\n{classifier}"
        rows = "[known]" if data.labels.isna().any() else ""
        lines = [
            "import hdviz\n",
            f"data = {self.reading}",
            "known = data.labels.notna()" if rows else "",
            f"X, y = data.features{rows}, data.labels{rows}",
            f"groups = {'None' if data.subjects is None else f'data.subjects{rows}'}",
            f"batches = {'None' if data.batches is None else f'data.batches{rows}'}",
            f"covariates = data.covariates{rows}" if data.covariates.shape[1] else "",
            classifier,
        ]
        return "\n".join(filter(None, lines))
