"""The rule's decisions one point at a time, on simulated populations and on a study."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import EstimationSet, estimated_moments, geometry_of
from hdviz.analysis.learners.leads import margins
from hdviz.arrays import Floats
from hdviz.data.examples import load_example
from hdviz.experiments.normality import draw_statistic
from hdviz.model.scenario import Scenario
from hdviz.rules.distance import decide
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.spherical import corrected
from hdviz.theory.moments import moments_of


class Decisions(NamedTuple):
    """One class's points: the number that decides each, and whether it is misclassified."""

    values: Floats
    wrong: np.ndarray

    @property
    def error(self) -> float:
        return float(self.wrong.mean())


def simulated_decisions(
    scenario: Scenario, p: int, points: int, corrections: Sequence[float] = (1,)
) -> list[list[Decisions]]:
    """w/Δ for both populations, for each multiple of tr(S)/n that is taken off the distances."""
    plain, mended = (draw_statistic(scenario, p, points, corrected=each) for each in (False, True))
    separation = moments_of(scenario.at(p)).separation[0, 1]
    # Both runs see the same draws, so their difference is the correction itself.
    scaled = ((plain + share * (mended - plain)).T / separation for share in corrections)
    return [
        [Decisions(first, first >= 0), Decisions(second, second < 0)] for first, second in scaled
    ]


def tumours() -> EstimationSet:
    data = load_example("khan")
    return EstimationSet.of(Samples.of(data.features, data.labels))


class HeldOutDecisions(NamedTuple):
    classes: list[Decisions]  # margins, in units of their root mean square
    bound: float  # (3.2) from the study's own estimates, averaged over its samples


def held_out_decisions(study: EstimationSet, features: int) -> HeldOutDecisions:
    """The paper's rule by leave-one-out, on the first features of one random order."""
    chosen = np.random.default_rng(0).permutation(study.values.shape[1])[:features]
    geometry = geometry_of(study.values[:, chosen], study.classes)
    scores = left_out_scores(corrected, geometry)
    leads, wrong = margins(scores, study.classes), decide(scores) != study.classes
    leads /= np.sqrt((leads**2).mean())
    rows = (study.classes == index for index in range(len(study.labels)))
    bounds = estimated_moments(geometry).normal_errors(geometry.sizes)
    return HeldOutDecisions(
        [Decisions(leads[own], wrong[own]) for own in rows], float(bounds[study.classes].mean())
    )
