"""Matching sample ids between two files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hdviz.caching import cached_property

EXTENSIONS = re.compile(
    r"(?i)(\.(cel|gz|txt|csv|tsv|[bs]am|cram|fastq|fq|mzml|mzxml|cdf|raw|wiff|dia|idat|rcc|0))+$"
)
_FOLDERS = re.compile(r"^(?:(?:[a-z]:|\.*)[/\\].*[/\\]|.*[/\\](?=[^/\\]+\.[a-z]\w*$))")
# STAR writes "ctl_1Aligned.out.bam", so a capitalised word after a digit is another word.
_WORD = re.compile(r"[^\W_](?:(?!(?<=\d)[A-Z][a-z]{3})[^\W_])*|[+]")
_PIECE = re.compile(r"\d+|[^\W\d_]+|[+]|-$")
_MOST_WORDS = 30


def _form(text: str) -> str:
    return " ".join(piece.lstrip("0") or "0" for piece in _PIECE.findall(text.casefold()))


def loosened(name: str) -> str:
    """An id without what R, Excel and instruments do to it: P.01, p-1 and /a/P_1.CEL are alike."""
    bare = EXTENSIONS.sub("", _FOLDERS.sub("", name[:500].casefold()))
    return _form(re.sub(r"^x(?=\d)", "", bare))


@dataclass(frozen=True)
class Words:
    """A name cut at its punctuation, so that "ctl_1" is found in "ctl_1.bam" but not "ctl_12"."""

    name: str

    @cached_property
    def found(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.name[:500]))

    @cached_property
    def forms(self) -> tuple[str, ...]:
        return tuple(_form(word[0]) for word in self.found)

    def text(self, start: int, stop: int) -> str:
        return self.name[self.found[start].start() : self.found[stop - 1].end()]

    def spans(self) -> Iterator[tuple[str, int, int]]:
        """Each run of words, loosened, with where it starts and stops."""
        count = len(self.forms)
        for start in range(max(count - _MOST_WORDS, 0), count):
            form = ""
            for stop in range(start + 1, count + 1):
                form = f"{form} {self.forms[stop - 1]}" if form else self.forms[start]
                yield form, start, stop


@dataclass(frozen=True, eq=False)
class Keys:
    """The sample ids of a label file, to be found among the data's."""

    cells: Sequence[str]

    @cached_property
    def forms(self) -> dict[str, str]:
        """Each id by its loosened form, unless two share it."""
        forms = {key: loosened(key) for key in set(self.cells)}
        counts = Counter(forms.values())
        return {form: key for key, form in forms.items() if form and counts[form] == 1}

    def within(self, words: Words) -> list[tuple[str, int, int]]:
        """The ids inside a longer name. A bare number would be found anywhere, so it is not."""
        found = [span for span in words.spans() if span[0] in self.forms and not span[0].isdigit()]
        return [
            (self.forms[form], start, stop)
            for form, start, stop in found
            if not any(a <= start and stop <= b and b - a > stop - start for _, a, b in found)
        ]

    def match(self, ids: Sequence[str]) -> list[int | None]:
        """Each id's row. Unless the spelling is the same, the match must be one to one."""
        rows = {key: row for row, key in enumerate(self.cells) if key}
        ours = set(ids) - {""}
        # pandas numbers the rows from 0, and R from 1.
        for start in (0, 1) if len(ours) > 2 and ("0" in ours) != ("0" in rows) else ():
            shifted = {str(start + at): str(1 - start + at) for at in range(len(ours))}
            if shifted.keys() == ours and set(shifted.values()) == set(filter(str.isdigit, rows)):
                return [rows.get(shifted.get(name, "")) for name in ids]
        pairs = {name: name for name in ours if name in rows}
        if len(pairs) < len(ours):
            others = Keys(list(ours - set(pairs))).forms
            alike = {name: self.forms.get(form) for form, name in others.items()}
            pairs |= {name: key for name, key in alike.items() if key and key not in pairs}
        enough = min(len(ours), len(rows) - 1) / 2
        if len(pairs) < enough and self._worth_searching(ours):
            inverse = Keys(list(ours))._containing(set(rows))
            found = max(self._containing(ours), {v: k for k, v in inverse.items()}, key=len)
            pairs = found if len(found) > max(enough, 1) else pairs
        return [rows[pairs[name]] if name in pairs else None for name in ids]

    def _worth_searching(self, names: set[str]) -> bool:
        """Thousands of names beside a few dozen ids are the features."""
        return len(names) <= 20 * len(self.cells) + 200

    def _containing(self, names: set[str]) -> dict[str, str]:
        """The names that hold just one id, which no other name holds."""
        held = {name: {key for key, _, _ in self.within(Words(name))} for name in names}
        holders = Counter(key for keys in held.values() for key in keys)
        # The heading "sample" may be in every name.
        common = {key for key in self.cells[:1] if holders[key] > 1}
        single = {
            name: min(keys - common) for name, keys in held.items() if len(keys - common) == 1
        }
        return {name: key for name, key in single.items() if holders[key] == 1}

    def count_in(self, ids: Sequence[str]) -> int:
        return len(set(self.match(ids)) - {None})
