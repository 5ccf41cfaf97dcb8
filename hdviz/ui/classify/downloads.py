"""Buttons for files, which are made only when they are asked for."""

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from hdviz.jobs import Job
from hdviz.report.spreadsheets import spreadsheet_csv
from hdviz.ui.classify.placeholders import Placeholders

Value = TypeVar("Value")


def download_button(label: str, name: str, content: Callable[[], Any], **more: Any) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:", **more)


def offer_file(
    places: Placeholders, label: str, name: str, job: Job[Value], content: Callable[[Value], bytes]
) -> None:
    def draw() -> None:
        if (value := job.value) is not None:
            download_button(label, name, lambda: content(value))

    places.when_ready([job], draw, quiet=True)


def offer_csv(
    places: Placeholders,
    label: str,
    name: str,
    job: Job[Value],
    table: Callable[[Value], pd.DataFrame],
) -> None:
    offer_file(places, f"{label} as CSV", name, job, lambda value: spreadsheet_csv(table(value)))
