"""Tables for people, as HTML in which names stay text."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import pandas as pd

from hdviz.analysis.validation import Validation
from hdviz.data.dataset import Dataset
from hdviz.report.analyses import Trial

MOST_ROWS = 500
TABLE_STYLE = Path(__file__).with_name("tables.css").read_text(encoding="utf-8")


def html_table(table: pd.DataFrame, most: int = MOST_ROWS) -> str:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return "" if pd.isna(cell) else f"{cell:{',.0f' if 1e3 <= abs(cell) < 1e9 else '.4g'}}"
        return escape(str(cell))

    def row(cells: Sequence[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{text(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in table.head(most).to_numpy(dtype=object))
    more = f"<p>The first {most:,} rows of {len(table):,}.</p>" if len(table) > most else ""
    return (
        f'<div class="hdviz-table" tabindex="0"><table><thead>{row(table.columns, "th")}</thead>'
        f"<tbody>{body}</tbody></table>{more}</div>"
    )


def _with_interval(error: float, low: float, high: float) -> str:
    return f"{error:.1%} ({low:.1%} to {high:.1%})"


def rule_table(trials: Sequence[Trial]) -> pd.DataFrame:
    """As far as each trial has come."""
    rows = []
    for trial in trials:
        result, test = trial.validation.value, trial.permutation.value
        error = _with_interval(result.balanced_error, *result.balanced_interval) if result else "…"
        p_value = f"{test.p_value:.3g}" if test else "not run yet"
        rows.append(
            [trial.title, error, p_value, result.scheme.split(" cross")[0] if result else ""]
        )
    columns = ["Rule", "Balanced error (95% interval)", "Permutation p-value", "Cross-validation"]
    return pd.DataFrame(rows, columns=columns)


def class_table(result: Validation) -> pd.DataFrame:
    rows = [
        [label, f"{errors:,} of {samples:,}", _with_interval(*error)]
        for label, samples, errors, *error in result.classes.to_numpy(dtype=object)
    ]
    return pd.DataFrame(rows, columns=["Class", "Misclassified", "Error (95% interval)"])


def misclassified_table(result: Validation) -> pd.DataFrame | str:
    wrong = result.samples[~result.samples["correct"]].sort_values("margin")
    titles = {"sample": "Sample", "class": "Class", "predicted": "Classified as"}
    titles |= {"margin": "Margin"}
    return wrong[list(titles)].rename(columns=titles) if len(wrong) else "None."


def prediction_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Without the scores, which are for the CSV."""
    shown = predictions.drop(columns=predictions.filter(regex="^score ").columns)
    return shown.rename(columns=str.capitalize)


def left_out_table(data: Dataset) -> pd.DataFrame:
    """One row for each reason."""
    names: dict[str, list[str]] = {}
    for item in data.left_out:
        names.setdefault(item.reason, []).append(item.name)
    rows = [
        [reason, len(found), ", ".join(found[:12]) + " …" * (len(found) > 12)]
        for reason, found in names.items()
    ]
    return pd.DataFrame(rows, columns=["Why", "Count", "Names"])
