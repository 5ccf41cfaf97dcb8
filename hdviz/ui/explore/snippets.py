"""The Python that reproduces what a page shows."""

import pprint

from hdviz.model.scenario import Scenario
from hdviz.ui.explore.settings import Sweep


def python_for(scenario: Scenario, *lines: str) -> str:
    spec = pprint.pformat(scenario.to_dict(), width=88, sort_dicts=False).replace("\n", "\n    ")
    return "\n".join(
        ["import hdviz", "", f"scenario = hdviz.Scenario.from_dict(\n    {spec}\n)", *lines]
    )


def python_for_curves(scenario: Scenario, sweep: Sweep) -> str:
    return python_for(
        scenario,
        f"dims = {list(sweep.dims)}",
        "theory = hdviz.predict_errors(scenario, dims)",
        f"simulated = hdviz.simulate_errors(scenario, dims, {sweep_arguments(sweep)})",
        'print(theory.merge(simulated, on=["p", "population"]))',
    )


def sweep_arguments(sweep: Sweep) -> str:
    return f"replicates={sweep.replicates}, seed={sweep.seed}"
