"""A data set with the settings under which it is analysed."""

from dataclasses import dataclass
from functools import cached_property

from hdviz.analysis.procedure import Procedure
from hdviz.analysis.samples import Samples
from hdviz.data.dataset import Dataset
from hdviz.report.analyses import Analyses, Trial
from hdviz.report.script import opening_lines


@dataclass(frozen=True)
class Case:
    """`title` is plain text, and `reading` the Python expression that gives the data set."""

    title: str
    analyses: Analyses
    procedure: Procedure
    seed: int
    reading: str

    @property
    def data(self) -> Dataset:
        return self.analyses.data

    @property
    def samples(self) -> Samples:
        return self.analyses.samples

    @cached_property
    def trials(self) -> list[Trial]:
        """Of the procedure and then, unless that is the same, of the paper's rule."""
        return self.analyses.trials(self.procedure)

    @property
    def python(self) -> str:
        """The lines that define data, X, y, groups, batches and classifier."""
        return opening_lines(self.reading, self.data, self.procedure)
