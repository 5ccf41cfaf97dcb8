"""Words on the page. Users' text stays text."""

import re
import string

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
# Streamlit finds addresses, :icons: and arrows after it has undone the escapes.
_STILL_ACTIVE = re.compile(r"(:(?=\S)|@|www(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==))", re.IGNORECASE)


def as_text(text: object) -> str:
    """For anything that renders Markdown: labels, messages, captions and `st.write`."""
    joined = _STILL_ACTIVE.sub("\\1\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\1", joined)


def show_problem(problem: object) -> None:
    st.error(as_text(problem), icon=":material/error:")


def heading(title: str, sentence: str) -> DeltaGenerator:
    """A page's title, and the one sentence that says what its picture means, in a slot."""
    st.title(title, anchor=False)
    slot = st.container(key="lead").empty()
    slot.markdown(sentence)
    return slot


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}s"
    return f"{max(2, seconds):.0f} seconds"
