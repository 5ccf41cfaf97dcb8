"""Pinned curves. The link holds what made them, so they can be worked out again anywhere."""

from hdviz.errors import InputError, quoted
from hdviz.experiments.design import Design, P
from hdviz.model.parts import LARGEST, Number
from hdviz.model.seeds import SEED
from hdviz.simulation.runner import REPLICATES
from hdviz.ui.explore.axis import Recipe
from hdviz.ui.explore.settings import PAGE_DIMENSION, POWERS
from hdviz.ui.links import decode_scenario, encode_scenario
from hdviz.ui.state import Linked, read_number

MOST_VALUES = len(POWERS) + 1  # with a marked p
_VALUE = Number("A pinned value", -LARGEST, LARGEST, (0, 1))


def _write(recipe: Recipe | None) -> str:
    if recipe is None:
        return ""
    design = recipe.design
    fields = design.over, ",".join(map(str, design.values)), design.p or "", *recipe[1:]
    return "~".join(map(str, (*fields, encode_scenario(design.scenario))))


def _read(text: str) -> Recipe:
    fields = text.split("~")
    if len(fields) != 6 or fields[1].count(",") >= MOST_VALUES:
        raise InputError(
            f"It is {quoted(text)}, which is cut short or altered. Copy the whole link again.",
            code="damaged",
            argument="pin",
        )
    over, values, p, replicates, seed, scenario = fields
    numbers = [
        read_number(each, PAGE_DIMENSION if over == P else _VALUE) for each in values.split(",")
    ]
    fixed = read_number(p, PAGE_DIMENSION) if p else None
    design = Design.read(decode_scenario(scenario), over, numbers, fixed)
    design.settings()  # a value may be valid alone, but not in this scenario
    return Recipe(design, read_number(replicates, REPLICATES), read_number(seed, SEED))


PINNED = Linked[Recipe | None]("pin", None, _read, _write)
