"""Which rule does best, where each is heading and why a mark is missing, from the drawn table."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.special import ndtri

from hdviz.charts.comparison import error_name, level_of
from hdviz.experiments.comparison import Fate
from hdviz.experiments.contestants import title_of
from hdviz.experiments.design import Along
from hdviz.experiments.lines import BAYES
from hdviz.phrases import listed, named, short_percent
from hdviz.theory.lines.methods import EXACT

# Well-known rules that a bias can ruin. Where it ruins a chosen one, the others are named too.
FAMILIAR = {"centroid": "the centroid", "linear_svm": "the SVM", "dwd": "DWD"}
PEAK = 0.05  # how far an error must rise above both ends of the axis to be called one


def _value(row: Any) -> float:
    """The exact error, or else the simulated one, or else the line's."""
    return row.theory if row.method == EXACT.name or math.isnan(row.error) else row.error


def _figure(row: Any) -> str:
    return "under 0.1%" if _value(row) < 0.0005 else f"{_value(row):.1%}"


def _quoted(row: Any) -> str:
    approximate = row.method != EXACT.name and math.isnan(row.error) and _value(row) >= 0.0005
    return f"about {_figure(row)}" if approximate else _figure(row)


def comparison_sentence(
    table: pd.DataFrame, along: Along, titles: Mapping[str, str], population: int = 0
) -> str:
    """At the right-hand end of the chart. Errors that look the same to a decimal place tie."""
    shown = [row for row in table.itertuples() if row.population == population]
    if not shown:
        return "None of these rules is defined here. The note under the chart says why."
    if not (known := [row for row in shown if _value(row) >= 0]):
        return "Every rule classifies the same simulated points, from the same training sets."
    value = max(getattr(row, along.column) for row in known)
    rows = [row for row in known if getattr(row, along.column) == value]
    trained = sorted((row for row in rows if row.rule != BAYES), key=_value)
    at, what = f"At {along.place(value)}", error_name(population)
    bayes = [row for row in rows if row.rule == BAYES]
    if len(rows) < sum(getattr(row, along.column) == value for row in shown):
        at += ", of the rules that have a value there,"
    if not (trained and bayes):
        return _ranking(trained or bayes, titles, at, what)
    floor = f"The Bayes rule has {_quoted(bayes[0])}"
    floor += ", which is no floor for one population." if population else "."
    return f"{_ranking(trained, titles, at, what)} {floor}"


def _ranking(rivals: list[Any], titles: Mapping[str, str], at: str, what: str) -> str:
    def tied_with(row: Any) -> str:
        return named([titles[each.rule] for each in rivals if _figure(each) == _figure(row)], 3)

    best, worst = rivals[0], rivals[-1]
    behind = [row for row in rivals if _figure(row) != _figure(best)]
    if len(rivals) == 1:
        return f"{at} the {what} is **{_quoted(best)}** for {tied_with(best)}."
    if not behind:
        return f"{at} the {what} is **the same**, {_quoted(best)}, for {tied_with(best)}."
    lowest = f"{at} the {what} is lowest, **{_quoted(best)}**, for {tied_with(best)}"
    # Differences are paired with the first rule only, so only it can be tested against another.
    first = next((row for row in rivals if row.rule == next(iter(titles))), None)
    if first is None:
        return f"{lowest}, and highest, {_quoted(worst)}, for {tied_with(worst)}."
    other, paired, sign = (first, best, -1) if first in behind else (behind[0], behind[0], 1)
    against = f"{lowest}, against {_quoted(other)} for “{titles[other.rule]}”"
    if best.method == other.method == EXACT.name:
        return f"{against}: both are exact."
    if math.isnan(paired.difference):
        return f"{against}."
    # The best of many rules is flattered by chance, so its interval is widened to match.
    widening = ndtri(0.025 / (len(rivals) - 1)) / ndtri(0.025)
    clear = sign * paired.difference > widening * (paired.difference_high - paired.difference)
    if not clear:
        return f"{against}: too close to call."
    if EXACT.name not in (best.method, other.method):
        return f"{against}: a real difference."
    # An exact error beside a simulated one would show the luck that pairing takes out.
    gap = f"{100 * abs(paired.difference):.1f} points higher for “{titles[other.rule]}”"
    return f"{lowest}, and {gap} in the simulation: a real difference."


