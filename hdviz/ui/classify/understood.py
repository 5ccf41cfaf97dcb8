"""What was understood of a file, what it still needs, and the means to correct it."""

import pandas as pd
import streamlit as st

from hdviz.charts.results import class_sizes
from hdviz.data.assembly import ON_TRAINING
from hdviz.data.layout import Layout
from hdviz.errors import Note
from hdviz.phrases import named
from hdviz.report.tables import html_table, left_out_table
from hdviz.ui.chart import Chart
from hdviz.ui.classify.grid import show_grid
from hdviz.ui.classify.layout import ask, layout_controls
from hdviz.ui.classify.reading import MOST_CLASSES, Reading
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.classify.uploads import upload_box
from hdviz.ui.classify.wording import worded
from hdviz.ui.text import as_text

CORNER = 6
_ON_COVARIATES = ("codes", "descriptions")  # the model has settled what the features are
# A row for each reason is short enough to show whole, if a narrow screen may wrap it.
_WRAPPED = (
    "<style>.left-out .hdviz-table { max-height: none; }"
    ".left-out .hdviz-table td { white-space: normal; vertical-align: top; }"
    ".left-out .hdviz-table td:last-child { overflow-wrap: anywhere; }</style>"
)


def reading_notes(reading: Reading) -> list[Note]:
    """Without those on training, which new samples do not need and a problem already states."""
    data = reading.new.data if reading.new else reading.data
    notes = data.notes if data else reading.proposal.notes if reading.proposal else ()
    needless = (*ON_TRAINING, *(_ON_COVARIATES if reading.training else ()))
    return [note for note in notes if note.code not in needless]


def show_needs(shelf: Shelf, reading: Reading) -> None:
    """The first open question, or the problem and any way round it."""
    if reading.proposal and reading.proposal.questions:
        ask(shelf, reading.proposal.questions[0], reading.proposal.layout.samples_in)
    elif reading.problem:
        st.error(worded(reading.problem), icon=":material/error:")
        if not (reading.proposal or reading.labels):
            st.caption("If this is a label file, drop its table now.")
    row = st.container(horizontal=True)
    if not (reading.labelled or reading.labels) and (labels := shelf.last_labels):
        row.button(
            as_text(f"Use {labels.name}"), f"label-{shelf.name}", on_click=shelf.reuse_labels
        )
    if reading.data and not reading.usable and not reading.training:
        small = reading.data.small_classes
        if small and len(reading.data.class_counts) - len(small) >= 2:
            dropped = ("drop_classes", (*reading.corrections.drop_classes, *small))
            label = as_text(f"Go on without {named(small, 4)}")
            row.button(label, "without", type="primary", on_click=shelf.correct, args=dropped)
    if not reading.usable and shelf.ready:
        label = as_text(f"Go back to {shelf.ready.title} as it was")
        row.button(label, f"back-{shelf.name}", on_click=shelf.go_back)


def show_notes(reading: Reading) -> None:
    if notes := reading_notes(reading):
        st.info("\n\n".join(map(worded, notes)), icon=":material/info:")


def _as_read(reading: Reading) -> pd.DataFrame | None:
    if (data := reading.data) is None:
        return None
    about = {"Class": data.labels, "Subject": data.subjects, "Batch": data.batches}
    described = [part.fillna("").rename(name) for name, part in about.items() if part is not None]
    parts = [part.head(CORNER) for part in [*described, data.features.iloc[:, :CORNER]]]
    return pd.concat(parts, axis=1).reset_index(names="Sample", allow_duplicates=True)


def show_understood(shelf: Shelf, reading: Reading) -> None:
    data, corner = reading.data, _as_read(reading)
    table, aside = st.container(key=f"halves-read-{shelf.name}").columns([3, 2], gap="medium")
    if corner is not None:
        table.subheader("As it was read", anchor=False)
        table.html(html_table(corner))
        table.caption(f"The top left of {reading.size}")
    if data and len(data.covariates.columns) and not reading.training:
        table.caption(as_text(f"Covariates: {named(data.covariates.columns, 12)}."))
    if data and 0 < len(counts := data.class_counts) <= MOST_CLASSES and not reading.training:
        with aside:
            st.subheader("Classes", anchor=False)
            height = f"{max(205, 60 + 24 * len(counts))}px"
            Chart("sizes", class_sizes(counts), height, downloads=False)
    if reading.proposal and not reading.example:
        st.subheader("As it stands in the file", anchor=False)
        if reading.proposal.questions:
            st.caption("The colours are a guess until the question above is answered.")
        key, own_label = f"{shelf.name}-grid-{reading.serial}", not reading.labels
        show_grid(shelf, reading.proposal, reading.corrections, key, own_label)
    if data and len(left_out := left_out_table(data)):
        st.subheader("Left out", anchor=False)
        st.html(f'{_WRAPPED}<div class="left-out">{html_table(left_out)}</div>')
    if reading.example:
        st.caption("With a file of your own, every part of the reading can be corrected here.")
        return
    with st.container(key=f"correct-{shelf.name}-layout"):
        _corrections(shelf, reading)


def _corrections(shelf: Shelf, reading: Reading) -> None:
    st.subheader("Correct the reading", anchor=False)
    with st.container(horizontal=True):
        layout_controls(shelf, reading)
    with st.container(horizontal=True):
        if reading.corrections != Layout():
            st.button("Undo my corrections", f"undo-{shelf.name}", on_click=shelf.undo)
        if reading.labels:
            label = as_text(f"Stop using {reading.labels.name}")
            st.button(label, f"unlabel-{shelf.name}", on_click=shelf.remove_labels)


def label_box(shelf: Shelf) -> None:
    hint = "A table of sample ids and classes, a list in the order of the samples, or a CLS file."
    upload_box("Label file, if the classes are in a second file", f"{shelf.name}-labels", hint)
