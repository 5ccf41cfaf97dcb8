"""A procedure trained on some rows of a study and tried on others, for any labels.

Work that does not depend on the labels is done once, which is what makes permutation tests quick.
"""

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.calibration import calibrate
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.learners.single import SingleTrainer
from hdviz.analysis.learners.thresholds import shifted
from hdviz.arrays import Floats, Integers
from hdviz.progress import Steps, finish


class Scorer:
    """Rows are positions in `samples`, and `classes` labels all of them.

    Scores include the procedure's threshold, so the smallest always wins.
    """

    def __init__(self, samples: Samples, procedure: Procedure) -> None:
        self._procedure, self._trainer = procedure, procedure.trainer(samples)
        single = isinstance(self._trainer, SingleTrainer) and self._trainer.closed_form
        self.closed_form = single and procedure.targets is None

    def scores(self, classes: Integers, train: Integers, test: Integers) -> Floats:
        """(len(test), k), learned from `train` alone, which must hold every class."""
        return finish(self.score_steps(classes, train, test))

    def score_steps(self, classes: Integers, train: Integers, test: Integers) -> Steps[Floats]:
        scores, inner_scores = yield from self._trainer.score_steps(classes, train, test)
        return shifted(scores, self._procedure.threshold_from(inner_scores))

    def probabilities(self, classes: Integers, train: Integers, test: Integers) -> Floats:
        """(len(test), k), calibrated within `train`."""
        scores, inner_scores = finish(self._trainer.score_steps(classes, train, test))
        threshold = self._procedure.threshold_from(inner_scores)
        return calibrate(*inner_scores()).probabilities(scores, threshold)

    def left_out(self, classes: Integers) -> Floats:
        """Every sample's scores without it, at once. Only where there is a `closed_form`."""
        assert isinstance(self._trainer, SingleTrainer)
        return shifted(self._trainer.left_out(classes), self._procedure.threshold)
