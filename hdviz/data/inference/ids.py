"""Matching sample ids between two files."""

import re
from collections import Counter

_EXTENSIONS = re.compile(r"(\.(cel|gz|txt|csv|bam|fastq|mzml|mzxml|cdf|raw|idat|0))+$")


def loosened(name: str) -> str:
    """An id without what R, Excel and instruments do to it: P.01, p-1 and P_1.CEL are alike."""
    name = re.sub(r"^x(?=\d)", "", _EXTENSIONS.sub("", name.casefold()))
    return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+|[+]|-$", name))


def match_ids(ids: list[str], keys: list[str]) -> list[int | None]:
    """Each id's row: the same spelling or, where only one id and one key are alike, that key."""
    exact = {key: row for row, key in enumerate(keys) if key}
    ours = {name: loosened(name) for name in set(ids) - set(exact)}
    theirs = {key: loosened(key) for key in set(exact) - set(ids)} if ours else {}
    counts = Counter(ours.values()), Counter(theirs.values())
    alike = {
        form: exact[key]
        for key, form in theirs.items()
        if form and counts[0][form] == counts[1][form] == 1
    }
    return [exact[name] if name in exact else alike.get(ours[name]) for name in ids]
