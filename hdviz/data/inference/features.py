"""The evidence on whether each field is a feature, and what follows from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdviz.arrays import Flags
from hdviz.data import headings
from hdviz.data import reasons as why
from hdviz.data.formats.grid import EMPTY, MARK
from hdviz.data.inference.evidence import FORMAT, HINT, NAME, TOOL, USER, VALUES, Evidence, excluded
from hdviz.data.inference.fields import Fields, count_distinct
from hdviz.data.layout import Layout, Question
from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import listed, named

FEWEST_TO_RECODE = 12  # With fewer samples, a rare feature may follow the classes by chance.
Classes = list[str | None]


@dataclass(frozen=True, eq=False)
class Features:
    """Which fields are features, why the others are not, and the names that are kept after all."""

    flags: Flags
    reasons: dict[int, Note]
    keep: tuple[str, ...]
    questions: list[Question]


def choose_features(
    fields: Fields,
    layout: Layout,
    classes: Classes,
    own_label: bool,
    used: Set[str],
    known: Set[str],
) -> Features:
    """`used` names the fields that have another role, and `known` the training features."""
    table, names = fields.table, fields.table.names
    evidence = _evidence(fields, layout, classes, own_label)
    reasons, doubtful = excluded(evidence, fields.count)
    keep = dict.fromkeys([*layout.keep, *(names[at] for at in reasons if names[at] in known)])
    reasons = {at: r for at, r in reasons.items() if not keep.keys() & {names[at], r, r.code}}
    for at in table.positions(set(layout.leave_out) - keep.keys()):
        reasons.setdefault(at, why.ON_REQUEST)
        doubtful[at] = False
    flags = np.ones(fields.count, bool)
    flags[[*reasons, *table.positions(used)]] = False
    if not flags.any():
        raise InputError(
            f"No feature is left beside {named(names)}. The file needs fields of numbers: check ",
            *(Argument("samples_in"), ", ", Argument("separator"), " and ", Argument("decimal")),
            *(", or name the features in ", Argument("keep"), "."),
            code="no_features",
        )
    reasons = {at: reasons[at] for at in sorted(reasons) if names[at] not in used}
    # New samples need only the training features, so nothing else is worth a question.
    unsure = [at for at in reasons if doubtful[at] and not known]
    return Features(flags, reasons, tuple(keep), _questions(fields, flags, unsure))


def _evidence(fields: Fields, layout: Layout, classes: Classes, own_label: bool) -> list[Evidence]:
    """In the order in which the reasons are given."""
    table, edges, places = fields.table, fields.edges, fields.table.fields + 1
    order = np.arange(fields.count)
    first, last = layout.first_feature or 0, layout.last_feature or np.inf
    # A hint is asked about, and the answer for that end of the table stands.
    unasked = np.where(order < fields.count / 2, not first, not layout.last_feature)
    in_head = fields.cut_off & (order < fields.count / 2) & table.grid.flipped
    marked: dict[Note, Flags] = defaultdict(lambda: np.zeros(fields.count, bool))
    for at, reason in fields.conventional.items():
        marked[reason][at] = True
    codes, plain = edges & fields.codes & fields.in_decimals, ~in_head & ~fields.family
    empty = edges & (table.seen <= MARK | EMPTY)
    sure = [
        *((reason, TOOL, flags) for reason, flags in marked.items()),
        (why.DESCRIBES, FORMAT, fields.annotations),
        (why.DESCRIBES, NAME, fields.apart | fields.beside_header),
        (why.TEXT, VALUES, table.worded),
        (why.HEADING, NAME, fields.captions),
        (why.NO_VALUES, NAME, table.called(empty, headings.BOOKKEEPING)),
        (why.IDENTIFIER, NAME, edges & fields.identifiers),
        (why.DESIGN, NAME, edges & fields.design),
        (why.TOTAL, NAME, table.called((order == order[-1]) & fields.outer, "(grand )?total|sum")),
    ]
    guesses = [
        (why.RECODING, VALUES, _recoded(fields, classes, own_label)),
        (why.RUNNING, VALUES, edges & fields.running),
        (why.GROUPING, NAME, edges & fields.grouping),
        (why.MEASURED, NAME, plain & (edges & fields.measured | _namesakes(fields, layout.label))),
        (why.WHOLE, VALUES, codes & ~fields.may_be_analytes),
        (why.WHOLE, HINT, codes & unasked),
        (why.DECIMAL, VALUES, edges & ~in_head & fields.decimals),
        (why.DESCRIBES, VALUES, fields.cut_off & table.whole & ~in_head),
        (why.DESCRIBES, NAME, edges & fields.personal & (~in_head | unasked)),
        (why.DESCRIBES, VALUES, plain & fields.outermost),
        (why.DESCRIBES, HINT, plain & unasked & (fields.cut_off | fields.strangers)),
        (why.MEASURED, HINT, unasked & _beside_event(fields, layout.label)),
        (why.IN_HEAD, VALUES if table.familiar else HINT, in_head & unasked),
    ]
    if np.logical_or.reduce([flags for *_, flags in (*sure, *guesses)]).all():
        guesses = [guess for guess in guesses if guess[0] == why.GROUPING]
    given = [(why.BEFORE, USER, places < first), (why.AFTER, USER, places > last)]
    return [
        *(Evidence(False, *against) for against in (*sure, *guesses, *given)),
        Evidence(True, "given", USER, ((places == first) | (places == last)) & ~table.worded),
        Evidence(True, "named_as_analyte", NAME, fields.may_be_analytes & fields.named_as_features),
    ]


def _namesakes(fields: Fields, label: str | None) -> Flags:
    """Such as the time to a "Relapse" beside the classes in "Relapse.binary"."""
    word = re.match(r"[^\W\d_]{2,}", label or "")
    if not word or not label or label.startswith(fields.table.field_word):
        return np.zeros(fields.count, bool)
    return fields.table.called(fields.near, rf"(.*[ _.])?{word[0]}([ _.(].*)?")


def _beside_event(fields: Fields, label: str | None) -> Flags:
    """A field named in words beside a label of two codes, where the features are named by codes."""
    table, flags = fields.table, np.zeros(fields.count, bool)
    for at in table.positions({label or ""}):
        flags[max(at - 1, 0) : at + 2] = fields.distinct[at] == 2
    # One capitalised word may be a gene of the mouse.
    flags = table.called(flags & fields.near, r"\D+") & ~table.called(flags, "(?-i:[A-Z][a-z]+)")
    some = table.titles[2 : -2 : fields.count // 100 + 1]
    coded = 10 * headings.matches(some, headings.SYMBOL, r".*\d.*").sum() > 9 * len(some)
    return flags & ~fields.named_as_features & coded


def _recoded(fields: Fields, classes: Classes, own_label: bool) -> Flags:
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


def _recodings(fields: Fields, among: Flags, classes: Classes) -> Flags:
    """Which of some fields give each class a number of its own."""
    among = among & (fields.distinct > 1)
    codes, names = pd.factorize(np.array(classes, dtype=object))
    if len(names) < 2 or (codes >= 0).sum() < len(names) + 2 or not among.any():
        return np.zeros(fields.count, bool)
    values = fields.values(among)
    lows, highs = (
        np.array([extreme.reduce(values[codes == code]) for code in range(len(names))])
        for extreme in (np.fmin, np.fmax)
    )
    mostly_given = np.isnan(values[codes >= 0]).mean(axis=0) < 0.2
    one_each = (lows == highs).all(axis=0) & (count_distinct(lows) == len(names))
    return fields.where(among, one_each & mostly_given)


def _questions(fields: Fields, flags: Flags, unsure: list[int]) -> list[Question]:
    table, inner, questions = fields.table, np.flatnonzero(flags), []
    ends = [
        ("first_feature", "begin", inner[0], [at for at in unsure if at < fields.count / 2]),
        ("last_feature", "end", inner[-1], [at for at in unsure if at >= fields.count / 2][::-1]),
    ]
    for argument, verb, sure, doubtful in ends:
        if doubtful:
            places = table.fields[[sure, doubtful[0]]] + 1
            either = [
                f"“{table.names[at]}” in {table.field_word} {table.fields[at] + 1}"
                for at in (sure, doubtful[0])
            ]
            text = f"{named(table.names[at] for at in sorted(doubtful))} may describe the samples. "
            text += f"Do the features {verb} with {either[0]}, or with {either[1]}?"
            questions.append(Question(argument, text, tuple(places.tolist())))
    return questions


def feature_notes(
    fields: Fields, features: Features, classes: Classes, covariates: Mapping[str, pd.Series]
) -> list[Note]:
    names, reasons, notes = fields.table.names, features.reasons, []
    if marked := Counter(reason for at, reason in reasons.items() if at in fields.conventional):
        counts = listed(f"{reason} ({count:,})" for reason, count in marked.items())
        text = f"What the file marks as no real feature is left out: {counts}. To take any back"
        notes.append(Note(f"{text}, add it to ", Argument("keep"), ".", code="conventions"))
    recoded = _recodings(fields, features.flags & (len(classes) >= FEWEST_TO_RECODE), classes)
    if copies := [names[at] for at in np.flatnonzero(recoded)]:
        text = f"These features have one value for each class: {named(copies)}. If they only "
        text += "recode the classes, add them to "
        notes.append(Note(text, Argument("leave_out"), ".", code="recodings"))
    guessed = (why.WHOLE, why.DECIMAL, why.MEASURED, why.DESCRIBES)
    numeric = [at for at in reasons if fields.numeric[at] and not fields.apart[at]]
    numeric = [] if features.questions else numeric
    if aside := [at for at in numeric if reasons[at] in guessed and names[at] in covariates]:
        text = "These numbers seem to describe the samples, so are taken as covariates: "
        text += f"{named(names[at] for at in aside)}. To make any a feature, add it to "
        code = "codes" if {reasons[at] for at in aside} == {why.WHOLE} else "descriptions"
        notes.append(Note(text, Argument("keep"), ".", code=code))
    inside = fields.table.called(features.flags & fields.outer & ~fields.family, headings.COVARIATE)
    if kept := [names[at] for at in np.flatnonzero(inside) if names[at] not in features.keep]:
        opening = "These count as features, unless they are added to "
        notes.append(Note(opening, Argument("leave_out"), f": {named(kept)}.", code="covariates"))
    return notes
