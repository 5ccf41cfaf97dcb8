"""Tables for people, as HTML in which names stay text."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import pandas as pd

from hdviz.data.dataset import Dataset
from hdviz.phrases import percent, span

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


def with_interval(share: float, low: float, high: float) -> str:
    return f"{percent(share, 1)} ({span(low, high)})"


def left_out_table(data: Dataset) -> pd.DataFrame:
    """One row for each reason. Covariates are in use, so they are not here."""
    names: dict[str, list[str]] = {}
    for item in data.left_out:
        if item.name not in data.covariates:
            names.setdefault(item.reason, []).append(item.name)
    rows = [
        [reason, len(found), ", ".join(found[:12]) + (" …" if found[12:] else "")]
        for reason, found in names.items()
    ]
    return pd.DataFrame(rows, columns=["Why", "Count", "Names"])
