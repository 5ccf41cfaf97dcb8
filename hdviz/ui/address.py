"""The browser's address: when it brings a new link, and how it is kept up to date."""

import json
import re
import secrets
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import streamlit as st

from hdviz.errors import InputError
from hdviz.ui.links import LONGEST_TEXT
from hdviz.ui.runtime.patches import navigation

_STAND_IN = "held-"
_GLUE = Path(__file__).with_name("address.js").read_text(encoding="utf-8")
_HIDDEN = "<style>div:has(> [class*=st-key-unseen-]) { display: none; }</style>"


@dataclass(eq=False)
class _Held:
    content: Any  # a long text, or a value that would be slow even to write as text


# What is too large for an address. Each lasts only as long as a session that has used it.
_held: WeakValueDictionary[str, _Held] = WeakValueDictionary()


class Address:
    """One visitor's."""

    def __init__(self) -> None:
        self._shown: dict[str, str] | None = None
        self._outdated: list[dict[str, str]] = []  # what the browser may still be sending
        self._made: deque[_Held] = deque(maxlen=8)  # not yet in an address
        self._in_use: deque[list[_Held]] = deque(maxlen=8)  # in the latest addresses, for Back
        self._page = ""
        self._first_run: Any = None  # in the first run, the place for a script

    def arrival(self) -> dict[str, str]:
        """At the start of a run: the link that the visitor has just followed, if any."""
        given, (page, through_history) = st.query_params.to_dict(), navigation()
        with st.container(key="unseen-address"):
            st.html(f"{_HIDDEN}<script>{_GLUE}</script>", unsafe_allow_javascript=True)
            slot = st.empty()
        self._first_run = slot if self._shown is None else None
        moved, self._page = through_history or page != self._page, page
        if given in self._outdated and not moved:
            return {}
        self._outdated = []
        return {} if given == self._shown else given

    def show(self, texts: dict[str, str]) -> None:
        self._shown = texts
        in_use = [held for text in texts.values() if (held := _held.get(text))]
        if in_use and (not self._in_use or in_use != self._in_use[-1]):
            self._in_use.append(in_use)
        if (given := st.query_params.to_dict()) == texts:
            return
        if given not in self._outdated:
            self._outdated.append(given)
        if self._first_run is None:
            st.query_params.from_dict(texts)
        else:
            # Streamlit would add to the history before address.js has loaded, and so trap Back.
            query = json.dumps("?" + urlencode(texts))
            script = f"<script>history.replaceState(null, '', {query})</script>"
            self._first_run.html(script, unsafe_allow_javascript=True)

    def shortened(self, text: str) -> str:
        """The text or, if it is too long for an address, a stand-in for it."""
        return text if len(text) <= LONGEST_TEXT else self.stand_in(text)

    def stand_in(self, content: object) -> str:
        name = _STAND_IN + secrets.token_hex(16)
        self._made.append(_held.setdefault(name, _Held(content)))
        return name


def is_stand_in(text: str) -> bool:
    return bool(re.fullmatch(f"{_STAND_IN}[0-9a-f]+", text))


def in_full(text: str) -> Any:
    """What a stand-in stands for. Any other text is itself."""
    if not is_stand_in(text):
        return text
    if (held := _held.get(text)) is None:
        raise InputError(
            "It was too large for a link, and lasted only while its page was open. Load its file "
            "again, under “Save, load and share”.",
            code="expired_link",
        )
    return held.content
