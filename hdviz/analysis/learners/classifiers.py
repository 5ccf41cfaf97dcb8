"""Whatever a user may call a classifier, as a learner."""

from typing import Any

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto.learner import AutoLearner
from hdviz.analysis.learners.foreign import Foreign, ForeignLearner
from hdviz.analysis.learners.learner import Learner, OwnLearner
from hdviz.analysis.learners.procedure import AUTO, Procedure, procedure_of
from hdviz.analysis.learners.single import RuleLearner


def method_of(classifier: Any) -> Procedure | Foreign:
    """From a rule's key, one of hdviz's estimators or any other classifier."""
    if isinstance(classifier, Foreign):
        return classifier
    return procedure_of(classifier) or Foreign(classifier)


def learner_of(classifier: Any, samples: Samples, seed: int = 0) -> Learner:
    """It computes nothing yet. `seed` fixes whatever another library leaves to chance."""
    if isinstance(method := method_of(classifier), Foreign):
        return ForeignLearner(method, samples, seed)
    return own_learner(method, samples)


def own_learner(procedure: Procedure, samples: Samples) -> OwnLearner:
    return (AutoLearner if procedure.rule == AUTO else RuleLearner)(procedure, samples)
