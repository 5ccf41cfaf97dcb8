"""A data set with the settings under which it is analysed."""

from dataclasses import dataclass

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.upload.workbench import Evaluation, Workbench
from hdviz.caching import cached_property
from hdviz.data.dataset import Dataset


@dataclass(frozen=True)
class Analysis:
    """`title` is plain text, and `reading` the Python expression that gives the data set, if any.

    `threshold` moves the choice between two classes, once the procedure has been validated.
    `positive` is the one of the two whose recognition is called sensitivity.
    """

    title: str
    workbench: Workbench
    procedure: Procedure
    seed: int
    reading: str
    threshold: float = 0
    positive: int = 1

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

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Of the procedure and then, unless that is the same, of the paper's rule."""
        return self.workbench.evaluations(self.procedure, self.seed)

    @property
    def python(self) -> str:
        """The lines that define data, X, y, groups, batches and classifier."""
        data, classifier = self.data, f"classifier = {self.procedure.source}"
        if not self.reading:
            given = "# Run this where X, y, groups, batches and any new samples are defined."
            return f"{given}\nimport hdviz\n\n{classifier}"
        rows = "[known]" if data.labels.isna().any() else ""
        lines = [
            "import hdviz\n",
            f"data = {self.reading}",
            "known = data.labels.notna()" if rows else "",
            f"X, y = data.features{rows}, data.labels{rows}",
            f"groups = {'None' if data.subjects is None else f'data.subjects{rows}'}",
            f"batches = {'None' if data.batches is None else f'data.batches{rows}'}",
            classifier,
        ]
        return "\n".join(filter(None, lines))
