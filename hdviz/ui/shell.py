"""What surrounds every page: navigation, the link, styles and presenter mode."""

import functools
from pathlib import Path

import streamlit as st

from hdviz.errors import InputError
from hdviz.ui.runtime.dragging import follow_drag, wait_for_rest
from hdviz.ui.runtime.results import let_go_of_other_pages
from hdviz.ui.runtime.scheduler import new_run
from hdviz.ui.state import PRESENTING, follow_link
from hdviz.ui.text import show_problem
from hdviz.ui.widgets import control

PAGES = {
    "curves": "Error curves",
    "assumptions": "Assumptions",
    "normality": "Normality",
    "phase": "Phase diagram",
    "compare": "Compare",
    "plan": "Plan",
    "classify": "Classify",
    "lessons": "Lessons",
}
_HERE = Path(__file__).parent
_ICON, _CLICKER = (
    (_HERE / name).read_text(encoding="utf-8") for name in ("icon.svg", "clicker.js")
)


def page_file(name: str) -> str:
    return f"pages/{name}.py"


@functools.cache
def _styles(presenting: bool) -> str:
    names = ["page.css", "presenter.css"] if presenting else ["page.css"]
    return f"<style>{''.join((_HERE / name).read_text(encoding='utf-8') for name in names)}</style>"


def _clicker(in_lessons: bool) -> None:
    """Presenter mode hides the menu, so a page that a lesson opened needs its own way back."""
    st.html(f"<script>{_CLICKER}</script>", unsafe_allow_javascript=True)
    if not in_lessons and {"lesson", "step"} & set(st.query_params):
        st.container(key="to-the-lesson", width="content").page_link(
            page_file("lessons"), label="Back to the lesson", icon=":material/undo:"
        )


def run_shell() -> None:
    with new_run():
        _run_page()


def _run_page() -> None:
    pages = [
        st.Page(page_file(name), title=title, url_path=name, default=name == "curves")
        for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    let_go_of_other_pages(page.url_path)
    follow_drag()
    follow_link()
    presenting = PRESENTING.get()
    st.set_page_config(
        f"{page.title} · hdviz", _ICON, "wide", "collapsed" if presenting else "auto"
    )
    st.html(_styles(presenting))
    with st.container(key="presenter", horizontal=True, vertical_alignment="center"):
        control(st.toggle, "Present", "present", presenting, PRESENTING.set)
        if presenting:
            _clicker(in_lessons=page.url_path == "lessons")
    try:
        page.run()
    except InputError as error:
        show_problem(error)
    wait_for_rest()  # or a value that fails would take its slider from under the pointer
