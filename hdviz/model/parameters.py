"""The numbers in a scenario, addressed by path, so that any of them can be changed or swept."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hdviz.model.parts import Number, Part, Several
from hdviz.model.scenario import Scenario
from hdviz.model.sizes import FIXED_SIZE

Path = tuple[str | int, ...]


def value_at(node: Any, path: Path) -> Any:
    for step in path:
        node = node[step] if isinstance(step, int) else getattr(node, step)
    return node


def with_value(node: Any, path: Path, value: object) -> Any:
    """A copy of a scenario, or of a part of one, with one entry replaced."""
    if not path:
        return value
    step, child = path[0], with_value(value_at(node, path[:1]), path[1:], value)
    if isinstance(step, int):
        return (*node[:step], child, *node[step + 1 :])
    return dataclasses.replace(node, **{step: child})


@dataclass(frozen=True)
class Parameter:
    """One number of a scenario, or the same number in every population."""

    key: str
    label: str
    number: Number
    paths: tuple[Path, ...]

    def value(self, scenario: Scenario) -> float:
        return value_at(scenario, self.paths[0])

    def set(self, scenario: Scenario, value: float) -> Scenario:
        checked = self.number.read(value, self.label)
        for path in self.paths:
            scenario = with_value(scenario, path, checked)
        return scenario


def parameters(scenario: Scenario) -> dict[str, Parameter]:
    """By key: `2.mean.size` is population 2's, and `all.n` is that of every population."""
    shared: dict[tuple[Path, str], dict[int, Number]] = {}
    for index, population in enumerate(scenario.populations):
        for name in ("n", "mean", "covariance", "noise"):
            for path, number in _numbers(getattr(population, name), (name,)):
                shared.setdefault((path, number.label), {})[index] = number
    found = []
    for (path, label), owners in shared.items():
        key = ".".join(map(str, path))
        label += "".join(f" {s + 1}" for s in path if isinstance(s, int) and s)
        paths = tuple(("populations", index, *path) for index in owners)
        if len(owners) == scenario.k:
            narrowest = max(owners.values(), key=lambda number: number.low)
            found.append(Parameter(f"all.{key}", f"{label}, all populations", narrowest, paths))
        found += [
            Parameter(f"{i + 1}.{key}", f"{label}, population {i + 1}", owners[i], (own,))
            for i, own in zip(owners, paths, strict=True)
        ]
    if any(population.noise is None for population in scenario.populations):
        found += [
            Parameter(".".join(map(str, path)), number.label, number, (path,))
            for path, number in _numbers(scenario.noise, ("noise",))
        ]
    return {parameter.key: parameter for parameter in found}


def _numbers(part: Part | int | None, path: Path) -> Iterator[tuple[Path, Number]]:
    if part is None:
        return
    if isinstance(part, int):
        yield path, FIXED_SIZE
        return
    for name, declaration in part.declarations().items():
        if isinstance(declaration, Number):
            yield (*path, name), declaration
        elif isinstance(declaration, Several):
            for index, item in enumerate(getattr(part, name)):
                yield from _numbers(item, (*path, name, index))
