"""Where a visitor's files are held.

Streamlit keeps a widget's callback for the whole session. So a callback may hold a shelf, which can
be emptied, but never a reading, which would then outlive "Forget my files".
"""

from dataclasses import dataclass, replace
from typing import Any

from hdviz.data.layout import Layout
from hdviz.errors import Note
from hdviz.ui.classify.reading import Reading


@dataclass
class Shelf:
    """At most two readings: the last that could be used, and a later one that cannot be yet."""

    name: str
    ready: Reading | None = None
    draft: Reading | None = None
    shown: Reading | None = None  # one of those two, or None for the bundled example
    refusal: Note | None = None  # why the last file was not taken
    correctable: bool = False  # whether that file is the draft

    @property
    def held(self) -> dict[str, Reading]:
        slots = {"ready": self.ready, "draft": self.draft}
        return {slot: reading for slot, reading in slots.items() if reading}

    def show(self, slot: str) -> None:
        """A key of `held`, or anything else for the example."""
        self.shown = self.held.get(slot)
        self.dismiss()

    def put(self, reading: Reading) -> None:
        self.ready, self.draft = (reading, None) if reading.usable else (self.ready, reading)
        self.show("ready" if reading.usable else "draft")

    def refuse(self, why: Note, draft: Reading | None = None) -> None:
        self.refusal, self.correctable, self.draft = why, draft is not None, draft or self.draft

    def dismiss(self) -> None:
        self.refusal, self.correctable = None, False

    def clear(self) -> None:
        self.ready = self.draft = None
        self.show("")

    def correct(self, part: str, value: Any) -> None:
        if self.shown:
            self.put(self.shown.corrected(part, value))

    def undo(self) -> None:
        if self.shown:
            self.put(replace(self.shown, corrections=Layout(), set_aside={}))

    def go_back(self) -> None:
        if self.ready:
            self.put(self.ready)

    def allow_absent(self) -> None:
        if self.shown:
            self.put(replace(self.shown, allow_absent=True))

    def remove_labels(self) -> None:
        if self.shown:
            self.put(self.shown.with_labels(None))
