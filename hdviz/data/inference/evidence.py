"""The one resolver. Detectors give evidence, and nothing else decides between them.

Only the strongest kind of evidence that is present counts, and the choice with most of it wins.
If a rival has as much, or there are only hints, the verdict is doubtful and becomes a question.
Weaker evidence then orders the choices that are offered.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from hdviz.arrays import Flags, Integers
from hdviz.errors import Note


class Strength(IntEnum):
    NONE, HINT, VALUES, NAME, LABEL_FILE, TOOL, FORMAT, USER = range(8)


HINT, VALUES, NAME, LABEL_FILE, TOOL, FORMAT, USER = list(Strength)[1:]
_BITS = 7  # A tally has this many for the count of each strength, the strongest highest.


class Evidence(NamedTuple):
    """For a `choice`, if it `holds`: one flag, or one for each field or line that is judged."""

    choice: Any
    reason: Any  # a code, or a Note that has one
    strength: Strength
    holds: Any = True


class Verdict(NamedTuple):
    """`choices` are all that have evidence, the best first."""

    choice: Any
    reason: str = ""
    strength: Strength = Strength.NONE
    doubtful: bool = False
    choices: tuple[Any, ...] = ()


def resolve(evidence: Sequence[Evidence], otherwise: Any = "") -> Verdict:
    """One choice, with the first reason that speaks for it."""
    held = [each._replace(holds=True) for each in evidence if each.holds]
    if not held:
        return Verdict(otherwise)
    choices = list(dict.fromkeys(each.choice for each in held))
    tallies = _tallied(held, choices, 1)
    strength, doubtful = _weighed(tallies)
    ranked = tuple(choices[at] for at in np.argsort(-tallies[: len(choices), 0], kind="stable"))
    reason = next(each.reason for each in held if each.choice == ranked[0])
    return Verdict(ranked[0], reason, Strength(strength[0]), bool(doubtful[0]), ranked)


def excluded(evidence: Sequence[Evidence], count: int) -> tuple[dict[int, Note], Flags]:
    """Of `count` fields or lines, those for which False wins, and which of these are doubtful."""
    held = [x._replace(holds=x.holds | np.zeros(count, bool)) for x in evidence if np.any(x.holds)]
    some = np.flatnonzero(reduce(or_, (each.holds for each in held if not each.choice), False))
    held = [each._replace(holds=each.holds[some]) for each in held]
    tallies = _tallied(held, [False, True], len(some))
    out, doubtful = tallies[0] >= tallies[1], np.zeros(count, bool)
    doubtful[some] = out & _weighed(tallies)[1]
    reasons = {
        at: each.reason
        for each in reversed(held)
        if not each.choice
        for at in some[out & each.holds].tolist()
    }
    return dict(sorted(reasons.items())), doubtful


def _tallied(evidence: Sequence[Evidence], choices: list[Any], count: int) -> Integers:
    tallies = np.zeros((max(len(choices), 2), count), np.int64)
    for each in evidence:
        tallies[choices.index(each.choice)] += each.holds * np.int64(1 << _BITS * each.strength)
    return tallies


def _weighed(tallies: Integers) -> tuple[Integers, Flags]:
    best, second = np.sort(tallies, axis=0)[:-3:-1]
    strength = np.log2(best).astype(int) // _BITS
    return strength, (strength == HINT) | (best >> _BITS * strength == second >> _BITS * strength)