def lowest_sentence(
    table: pd.DataFrame, along: Along, titles: Mapping[str, str], rule: str, population: int = 0
) -> str:
    """On an axis of the rules' own: where along it that rule does best."""
    if not (rows := _curves(table, along, population)[rule]):
        return comparison_sentence(table, along, titles, population)
    best = min(rows, key=_value)
    ends = [row for row in dict.fromkeys([rows[0], rows[-1]]) if row is not best]
    others = " and ".join(f"{_quoted(row)} at {along.name(row.value)}" for row in ends)
    return (
        f"At p = {along.p:,} the {error_name(population)} of “{titles[rule]}” is lowest, "
        f"**{_quoted(best)}**, at **{along.name(best.value)}**"
        + (f", against {others}." if others else ".")
    )


def _curves(table: pd.DataFrame, along: Along, population: int) -> dict[str, list[Any]]:
    curves = defaultdict(list)
    for row in sorted(table.itertuples(), key=lambda row: getattr(row, along.column)):
        if row.population == population and _value(row) >= 0:
            curves[row.rule].append(row)
    return curves


def peak_sentence(
    table: pd.DataFrame, along: Along, titles: Mapping[str, str], population: int = 0
) -> str:
    """Of the rule that rises furthest above both its ends, if any does."""
    curves = _curves(table, along, population)
    peaks = [
        (max(rows, key=_value), max(_value(rows[0]), _value(rows[-1]))) for rows in curves.values()
    ]
    top, ends = max(peaks, key=lambda peak: _value(peak[0]) - peak[1], default=(None, 0))
    if top is None or _value(top) < ends + PEAK:
        return ""
    place = along.name(getattr(top, along.column))
    return f"“{titles[top.rule]}” **peaks at {place}**, with {_quoted(top)}."


def _has_turned(rows: list[Any]) -> bool:
    """Whether a curve is high, or has risen, by the end of the chart."""
    return not rows or _value(rows[-1]) > min(0.5, min(map(_value, rows)) + PEAK)


def fate_sentence(
    limits: Mapping[str, Fate], table: pd.DataFrame, along: Along, shown: list[str], population: int
) -> str:
    """Which rules lose a whole population as p grows or, if none does, where the first levels off.

    `limits` may hold more rules than are `shown`.
    """
    lost = defaultdict(list)
    for rule, fate in limits.items():
        for whom, (limit, reason) in enumerate(fate, 1):
            if limit == 1 and "bias" in reason:
                lost[whom, "of order p" in reason].append(rule)
    for (whom, of_order_p), rules in lost.items():
        if chosen := [rule for rule in rules if rule in shown]:
            names, also = named(map(title_of, chosen), 3), ""
            others = [name for rule, name in FAMILIAR.items() if rule in set(rules) - set(shown)]
            if others and FAMILIAR.keys() & chosen:
                also = f" So would {listed(others)}."
            curves = _curves(table, along, whom)
            seen = all(_has_turned(curves[rule]) for rule in chosen)
            return (
                f"As p grows{'' if seen else ' past this chart'}, {names} "
                f"end{'' if chosen[1:] else 's'} up **wrong on all of population {whom}**, because "
                f"of a bias {'of order p' if of_order_p else 'that outgrows the signal'}.{also}"
            )
    own = [limit for limit, _ in limits.get(shown[0], ())]
    if own and (level := level_of(own, population)) > 0:
        return f"As p grows, “{title_of(shown[0])}” tends to **{short_percent(level)}**."
    return ""


def gap_sentences(
    reasons: Mapping[str, list[str]], along: Along, titles: Mapping[str, str], mark: str
) -> str:
    """Why some rules have no such `mark`, from each one's reason at every value, or ""."""
    rules = defaultdict(list)
    for rule, own in reasons.items():
        for reason in filter(None, dict.fromkeys(own)):
            values = [
                value for value, each in zip(along.values, own, strict=True) if each == reason
            ]
            rules[_where(sorted(values), along), reason].append(titles[rule])
    return " ".join(
        f"No {mark} for {named(names, 4)}{where}: {clause(reason)}."
        for (where, reason), names in rules.items()
    )


def clause(reason: str) -> str:
    """A table's `reason`, as the end of a sentence."""
    return reason.removeprefix("There is no line: ").rstrip(".")


def _where(values: list[float], along: Along) -> str:
    everything, first, last = sorted(along.values), along.name(values[0]), along.name(values[-1])
    if values == everything:
        return ""
    if len(values) == 1:
        return f" at {first}"
    if values == everything[: len(values)]:
        return f" up to {last}"
    if values == everything[-len(values) :]:
        return f" from {first} on"
    whole = [value for value in everything if values[0] <= value <= values[-1]] == values
    return f" {'' if whole else 'in places '}from {first} to {last}"
