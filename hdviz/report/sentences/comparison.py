"""One sentence on which rule does best, from the table that is drawn."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from scipy.special import ndtri

from hdviz.charts.comparison import error_name
from hdviz.experiments.contestants import BAYES
from hdviz.experiments.design import Design
from hdviz.phrases import named


def comparison_sentence(
    table: pd.DataFrame, design: Design, titles: Mapping[str, str], population: int = 0
) -> str:
    """At the right-hand end of the chart. Errors that look the same to a decimal place tie."""
    shown = table[table["population"] == population]
    if shown.empty:
        return "None of these rules is defined here. The note under the chart says why."
    value = max(shown[design.column].tolist())
    rows = list(shown[shown[design.column] == value].itertuples())
    trained = sorted((row for row in rows if row.rule != BAYES), key=lambda row: row.error)
    at, what = f"At {design.place(value)}", error_name(population)
    bayes = [row for row in rows if row.rule == BAYES]
    if not (trained and bayes):
        return _ranking(trained or bayes, titles, at, what)
    floor = f"The Bayes rule, which is told the true model, has {bayes[0].error:.1%}."
    return f"{_ranking(trained, titles, at, f'{what} of a trained rule')} {floor}"


def _ranking(rivals: list[Any], titles: Mapping[str, str], at: str, what: str) -> str:
    def figure(row: Any) -> str:
        return f"{row.error:.1%}"

    def tied_with(row: Any) -> str:
        return named([titles[each.rule] for each in rivals if figure(each) == figure(row)], 3)

    best, worst = rivals[0], rivals[-1]
    behind = [row for row in rivals if figure(row) != figure(best)]
    if len(rivals) == 1:
        return f"{at} the {what} is **{figure(best)}** for {tied_with(best)}."
    if not behind:
        return f"{at} the {what} is **the same**, {figure(best)}, for {tied_with(best)}."
    lowest = f"{at} the {what} is lowest, **{figure(best)}**, for {tied_with(best)}"
    # Differences are paired with the first rule only, so only it can be tested against another.
    first = next((row for row in rivals if row.rule == next(iter(titles))), None)
    if first is None:
        return f"{lowest}, and highest, {figure(worst)}, for {tied_with(worst)}."
    other, paired = (first, best) if first in behind else (behind[0], behind[0])
    verdict = "a real difference" if _is_clear(paired, len(rivals) - 1) else "too close to call"
    return f"{lowest}, against {figure(other)} for “{titles[other.rule]}”: {verdict}."


def _is_clear(row: Any, comparisons: int) -> bool:
    """The best of many rules is flattered by chance, so its interval is widened to match."""
    widening = ndtri(0.025 / comparisons) / ndtri(0.025)
    return bool(abs(row.difference) > widening * (row.difference_high - row.difference))
