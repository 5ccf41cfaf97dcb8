"""The browser's address: when it brings a new link, and how it is kept up to date."""

import hashlib
import json
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hdviz.errors import InputError

# A scenario and a pinned one then stay under the 8 kB that proxies allow a request's first line.
LONGEST_TEXT = 3500
_STAND_IN = "held-"
_GLUE = Path(__file__).with_name("address.js").read_text(encoding="utf-8")
_HIDDEN = "<style>div:has(> .st-key-address) { display: none; }</style>"


@dataclass
class _Held:
    text: str


# Texts too long for an address. Each lasts only as long as a session that has used it.
_held: WeakValueDictionary[str, _Held] = WeakValueDictionary()


class Address:
    """One visitor's."""

    def __init__(self) -> None:
        self._shown: dict[str, str] | None = None
        self._outdated: list[dict[str, str]] = []  # what the browser may still be sending
        self._holding: deque[_Held] = deque(maxlen=6)  # earlier ones too, for Back
        self._page = ""
        self._first_run: Any = None  # in the first run, the place for a script

    def arrival(self) -> dict[str, str]:
        """At the start of a run: the link that the visitor has just followed, if any."""
        given, run = st.query_params.to_dict(), get_script_run_ctx()
        assert run
        with st.container(key="address"):
            st.html(f"{_HIDDEN}<script>{_GLUE}</script>", unsafe_allow_javascript=True)
            slot = st.empty()
        self._first_run = slot if self._shown is None else None
        moved = run.is_history_navigation or run.page_script_hash != self._page
        self._page = run.page_script_hash
        if given in self._outdated and not moved:
            return {}
        self._outdated = []
        return {} if given == self._shown else given

    def show(self, texts: dict[str, str]) -> None:
        self._shown = texts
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
        if len(text) <= LONGEST_TEXT:
            return text
        stand_in = _STAND_IN + hashlib.sha256(text.encode()).hexdigest()[:32]
        self._hold(_held.setdefault(stand_in, _Held(text)))
        return stand_in

    def is_stand_in(self, text: str) -> bool:
        return text.startswith(_STAND_IN)

    def knows(self, text: str) -> bool:
        return not self.is_stand_in(text) or text in _held

    def in_full(self, text: str) -> str:
        if not self.is_stand_in(text):
            return text
        if (held := _held.get(text)) is None:
            raise InputError(
                "It was too large for a link, and lasted only while its page was open. Load its "
                "saved file or its matrices again, under “Save, load and share”.",
                code="expired_link",
            )
        self._hold(held)
        return held.text

    def _hold(self, held: _Held) -> None:
        if any(each is held for each in self._holding):
            self._holding.remove(held)
        self._holding.append(held)
