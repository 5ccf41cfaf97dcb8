"""Why each field that is no feature is left out, with notes on what is doubtful."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdviz.arrays import Flags
from hdviz.data import headings
from hdviz.data.inference.fields import Fields, count_distinct
from hdviz.errors import Argument, Note
from hdviz.phrases import listed, named

FEWEST_TO_RECODE = 12  # With fewer samples, a rare feature may follow the classes by chance.
CODE, IN_HEAD = "whole numbers beside a table of decimals", "stands among the header rows"
DECIMAL, MEASURED = "decimals beside a table of whole numbers", "a sample's quality or follow-up"
_DESCRIBES = "describes the samples"


def reasons_against(fields: Fields, classes: list[str | None], own_label: bool) -> dict[int, str]:
    """The fields that are not features, each with the first reason that applies."""
    table, edges = fields.table, fields.edges
    last = np.arange(fields.count) == fields.count - 1
    rules = [
        (fields.annotations | fields.apart | fields.beside_header, _DESCRIBES),
        (table.worded, "holds text"),
        (fields.captions, "a heading"),
        (edges & fields.identifiers, "an identifier"),
        (edges & fields.design, "describes the design of the study"),
        (table.called(last & fields.outer, "(grand )?total|sum"), "a total of the features"),
    ]
    # Rows among the header rows are asked about, and the answer stands.
    open_edges = edges & ~_in_head(fields)
    guesses = [
        (_recoded(fields, classes, own_label), "a recoding of the label"),
        (edges & fields.running, "a running number"),
        (open_edges & fields.measured, MEASURED),
        (edges & fields.codes & fields.in_decimals, CODE),
        (open_edges & fields.decimals, DECIMAL),
        (fields.cut_off & table.whole & ~_in_head(fields), _DESCRIBES),
    ]
    if np.logical_or.reduce([flags for flags, _ in (*rules, *guesses)]).all():
        guesses = []
    rules += [*guesses[:2], (edges & fields.grouping, "a grouping of the samples"), *guesses[2:]]
    if fields.first_feature:
        above = table.fields < fields.first_feature - 1
        rules.append((above, "stands before the first feature"))
    else:
        known = table.called(fields.cut_off, headings.COVARIATE)
        rules += [(_in_head(fields) & known, _DESCRIBES), (_in_head(fields), IN_HEAD)]
    reasons = {int(at): why for flags, why in rules[::-1] for at in np.flatnonzero(flags)}
    return reasons | fields.conventional


def _in_head(fields: Fields) -> Flags:
    """Rows of numbers above the last row of text, where the features are in rows."""
    top = np.arange(fields.count) < fields.count / 2
    return fields.cut_off & top & fields.table.grid.flipped


def _recoded(fields: Fields, classes: list[str | None], own_label: bool) -> Flags:
    """Edge fields, and those near an end, that give each class a number of its own."""
    among = fields.edges.copy()
    if fields.table.grid.flipped and not own_label and not fields.in_decimals:
        # A table of counts that leaves the classes to a label file has only genes below.
        among &= fields.cut_off | fields.grouping
    elif len(classes) >= 6:
        inner = np.flatnonzero(~among)
        among[inner[:1]] = among[inner[-1:]] = True
        among |= fields.grouping | (fields.near & (len(classes) >= FEWEST_TO_RECODE))
    return _recodings(fields, among, classes)


def _recodings(fields: Fields, among: Flags, classes: list[str | None]) -> Flags:
    """Which of some fields give each class a number of its own."""
    among = among & (fields.distinct > 1)
    codes, names = pd.factorize(np.array(classes, dtype=object))
    if len(names) < 2 or (codes >= 0).sum() < len(names) + 2:
        return np.zeros(fields.count, bool)
    values = fields.values(among)
    lows, highs = (
        np.array([extreme.reduce(values[codes == code]) for code in range(len(names))])
        for extreme in (np.fmin, np.fmax)
    )
    mostly_given = np.isnan(values[codes >= 0]).mean(axis=0) < 0.2
    one_each = (lows == highs).all(axis=0) & (count_distinct(lows) == len(names))
    return fields.where(among, one_each & mostly_given)


def field_notes(
    fields: Fields, reasons: Mapping[int, str], is_feature: Flags, classes: list[str | None]
) -> list[Note]:
    names, notes = fields.table.names, []
    back = (" To take any back, add it to ", Argument("keep"), ".")
    instead = (" To make any a feature, add it to ", Argument("keep"), ".")
    if marked := Counter(why for at, why in reasons.items() if at in fields.conventional):
        counts = listed(f"{why} ({count:,})" for why, count in marked.items())
        text = f"What the file marks as no real feature is left out: {counts}."
        notes.append(Note(text, *back, code="conventions"))
    if codes := [names[at] for at, why in reasons.items() if why == CODE]:
        text = (
            f"These whole numbers seem to describe the samples, so are covariates: {named(codes)}."
        )
        notes.append(Note(text, *instead, code="codes"))
    if aside := [names[at] for at, why in reasons.items() if why in (DECIMAL, MEASURED)]:
        text = f"These seem to describe the samples, so are covariates: {named(aside)}."
        notes.append(Note(text, *instead, code="descriptions"))
    recoded = _recodings(fields, is_feature & (len(classes) >= FEWEST_TO_RECODE), classes)
    if copies := [names[at] for at in np.flatnonzero(recoded)]:
        text = f"These features have one value for each class: {named(copies)}. If they only "
        text += "recode the classes, add them to "
        notes.append(Note(text, Argument("leave_out"), ".", code="recodings"))
    if covariates := [names[at] for at in np.flatnonzero(fields.doubtful & is_feature)]:
        opening = "These count as features, unless they are added to "
        notes.append(
            Note(opening, Argument("leave_out"), f": {named(covariates)}.", code="covariates")
        )
    return notes
