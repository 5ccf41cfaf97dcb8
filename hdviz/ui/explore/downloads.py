"""A page's table as files, and the Python that makes it."""

from collections.abc import Callable

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.report.downloads import Provenance, latex_table, sourced_csv

Results = Callable[[], tuple[pd.DataFrame, Provenance]]


def table_downloads(
    name: str, results: Results, latex: Callable[[pd.DataFrame, str], str] = latex_table
) -> None:
    """`results` is called at the click, outside the page's run, for whatever is known by then."""

    def as_latex() -> str:
        table, source = results()
        return latex(table, source.caption)

    with st.popover("Table", icon=":material/download:"):
        for label, make, suffix, kind in (
            ("Table as CSV", lambda: sourced_csv(*results()), "csv", "text/csv"),
            ("Table as LaTeX", as_latex, "tex", "application/x-tex"),
        ):
            st.download_button(
                label, make, f"{name}.{suffix}", kind, on_click="ignore", width="stretch"
            )


def python_popover(code: str) -> DeltaGenerator:
    """Its slot, for code that is known better once the work is done."""
    slot = st.popover("Python", icon=":material/code:").empty()
    slot.code(code)
    return slot
