"""The Python that reproduces what a page shows."""

from hdviz.experiments.design import Design
from hdviz.model.scenario import Scenario
from hdviz.report.snippets import python_for as python_for
from hdviz.report.snippets import python_for_errors
from hdviz.ui.explore.settings import Sweep


def python_for_curves(scenario: Scenario, sweep: Sweep) -> str:
    design = Design.over_p(scenario, sweep.dims)
    return python_for_errors(design, sweep.replicates, sweep.seed, len(sweep.dims))
