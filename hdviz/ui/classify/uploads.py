"""Taking files from the visitor. They are held in memory, and a bad one displaces nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.storage import SUFFIX, read_model
from hdviz.analysis.upload.workbench import Workbench
from hdviz.data.limits import MAX_BYTES
from hdviz.data.reading import Source, load
from hdviz.errors import InputError, Note
from hdviz.phrases import listed
from hdviz.ui.classify.reading import Reading, SavedModel
from hdviz.ui.classify.session import (
    OWN_DATA,
    TAB,
    current_training,
    follow_training_data,
    new_shelf,
    visitor,
)
from hdviz.ui.classify.shelf import Shelf
from hdviz.ui.classify.wording import worded
from hdviz.ui.runtime.patches import release_uploads
from hdviz.ui.text import as_text


def _key(box: str) -> str:
    return f"upload-{box}-{visitor().uploads}"


def upload_box(label: str, box: str, hint: str) -> None:
    """`box` is a shelf's name, or that and "-labels"."""
    several, limit = not box.endswith("-labels"), MAX_BYTES // 10**6
    st.file_uploader(label, None, several, _key(box), hint, max_upload_size=limit)


def take_uploads() -> None:
    """At the start of a run. It is no callback, so a run that is cut short loses no file."""
    follow_training_data()
    data, new = visitor().data, new_shelf()
    _take(data, "data", _take_data)
    _take(new, "new", _take_new)
    for shelf in (data, new):
        _take(shelf, f"{shelf.name}-labels", partial(_take_labels, shelf))


def _take(shelf: Shelf, box: str, use: Callable[..., None]) -> None:
    given = st.session_state.get(_key(box))
    if not given:
        return
    files = sorted(given if isinstance(given, list) else [given], key=lambda file: -file.size)
    if files[0].size > 10**7:
        st.toast(f"Reading {as_text(_name(files[0]))} …", duration="short")
    try:
        models = [file for file in files if file.name.lower().endswith(SUFFIX)]
        if len(files) - len(models) > 2 or len(models) > 1:
            raise InputError("Give one file, or one with its label file.", code="too_many_files")
        sources = [load(file.getvalue(), _name(file)) for file in files if file not in models]
        if models:
            _take_model(models[0])
        if sources:
            (_take_new if models else use)(*sources)
    except InputError as error:
        names = listed(map(_name, files))
        shelf.refuse(Note(f"{names} could not be read. ", error.note, code=error.code))
    visitor().uploads += 1
    release_uploads(files)
    st.rerun()  # which brings the link up to date


def _name(file: UploadedFile) -> str:
    """Browsers send a quotation mark as %22."""
    return file.name.replace("%22", '"')


def _take_model(file: UploadedFile) -> None:
    """The new samples on view stay, if the new model can take them."""
    model = SavedModel(_name(file), read_model(file))
    new = new_shelf().shown if visitor().shown_model else None
    visitor().show_model(model)
    visitor().data.dismiss()
    if new and (again := replace(new, training=model.fitted)).usable:
        new_shelf().put(again)


def _take_data(*files: Source) -> None:
    if _offer(visitor().data, _read(visitor().data, files)):
        TAB.set("data")
        visitor().show_data()


def _take_new(*files: Source) -> None:
    if training := current_training():
        _offer(new_shelf(), _read(new_shelf(), files, training))


def _read(
    shelf: Shelf, files: Sequence[Source], training: Workbench | Fitted | None = None
) -> Reading:
    """A table and its label file may come together or one after the other, in either order."""
    first, *others = (Reading(file, training=training) for file in files)
    if others:
        ways = [(first, others[0]), (others[0], first)]
        joined = next(filter(None, (table.labelled_by(labels) for table, labels in ways)), None)
        if joined or (joined := first.with_labels(files[1])).usable:
            return joined
        return swapped if (swapped := others[0].with_labels(files[0])).usable else joined
    for held in filter(None, dict.fromkeys([shelf.shown, shelf.draft])):
        if joined := held.labelled_by(first) or (None if held.labels else first.labelled_by(held)):
            return joined
    # What is of no use alone was meant for the table that waits, which can say why it does not fit.
    waiting = shelf.shown
    meant = waiting and not (waiting.labelled or first.usable) and waiting.dwarfs(first)
    return waiting.with_labels(first.source) if waiting and meant else first


def _take_labels(shelf: Shelf, labels: Source) -> None:
    if shelf.shown:
        _offer(shelf, shelf.shown.with_labels(labels))


def _offer(shelf: Shelf, reading: Reading) -> bool:
    """A file that makes no table waits as the draft, while the earlier data stay on view."""
    if reading.proposal is None and shelf.shown and shelf.shown.usable:
        name, problem = (reading.labels or reading.source).name, reading.problem
        shelf.refuse(Note(f"{name} was not used. ", problem, code=problem.code), reading)
        return False
    shelf.put(reading)
    return True


def show_refusal(shelf: Shelf) -> None:
    with st.container(key=f"refusal-{shelf.name}"):
        if shelf.refusal:
            st.error(f"{worded(shelf.refusal)} Nothing else has changed.", icon=":material/error:")
            row = st.container(horizontal=True)
            if shelf.correctable:
                label, key = "Correct how it is read", f"correct-{shelf.name}"
                row.button(label, key, on_click=_show, args=(shelf, "draft"))
            row.button("Dismiss", f"dismiss-{shelf.name}", on_click=shelf.dismiss)
        elif shelf.earlier and (shelf.replaced or shelf.name == "new"):
            _offer_earlier(shelf)


def _offer_earlier(shelf: Shelf) -> None:
    """Earlier data stay in the sidebar's menu too, which new samples do not have."""
    row = st.container(horizontal=True, vertical_alignment="center")
    for slot, reading in shelf.held.items():
        if reading in shelf.earlier[: 1 if shelf.name == "data" else None]:
            label, icon = as_text(f"Bring back {reading.files}"), ":material/undo:"
            key = f"{shelf.name}-{slot}"
            row.button(label, key, on_click=_show, args=(shelf, slot), type="tertiary", icon=icon)


def _show(shelf: Shelf, slot: str) -> None:
    (visitor().show_data if shelf.name == "data" else shelf.show)(slot)


def show_lost_upload() -> None:
    """After a reload, or in a link that was sent to someone else."""
    with st.container(key="refusal-lost"):
        if OWN_DATA.get() and not (visitor().data.held or visitor().models):
            row = st.container(horizontal=True, vertical_alignment="center")
            row.warning(
                "**This is an example, not your data.** The page was showing an uploaded file, and "
                "files are not kept through a reload or in a link. Drop it again. The sidebar's "
                "settings are as they were, but corrections to the reading have gone.",
                icon=":material/upload_file:",
            )
            row.button("Dismiss", "dismiss-lost", on_click=OWN_DATA.set, args=[False])
