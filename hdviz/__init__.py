"""Yata and Aoshima's bias-corrected distance classifier: theory, simulation and data."""

from importlib import import_module
from typing import Any

# Each name loads on first use, so that `import hdviz` stays cheap.
_HOMES = {
    "InputError": "errors",
    "Scenario": "model.scenario",
    "predict_errors": "experiments.curves",
    "simulate_errors": "experiments.curves",
    "check_assumptions": "theory.assumptions",
    "compare_rules": "experiments.comparison",
    "plan_samples": "experiments.planning",
    "plan_from_pilot": "experiments.pilot",
    "simulate_plan": "experiments.planning",
    "read_dataset": "data.reading",
    "DistanceClassifier": "analysis.estimators",
    "AutoClassifier": "analysis.estimators",
    "leave_one_out": "analysis.estimators",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hdviz' has no attribute {name!r}")
    return getattr(import_module(f"hdviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
