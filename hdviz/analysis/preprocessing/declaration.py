"""What a preprocessing step declares. Everything else about it follows from that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.preprocessing.summary import FeatureSummary
from hdviz.arrays import Flags, Floats
from hdviz.errors import Argument, InputError, quoted
from hdviz.model.parts import Number


@dataclass(frozen=True)
class Option:
    """One value of a step. A sentence is for the methods of a paper."""

    title: str
    sentence: str = ""
    each_sample: Callable[[Floats], Floats] | None = None  # rows to rows; it learns nothing
    whole_rows: bool = False  # whether it needs every feature of a new sample
    first: bool = False  # whether it comes before the other steps


@dataclass(frozen=True)
class PreprocessingStep:
    """Its `control` is a number or its options, and `link` its name in a page's address.

    A step that learns from each training set has `keeps`, which chooses features, or `weighs`,
    which multiplies them. Both are given the step's value, and are not called for None or False.
    """

    label: str
    link: str
    control: Number | Mapping[Any, Option]
    help: str = ""
    keeps: Callable[[FeatureSummary, Any], Flags] | None = None
    weighs: Callable[[FeatureSummary, Any], Floats] | None = None
    sentence: Callable[[Any, Samples], str] | None = None  # in place of its options' own
    for_gaps: bool = False  # whether it matters only where values are missing

    def read(self, value: Any, name: str) -> Any:
        if isinstance(self.control, Number):
            return self.control.read(value, name)
        for known in self.control:
            if getattr(value, "ndim", 0) == 0 and known == value:
                return known
        remedy = f" is {quoted(value)}. Choose one of {list(self.control)}."
        raise InputError(Argument(name), remedy, code="out_of_range")

    def option(self, value: Any) -> Option:
        return Option("") if isinstance(self.control, Number) else self.control[value]


def step(default: Any, *arguments: Any, **keywords: Any) -> Any:
    """A field of `Keywords`, from the arguments of `PreprocessingStep`."""
    return field(default=default, metadata={"step": PreprocessingStep(*arguments, **keywords)})
