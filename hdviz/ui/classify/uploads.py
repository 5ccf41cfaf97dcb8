"""Taking files from the visitor. They are held in memory, and a bad one displaces nothing."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from hdviz.data.limits import MAX_BYTES
from hdviz.data.reading import Source, load
from hdviz.errors import InputError
from hdviz.ui.classify.reading import Reading
from hdviz.ui.classify.session import TAB, Shelf, current_reading, visitor
from hdviz.ui.classify.wording import worded
from hdviz.ui.text import as_text


def _key(box: str) -> str:
    return f"upload-{box}-{visitor().uploads}"


def upload_box(label: str, box: str, hint: str) -> None:
    """`box` is a shelf's name, or that and "-labels"."""
    several, limit = not box.endswith("-labels"), MAX_BYTES // 10**6
    st.file_uploader(label, None, several, _key(box), hint, max_upload_size=limit)


def take_uploads() -> None:
    """At the start of a run. It is no callback, so a run that is cut short loses no file."""
    data, new = visitor().data, visitor().new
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
        st.toast(f"Reading {as_text(files[0].name)} …", duration="short")
    try:
        if len(files) > 2:
            raise InputError("Give one file, or one with its label file.")
        use(*(load(file.getvalue(), file.name) for file in files))
    except InputError as error:
        shelf.refusal = f"{' and '.join(file.name for file in files)} could not be read. {error}"
    visitor().uploads += 1
    _release(files)
    st.rerun()  # which brings the link up to date


def _take_data(source: Source, labels: Source | None = None) -> None:
    if _offer(visitor().data, Reading(source, labels)):
        TAB.set("data")


def _take_new(source: Source, labels: Source | None = None) -> None:
    if analyses := current_reading().analyses:
        _offer(visitor().new, Reading(source, labels, training=analyses))


def _take_labels(shelf: Shelf, labels: Source) -> None:
    if shelf.shown:
        _offer(shelf, shelf.shown.with_labels(labels))


def _offer(shelf: Shelf, reading: Reading) -> bool:
    """A file that makes no table waits as the draft, while the earlier data stay on view."""
    if reading.proposal is None and shelf.shown and shelf.shown.usable:
        shelf.draft = reading
        shelf.refusal = f"{(reading.labels or reading.source).name} was not used. {reading.problem}"
        return False
    shelf.put(reading)
    return True


def _release(files: list[UploadedFile]) -> None:
    """Streamlit would otherwise hold every upload until the session ends."""
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        for file in files:
            remove(context.session_id, file.file_id)


def show_refusal(shelf: Shelf) -> None:
    def correct() -> None:
        shelf.show(shelf.draft)

    with st.container(key=f"refusal-{shelf.name}"):
        if shelf.refusal:
            st.error(f"{worded(shelf.refusal)} Nothing else has changed.", icon=":material/error:")
            row = st.container(horizontal=True)
            if shelf.draft and shelf.draft.problem and shelf.draft.problem in shelf.refusal:
                row.button("Correct how it is read", f"correct-{shelf.name}", on_click=correct)
            row.button("Dismiss", f"dismiss-{shelf.name}", on_click=shelf.show, args=[shelf.shown])
