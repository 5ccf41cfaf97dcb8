"""What was understood of a file, what it still needs, and the means to correct it."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from hdviz.charts.results import class_sizes
from hdviz.data.layout import Layout
from hdviz.phrases import named
from hdviz.report.analyses import too_small
from hdviz.report.tables import html_table, left_out_table
from hdviz.ui.chart import Chart
from hdviz.ui.classify.layout import ask, correct, layout_controls
from hdviz.ui.classify.reading import MOST_CLASSES, Reading
from hdviz.ui.classify.session import Shelf
from hdviz.ui.classify.uploads import upload_box
from hdviz.ui.classify.wording import CONTROLS, worded
from hdviz.ui.text import as_text

CORNER = 6


def reading_notes(reading: Reading) -> list[str]:
    """Without those on training, which new samples do not need and a problem already states."""
    data = reading.new.data if reading.new else reading.data
    notes = data.notes if data else reading.proposal.notes if reading.proposal else ()
    stated = ("train on", "Training needs", "No feature varies")
    return [note for note in notes if not any(words in note for words in stated)]


def show_needs(shelf: Shelf, reading: Reading) -> None:
    """The first open question, or the problem and any way round it."""
    if reading.proposal and reading.proposal.questions:
        ask(shelf, reading.proposal.questions[0])
    elif reading.problem:
        st.error(worded(reading.problem), icon=":material/error:")
    row = st.container(horizontal=True)
    if reading.data and not reading.usable and not reading.training:
        small = too_small(reading.data)
        if small and len(reading.data.class_counts) - len(small) >= 2:
            dropped = (shelf, "drop_classes", (*reading.corrections.drop_classes, *small))
            label = as_text(f"Go on without {named(small, 4)}")
            row.button(label, "without", type="primary", on_click=correct, args=dropped)
    if "allow_absent" in reading.problem:
        row.button(
            CONTROLS["allow_absent"],
            on_click=lambda: shelf.put(replace(reading, allow_absent=True)),
        )
    if not reading.usable and shelf.ready:
        label = as_text(f"Go back to {shelf.ready.title} as it was")
        row.button(label, f"back-{shelf.name}", on_click=shelf.put, args=[shelf.ready])


def show_notes(reading: Reading) -> None:
    if notes := reading_notes(reading):
        st.info("\n\n".join(map(worded, notes)), icon=":material/info:")


def _as_read(reading: Reading) -> pd.DataFrame | None:
    if (data := reading.data) is None:
        return None
    subjects = [] if data.subjects is None else [data.subjects.rename("Subject")]
    described = [data.labels.rename("Class"), *subjects]
    parts = [part.head(CORNER) for part in [*described, data.features.iloc[:, :CORNER]]]
    return pd.concat(parts, axis=1).reset_index(names="Sample", allow_duplicates=True)


def show_understood(shelf: Shelf, reading: Reading) -> None:
    data, corner = reading.data, _as_read(reading)
    table, aside = st.container(key=f"halves-read-{shelf.name}").columns([3, 2], gap="medium")
    if corner is not None:
        table.subheader("As it was read", anchor=False)
        table.html(html_table(corner))
        table.caption(f"The top left of {reading.size}")
    if data and 0 < len(counts := data.class_counts) <= MOST_CLASSES and not reading.training:
        with aside:
            st.subheader("Classes", anchor=False)
            height = f"{max(205, 60 + 24 * len(counts))}px"
            Chart("sizes", class_sizes(counts), height, downloads=False)
    if data and data.left_out:
        st.subheader("Left out", anchor=False)
        st.html(html_table(left_out_table(data)))
    if reading.example:
        st.caption("With a file of your own, every part of the reading can be corrected here.")
        return
    with st.container(key=f"correct-{shelf.name}-layout"):
        _corrections(shelf, reading)


def _corrections(shelf: Shelf, reading: Reading) -> None:
    st.subheader("Correct the reading", anchor=False)
    if reading.proposal:
        cells = reading.proposal.grid.corner(8, 10).map(
            lambda cell: cell if len(cell) <= 24 else f"{cell[:23]}…"
        )
        st.caption("The top left of the file as it was saved, with its row and column numbers.")
        st.html(html_table(cells.reset_index(names="")))
    with st.container(horizontal=True):
        layout_controls(shelf, reading)
    with st.container(horizontal=True):
        if reading.corrections != Layout():
            st.button(
                "Undo my corrections",
                f"undo-{shelf.name}",
                on_click=lambda: shelf.put(replace(reading, corrections=Layout())),
            )
        if reading.labels:
            st.button(
                as_text(f"Stop using {reading.labels.name}"),
                f"unlabel-{shelf.name}",
                on_click=lambda: shelf.put(reading.with_labels(None)),
            )


def label_box(shelf: Shelf) -> None:
    hint = "A table of sample ids and classes, a list in the order of the samples, or a CLS file."
    upload_box("Label file, if the classes are in a second file", f"{shelf.name}-labels", hint)
