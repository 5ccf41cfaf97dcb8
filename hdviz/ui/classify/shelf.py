"""Where a visitor's files are held.

Streamlit keeps a widget's callback for the whole session. So a callback may hold a shelf, which can
be emptied, but never a reading, which would then outlive "Forget my files".
"""

from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from hdviz.data.layout import Layout
from hdviz.data.reading import Source
from hdviz.errors import Note
from hdviz.ui.classify.reading import Reading

# Enough to undo a few wrong drops. Beyond the latest, they must be small beside a server's memory.
_MOST_EARLIER, _EARLIER_VALUES = 5, 10**7


@dataclass
class Shelf:
    """The last reading that could be used, a later one that cannot be yet, and those replaced."""

    name: str
    ready: Reading | None = None
    draft: Reading | None = None
    shown: Reading | None = None  # one of those two
    earlier: list[Reading] = field(default_factory=list)  # the latest first
    replaced: bool = False  # whether the latest of them has only just been replaced
    refusal: Note | None = None  # why the last file was not taken
    correctable: bool = False  # whether that file is the draft

    @property
    def held(self) -> dict[str, Reading]:
        slots = {"ready": self.ready, "draft": self.draft}
        slots |= {f"earlier {reading.serial}": reading for reading in self.earlier}
        return {slot: reading for slot, reading in slots.items() if reading}

    def show(self, slot: str) -> None:
        """A key of `held`. An earlier reading changes places with the present one."""
        self.dismiss()
        if (reading := self.held.get(slot)) in self.earlier:
            self.earlier.remove(reading)
            self.put(reading, always_keep=True)
        self.shown = reading or self.shown

    def put(self, reading: Reading, always_keep: bool = False) -> None:
        displaced = [self.ready, self.draft] if reading.usable else [self.draft]
        self.ready, self.draft = (reading, None) if reading.usable else (self.ready, reading)
        self.shown = reading
        self.dismiss()
        for old in displaced:
            if old and old.proposal and (always_keep or not reading.continues(old)):
                self._keep(old)

    def _keep(self, reading: Reading) -> None:
        sizes = accumulate(each.values for each in self.earlier)
        small = [each for each, n in zip(self.earlier, sizes, strict=True) if n <= _EARLIER_VALUES]
        self.earlier, self.replaced = [reading, *small][:_MOST_EARLIER], True

    def refuse(self, why: Note, draft: Reading | None = None) -> None:
        self.refusal, self.correctable, self.draft = why, draft is not None, draft or self.draft

    def dismiss(self) -> None:
        self.refusal, self.correctable, self.replaced = None, False, False

    def clear(self) -> None:
        self.ready = self.draft = self.shown = None
        self.earlier = []
        self.dismiss()

    def follow(self, training: Any) -> None:
        """New samples are read again for other training data."""
        if (shown := self.shown) and shown.training is not training:
            self.shown = again = replace(shown, training=training)
            self.ready, self.draft = (again, None) if again.usable else (None, again)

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

    @property
    def last_labels(self) -> Source | None:
        """A label file that came before its table may have gone to the table before."""
        other = self.ready if self.ready is not self.shown else None
        return other.labels if other and self.shown and self.shown.proposal else None

    def reuse_labels(self) -> None:
        if self.shown and self.last_labels:
            self.put(self.shown.with_labels(self.last_labels))

    def remove_labels(self) -> None:
        if self.shown:
            self.put(self.shown.with_labels(None))
