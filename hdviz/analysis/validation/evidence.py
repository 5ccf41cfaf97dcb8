"""What a cross-validation found, and the verdict that follows from it."""

from dataclasses import dataclass

import pandas as pd

from hdviz.analysis.checks.data_check import DataCheck
from hdviz.analysis.learners.foreign import Foreign
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.validation.batches import BatchValidation
from hdviz.analysis.validation.explanation import Explanation, in_prose
from hdviz.analysis.validation.lone_feature import LoneFeature
from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.permutation import PermutationTest
from hdviz.errors import Note

SIGNIFICANCE = 0.05
# A batch effect alone can bring the error below chance, and then the test is the only guard.
SIGNIFICANCE_WITH_BATCHES = 0.025


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Performance):
    procedure: Procedure | Foreign
    scheme: str
    seed: int
    rows: pd.DataFrame  # sample, missing, fold (of the first draw)
    notes: tuple[Note, ...]
    test: PermutationTest | None = None
    check: DataCheck | None = None
    batches: BatchValidation | None = None
    lone: LoneFeature | None = None
    explanation: Explanation | None = None

    @property
    def p_value(self) -> float | None:
        return None if self.test is None else self.test.p_value

    @property
    def significance(self) -> float:
        """The largest p-value at which the classes are said to separate."""
        return SIGNIFICANCE_WITH_BATCHES if self.batches else SIGNIFICANCE

    @property
    def allowed_for(self) -> list[str]:
        """What the tests of single features allow for, as it stands in a sentence."""
        clear = self.explanation.screening.clear if self.explanation else []
        return [*(["the batches"] if self.batches else []), *map(in_prose, clear)]

    @property
    def verdict(self) -> str:
        if self.test is None:
            return "pending"
        if self.balanced_interval[1] >= self.chance:
            return "no_sign"
        if self.test.p_value <= self.significance:
            return "explained" if self.explanation and self.explanation.explains else "separates"
        return "confounded" if self.batches and self.batches.confounded else "no_sign"

    @property
    def separates(self) -> bool:
        return self.verdict == "separates"
