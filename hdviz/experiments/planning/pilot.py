"""Sample sizes from a pilot study, in one call."""

from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import EstimationSet
from hdviz.analysis.learners.procedure import AUTO, Procedure, own_procedure
from hdviz.analysis.validation.cross_validation import validation_steps
from hdviz.experiments.planning.formula import FormulaPilot
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.learning import curve_steps
from hdviz.experiments.planning.pilot_plan import PilotPlan, plan_from_curves
from hdviz.model.parts import Choice
from hdviz.progress import finish

METHOD = Choice("Method", {"curve": "Learning curve", "formula": "Formula, paper's rule"})


def papers_rule(procedure: Procedure) -> Procedure:
    """What the formula is about: that rule on all features, after the same preprocessing."""
    return Procedure(preprocessing=replace(procedure.preprocessing, select=None))


def plan_from_pilot(
    X: Any,
    y: Any,
    targets: ArrayLike,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    groups: Any = None,
    *,
    classifier: Any = AUTO,
    batches: Any = None,
    covariates: Any = None,
    consequences: Any = None,
    method: str = "curve",
    balanced: bool = False,
    seed: int = 0,
) -> PilotPlan:
    """Find sample sizes that are likely to meet the target errors, from a pilot study.

    The sizes have an 80% chance of being enough. There are none if the pilot shows no signal or
    one that something else explains, is too small, or leaves the targets in doubt even at four
    times its size.

    Parameters
    ----------
    X : DataFrame or array, samples × features
    y : sequence
        Each sample's class.
    targets : float or sequence
        The highest acceptable error: one for all classes, or one each, in sorted order.
    costs, move_threshold
        As for `plan_samples`. Only the formula uses them: the learning curve plans equal classes,
        at the classifier's own threshold.
    groups, batches, seed
        As for `learning_curve`.
    covariates, consequences
        As for `cross_validate`.
    classifier : estimator or str
        The classifier that the study will use. By default, the automatic one.
    method : {"curve", "formula"}
        By the classifier's learning curve, or by the formula for the paper's rule on all features.
        The formula takes only its preprocessing from `classifier`.
    balanced : bool
        For the learning curve: only the mean of the class errors has to meet the target.

    Returns
    -------
    PilotPlan

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=(20, 100))
    >>> rule = hdviz.DistanceClassifier()
    >>> hdviz.plan_from_pilot(noise, [0, 1] * 10, targets=0.2, classifier=rule).verdict
    'no_signal'
    """
    samples = Samples.of(X, y, groups, batches, covariates)
    by_formula = METHOD.read(method, "method") == "formula"
    goal = Goal.read(len(samples.labels), targets, costs, move_threshold and by_formula)
    classifier = papers_rule(own_procedure(classifier)) if by_formula else classifier
    validating = validation_steps(classifier, samples, seed, consequences=consequences)
    if by_formula:
        pilot = FormulaPilot.of(EstimationSet.of(samples, classifier.preprocessing))
        return pilot.plan(finish(validating, "Validating"), goal)
    curves = finish(curve_steps(samples, classifier, seed), "Training")
    goal = replace(goal, balanced=bool(balanced))
    return plan_from_curves(curves, finish(validating, "Validating"), goal)
