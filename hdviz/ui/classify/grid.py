"""The file's own cells, coloured by their roles. Choosing one offers to give it another role."""

from collections.abc import Iterator
from typing import Any

import streamlit as st

from hdviz.charts.style import COLOURS
from hdviz.data.excerpt import COVARIATE, LEFT_OUT, VALUES, LineRole, excerpt
from hdviz.data.layout import Layout
from hdviz.data.reading import Proposal
from hdviz.data.reasons import DROPPED, NO_VALUES, TEXT_LINE
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.classify.wording import CONTROLS
from hdviz.ui.text import as_text

_NAMING = ("sample_id", "label", "subject", "batch")
_TITLES = {role: CONTROLS[role] for role in (*_NAMING, "header")}
_TITLES |= {VALUES: "Values", COVARIATE: "Covariate", LEFT_OUT: "Left out"}
# Translucent, so that they suit both themes.
_FILLS = {
    "sample_id": f"{COLOURS[0]}55",
    "label": f"{COLOURS[1]}66",
    "subject": f"{COLOURS[3]}66",
    "batch": f"{COLOURS[5]}66",
    "header": f"{COLOURS[6]}55",
    COVARIATE: "#f0e44244",
    VALUES: f"{COLOURS[2]}2e",
}
_STYLES = {role: f"background-color: {fill}" for role, fill in _FILLS.items()}
_STYLES[LEFT_OUT] = "color: #8a8f99"
_LONGEST_CELL, _ROW_HEIGHT = 24, 28
# Its download would hand a spreadsheet the file's text unguarded.
_NO_TOOLBAR = '<style>[class*="-grid-"] [data-testid="stElementToolbar"] { display: none; }</style>'

# A button's text, and the part of the layout that it sets to a value.
Offer = tuple[str, str, Any]


def show_grid(shelf: Shelf, proposal: Proposal, given: Layout, key: str, own_label: bool) -> None:
    """`given` are the visitor's corrections. Without `own_label`, a label file has the classes."""
    found = excerpt(proposal)
    present = set(found.roles.to_numpy().ravel())
    st.html(_NO_TOOLBAR + " ".join(_chip(role) for role in _TITLES if role in present))
    cells = found.cells.map(_shortened).rename(columns=str)
    styles = found.roles.map(_STYLES.get).to_numpy()
    chosen = st.dataframe(
        cells.style.apply(lambda _: styles, axis=None),
        column_config={name: {"width": 24 + 7 * max(2, *map(len, cells[name]))} for name in cells},
        height="content",
        row_height=_ROW_HEIGHT,
        key=key,
        on_select="rerun",
        selection_mode="single-cell",
    ).selection.get("cells")
    if not chosen:
        st.caption(
            "Some rows and columns of each kind, by their numbers. Click a cell to correct it."
        )
        return
    row, column = int(found.cells.index[chosen[0][0]]), int(chosen[0][1])
    both = [("Row", row, found.rows[row]), ("Column", column, found.columns[column])]
    line, field = both[::-1] if proposal.table.grid.flipped else both
    _offer(shelf, *field, list(_field_offers(field[2], given, own_label, bool(proposal.pivot))))
    if not proposal.pivot:
        _offer(shelf, *line, list(_line_offers(line[1], line[2], given)))


def _chip(role: str) -> str:
    box = "padding: 0.1rem 0.5rem; border-radius: 0.3rem; font-size: 0.85rem; white-space: nowrap"
    return f'<span style="{_STYLES[role]}; {box}; display: inline-block">{_TITLES[role]}</span>'


def _shortened(cell: str) -> str:
    """Paths and long headings differ at their ends."""
    half = _LONGEST_CELL // 2
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[: half - 1]}…{cell[-half:]}"


def _offer(shelf: Shelf, word: str, number: int, part: LineRole, offers: list[Offer]) -> None:
    name = f", “{_shortened(part.name)}”" if part.name else ""
    state = _TITLES[part.role].lower() + (f" ({part.reason})" if part.reason else "")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(as_text(f"{word} {number}{name}: {state}."), width="content")
        for text, argument, value in offers:
            key = f"{shelf.name}-cell-{word}-{argument}"
            st.button(text, key, on_click=shelf.correct, args=(argument, value))


def _field_offers(part: LineRole, given: Layout, own_label: bool, long: bool) -> Iterator[Offer]:
    if not part.name:
        return
    roles = [*_NAMING, "feature_id", "measure"] if long else _NAMING
    for role in roles:
        if role != part.role and (own_label or role != "label"):
            yield f"Use as {CONTROLS[role].lower()}", role, part.name
    if long:
        return
    if part.role in _NAMING:
        yield f"Not the {CONTROLS[part.role].lower()}", part.role, ""
    else:
        if part.role == COVARIATE:
            yield "Use as a feature", "keep", (*given.keep, part.name)
        yield _toggle(part, given, "leave_out")


def _line_offers(number: int, part: LineRole, given: Layout) -> Iterator[Offer]:
    if part.role != "header":
        yield "Use as feature names", "header", number
    by_class = part.reason == DROPPED and part.name not in given.drop_samples
    if part.name and not by_class and part.reason not in (NO_VALUES, TEXT_LINE):
        yield _toggle(part, given, "drop_samples")


def _toggle(part: LineRole, given: Layout, leaving: str) -> Offer:
    """Leaving out undoes a keeping, and the other way round."""
    text, add, undo = "Leave out", leaving, "keep"
    if part.role == LEFT_OUT:
        text, add, undo = "Take back", "keep", leaving
    if part.name in (earlier := getattr(given, undo)):
        return text, undo, tuple(name for name in earlier if name != part.name)
    return text, add, (*getattr(given, add), part.name)
