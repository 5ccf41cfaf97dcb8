"""The Python that reproduces what a page shows."""

import math
import pprint
import textwrap
from collections.abc import Sequence

from hdviz.experiments.design import Design
from hdviz.model.given import Given
from hdviz.model.scenario import Scenario

COLUMNS = 80
MOST_NUMBERS = 1000
_FROM_A_FILE = (
    "from pathlib import Path",
    "",
    "import hdviz",
    "",
    "# Save the scenario from the sidebar first, as scenario.json.",
    'scenario = hdviz.Scenario.from_json(Path("scenario.json").read_bytes())',
)


def is_short(scenario: Scenario) -> bool:
    """Whether it can be written out in a snippet, or in one cell of a spreadsheet."""
    parts = [part for each in scenario.populations for part in (each.mean, each.covariance)]
    return sum(part.values.array.size for part in parts if isinstance(part, Given)) <= MOST_NUMBERS


def python_for(scenario: Scenario, *lines: str) -> str:
    if not is_short(scenario):
        return "\n".join([*_FROM_A_FILE, *lines])
    spec = pprint.pformat(scenario.to_dict(), width=COLUMNS - 4, sort_dicts=False, compact=True)
    made = f"scenario = hdviz.Scenario.from_dict(\n{textwrap.indent(spec, '    ')}\n)"
    return "\n".join(["import hdviz", "", made, *lines])


def printing(table: str, *index: str, notes: Sequence[str] = ()) -> list[str]:
    """Lines that print the table in blocks that fit a terminal, without its columns of `notes`."""
    dropped = f"shown = shown.drop(columns={list(notes)})  # why a value is missing"
    return [
        f"shown = {table}.set_index({list(index)})",
        *([dropped] if notes else []),
        f'print(shown.to_string(line_width={COLUMNS}, float_format="{{:.4g}}".format))',
    ]


def python_for_errors(design: Design, replicates: int, seed: int, simulated: int) -> str:
    """Theory at every value, and simulation at the first so many."""
    name, fixed = _names(design)
    part = name if simulated == len(design.values) else f"{name}[:{simulated}]"
    draws = f"replicates={replicates}, seed={seed}"
    if design.p is None:
        lines = ["table = hdviz.predict_errors(scenario, dims)"]
        simulating = f"simulated = hdviz.simulate_errors(scenario, {part}, {draws})"
        lines += [simulating, 'table = table.merge(simulated, how="left")'] if simulated else []
    elif part == name:
        lines = [f"table = hdviz.sweep_errors(scenario, over, values, p, {draws})"]
    else:
        lines = ["table = hdviz.sweep_errors(scenario, over, values, p, simulate=False)"]
        if simulated:
            lines += [
                f"simulated = hdviz.sweep_errors(scenario, over, {part}, p, {draws})",
                'table = table.dropna(axis=1, how="all").merge(simulated, how="left")',
            ]
    lines = [*fixed, _list(name, design.values), *lines]
    shown = printing("table", design.column, "population", notes=["reason"])
    return python_for(design.scenario, *lines, *shown)


def python_for_comparison(
    design: Design, replicates: int, seed: int, rules: Sequence[str], within: float = math.inf
) -> str:
    name, fixed = _names(design)
    call = (
        "compare_rules(scenario, dims"
        if design.p is None
        else "sweep_errors(scenario, over, values, p"
    )
    return python_for(
        design.scenario,
        *fixed,
        _list(name, design.values),
        _list("rules", rules),
        f"draws = dict(replicates={replicates}, seed={seed})",
        *(
            [f"draws |= dict(within={within})  # drop this to wait for the slow rules"]
            if within < math.inf
            else []
        ),
        f"table = hdviz.{call}, rules=rules, **draws)",
        *printing("table", design.column, "rule", "population", notes=["reason", "stopped"]),
        f"figure = hdviz.{'plot_sweep' if design.p else 'plot_comparison'}(table)",
    )


def _names(design: Design) -> tuple[str, list[str]]:
    if design.p is None:
        return "dims", []
    return "values", [f"over, p = {design.over!r}, {design.p}"]


def _list(name: str, items: Sequence[object]) -> str:
    start = f"{name} = ["
    text = start + ", ".join(map(repr, items)) + "]"
    return textwrap.fill(text, COLUMNS, subsequent_indent=" " * len(start), break_on_hyphens=False)
