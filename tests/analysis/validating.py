from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.validation.cross_validation import figure_steps
from hdviz.progress import finish


def validate(samples, classifier, cv=None, seed=0, quick=True):
    """The figures alone, by default from one draw of folds."""
    return finish(figure_steps(learner_of(classifier, samples, seed), seed, cv, quick))
