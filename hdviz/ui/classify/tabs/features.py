"""Every feature of the model in the headline, and how few of them would do."""

import numpy as np
import pandas as pd
import streamlit as st

from hdviz.analysis.upload.analysis import Analysis
from hdviz.charts.features import value_chart
from hdviz.phrases import counted
from hdviz.report.exhibits.features import COLUMNS, feature_exhibits, legend, numbered
from hdviz.ui.chart import Chart
from hdviz.ui.classify.downloads import offer_csv
from hdviz.ui.classify.placeholders import Placeholders, halves
from hdviz.ui.classify.session import current_reading
from hdviz.ui.text import as_text

# More would slow every click. The search and the CSV reach them all.
MOST_LISTED = 5000
_HEIGHT = 340
_SHAPES = {"rank": "%d", "weight": "%.2f%%", "effect": "%.2f", "fdr": "%.2g", "stability": "%.0f%%"}


def _listing(ranking: pd.DataFrame, search: str) -> tuple[pd.DataFrame, int]:
    """The best of the features whose name holds the search, and how many there are."""
    found = np.arange(len(ranking))
    if search:
        found = found[ranking.index.astype(str).str.contains(search, case=False, regex=False)]
    table = numbered(ranking.iloc[found[:MOST_LISTED]])[list(COLUMNS)]
    shares = {name: 100 * table[name] for name in ("weight", "stability")}
    return table.assign(rank=found[:MOST_LISTED] + 1, **shares), len(found)


def _clicked(key: str, listed: pd.DataFrame) -> object:
    """The feature in the row that was clicked, or else the first."""
    cells = st.session_state.get(key, {}).get("selection", {}).get("cells", [])
    return listed["feature"].iloc[cells[0][0] if cells else 0]


def _table(listed: pd.DataFrame, key: str) -> None:
    columns = {
        name: st.column_config.NumberColumn(title, format=_SHAPES[name])
        if name in _SHAPES
        else title
        for name, title in COLUMNS.items()
    }
    columns["feature"] = st.column_config.TextColumn(COLUMNS["feature"], width=130)
    st.dataframe(
        listed,
        height=_HEIGHT,
        hide_index=True,
        column_config=columns,
        key=key,
        on_select="rerun",
        selection_mode="single-cell",
        row_height=28,
        placeholder="…",
        lazy=False,
    )


def _explorer(analysis: Analysis, places: Placeholders) -> None:
    """The table can be used as soon as the weights are known; stability joins it later."""
    chosen, serial = analysis.evaluations[0], current_reading().serial
    left, right = halves("features", [1.25, 1])
    with left:
        row = st.container(horizontal=True, vertical_alignment="center")
        search = row.text_input(
            "Find a feature",
            key=f"feature-search-{serial}",
            placeholder="Find a feature",
            label_visibility="collapsed",
            icon=":material/search:",
        ).strip()
        with row.container(width="content"):
            offer_csv(places, "All", "features.csv", chosen.ranking, numbered)
    table_key = f"feature-table-{abs(hash((serial, analysis.procedure, analysis.seed, search)))}"

    def draw() -> None:
        ranking = chosen.ranking.value if chosen.ranking.value is not None else chosen.weights.value
        if ranking is None:
            return
        listed, found = _listing(ranking, search)
        if not found:
            st.markdown(as_text(f"No feature's name contains “{search}”."))
            return
        _table(listed, table_key)
        if found > len(listed):
            st.caption(f"The best {len(listed):,} of {counted(found, 'feature')}. Search for more.")
        feature = _clicked(table_key, listed)
        with right:
            st.subheader(as_text(feature), anchor=False)
            Chart("feature", value_chart(analysis.samples, feature), f"{_HEIGHT}px")
            st.caption(
                "Its values as in the file, with each class's median. Click another in the table."
            )

    complete = chosen.ranking.finished

    def add_stability() -> None:
        if not complete and chosen.ranking.finished:
            st.rerun()  # a run can draw the table only once

    with left:
        places.when_ready([chosen.weights], draw)
    places.watch([chosen.ranking], add_stability)
    st.caption(legend(analysis))


def features_tab(analysis: Analysis, places: Placeholders) -> None:
    exhibits = feature_exhibits(analysis)
    places.grid(exhibits, ["feature-summary"])
    _explorer(analysis, places)
    places.grid(exhibits, ["heat-map"], ["panels", "map"])
