"""A few rows and columns of a file, with the part that each cell plays in its reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.data.assembly import sample_ids
from hdviz.data.inference.long import Pivot
from hdviz.data.inference.proposal import Proposal
from hdviz.data.reasons import CONTROL_RUN, DROPPED, UNUSED

# The other roles are parts of the layout: "header", "sample_id", "label" and so on.
VALUES, COVARIATE, LEFT_OUT = "values", "covariate", "left_out"
_NAMING = ("batch", "subject", "label", "sample_id")
# How many lines of values to show, and how many that are left out for one reason.
_ROWS, _COLUMNS = (4, 3), (5, 1)
_FIRST = 4


class LineRole(NamedTuple):
    """A row or column: its role, its name in the reading and, if it is left out, why."""

    role: str
    name: str = ""
    reason: str = ""


Parts = dict[int, LineRole]
_OUTSIDE = LineRole(LEFT_OUT, reason="stands outside the table")


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Everything goes by the file's own row and column numbers, from 1."""

    cells: pd.DataFrame
    roles: pd.DataFrame
    rows: Parts
    columns: Parts


def excerpt(proposal: Proposal) -> Excerpt:
    """The first few rows and columns of each role, so that every role shows."""
    grid, flipped = proposal.grid, proposal.table.grid.flipped
    if proposal.pivot:
        lines, fields = _long_parts(proposal, proposal.pivot)
    else:
        lines, fields = _lines(proposal), _fields(proposal)
    rows, columns = (fields, lines) if flipped else (lines, fields)
    rows, columns = _shown(rows, grid.shape[0], _ROWS), _shown(columns, grid.shape[1], _COLUMNS)
    if asked := _asked_about(proposal, fields):
        if flipped:
            rows = dict(sorted((rows | asked).items()))
        else:
            # Further columns would push the candidates off the screen.
            ids = {at: part for at, part in columns.items() if part.role == "sample_id"}
            first = [(at, part) for at, part in columns.items() if part.role == VALUES][:1]
            columns = asked | dict(sorted([*ids.items(), *first]))
    if proposal.pivot:
        columns = _shown(fields, grid.shape[1], (1, len(fields)))
    down, across = np.array(list(rows)), np.array(list(columns))
    cells = np.array(grid.texts(down[:, None] - 1, across - 1), dtype=object).reshape(len(down), -1)
    roles = [
        [_role(column, row) if flipped else _role(row, column) for column in columns.values()]
        for row in rows.values()
    ]
    return Excerpt(
        pd.DataFrame(cells, down, across), pd.DataFrame(roles, down, across), rows, columns
    )


def _asked_about(proposal: Proposal, fields: Parts) -> Parts:
    """The fields among which the first open question offers a choice, by their numbers."""
    if not proposal.questions or proposal.questions[0].argument not in _NAMING or proposal.pivot:
        return {}
    table, choices = proposal.table, proposal.questions[0].choices
    places = {int(table.fields[table.names.index(n)]): n for n in choices if n in table.names}
    return {at + 1: fields.get(at, LineRole(VALUES, name)) for at, name in places.items()}


def _role(line: LineRole, field: LineRole) -> str:
    if LEFT_OUT in (line.role, field.role):
        return LEFT_OUT
    return line.role if field.role == VALUES else field.role


def _shown(parts: Parts, count: int, most: tuple[int, int]) -> Parts:
    seen: Counter[tuple[str, str]] = Counter()
    shown = {}
    for at in sorted({*range(min(count, _FIRST)), *parts}):
        part = parts.get(at, _OUTSIDE)
        seen[part.role, part.reason] += 1
        if at < _FIRST or seen[part.role, part.reason] <= most[part.role == LEFT_OUT]:
            shown[at] = part
    # What should not have been read as values is likeliest at an end.
    last_values = max((at for at in parts if parts[at].role == VALUES), default=max(parts))
    shown |= {at: parts[at] for at in (last_values, max(parts))}
    return {at + 1: part for at, part in sorted(shown.items())}


def _ends(places: Sequence[int]) -> list[int]:
    return [*places[: _COLUMNS[0]], *places[-1:]]


def _lines(proposal: Proposal) -> Parts:
    table, roles, layout = proposal.table, proposal.roles, proposal.layout
    parts = {at: LineRole(LEFT_OUT, *about) for at, about in table.other_lines.items()}
    if not roles.ids:
        parts |= dict.fromkeys(_ends(table.samples.tolist()), LineRole(VALUES))
    for at, name, group, control in zip(
        table.samples.tolist(), sample_ids(proposal)[1], roles.classes, roles.controls, strict=False
    ):
        dropped = name in layout.drop_samples or group in layout.drop_classes
        reason = CONTROL_RUN if control else DROPPED if dropped else ""
        parts[at] = LineRole(LEFT_OUT if reason else VALUES, name, reason)
    return parts if table.header is None else parts | {table.header: LineRole("header")}


def _fields(proposal: Proposal) -> Parts:
    table, roles = proposal.table, proposal.roles
    features = np.flatnonzero(roles.is_feature).tolist() or range(len(table.fields))
    parts = {at: LineRole(VALUES, table.names[at]) for at in _ends(features)}
    parts |= {at: _aside(proposal, table.names[at], why) for at, why in roles.reasons.items()}
    for role in _NAMING:
        name = getattr(proposal.layout, role)
        if name in table.names and table.names.index(name) not in roles.reasons:
            parts[table.names.index(name)] = LineRole(role, name)
    placed = {int(table.fields[at]): part for at, part in parts.items()}
    for role in _NAMING:
        name = getattr(proposal.layout, role)
        placed |= dict.fromkeys(table.declared.trait_fields.get(name, ()), LineRole(role, name))
    return placed


def _aside(proposal: Proposal, name: str, why: str) -> LineRole:
    covariate = name in proposal.roles.covariates
    return LineRole(COVARIATE, name) if covariate else LineRole(LEFT_OUT, name, why)


def _long_parts(proposal: Proposal, long: Pivot) -> tuple[Parts, Parts]:
    rows = [*proposal.rows[: _ROWS[0] + 1], proposal.rows[-1]]
    roles = {getattr(proposal.layout, role): role for role in _NAMING}
    roles |= {proposal.layout.feature_id: "header", proposal.layout.measure: VALUES}
    why = {item.name: item.reason for item in proposal.left_out}
    fields = {
        at: LineRole(roles[title], title)
        if title in roles
        else _aside(proposal, title, why.get(title, UNUSED))
        for at, title in enumerate(long.titles)
    }
    return dict.fromkeys(rows, LineRole(VALUES)), fields
