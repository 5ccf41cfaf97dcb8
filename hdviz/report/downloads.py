"""A simulation's table as CSV and as LaTeX. Each says what made it, and whether it is whole."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

import pandas as pd

from hdviz.errors import Argument, InputError, quoted, require
from hdviz.experiments.design import Design
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed
from hdviz.report.snippets import is_short
from hdviz.report.spreadsheets import spreadsheet_csv
from hdviz.theory.lines.methods import METHODS
from hdviz.version import __version__

_HEADINGS = {"exact": "Exact", "normal": "Normal (2.3)", "joint": "Joint normal"}
_FONTS = r", and XeLaTeX with a font for its names, such as \usepackage{xeCJK} for Chinese"
_PAGE_WIDTH, _PAGE_HEIGHT = 345, 490  # in points, beside a caption
# A letter's width, a line's height and half the gap between columns.
_TYPE_SIZES = {
    "": (5, 12, 6),
    r"\footnotesize\tabcolsep=3pt": (4.2, 9.5, 3),
    r"\scriptsize\tabcolsep=2pt": (3.8, 8, 2),
    r"\tiny\tabcolsep=1pt": (3.4, 6, 1),
}


@dataclass(frozen=True)
class Provenance:
    """What made a table. `missing` says what it still lacks, and is empty once it is whole."""

    scenario: Scenario
    replicates: int  # 0 where nothing is simulated
    seed: int
    missing: str = ""
    design: Design | None = None  # where the table runs along an axis

    @property
    def caption(self) -> str:
        draws = f"; {self.replicates:,} replicates, seed {self.seed}" if self.replicates else ""
        made = f"{self.scenario.name}{draws}."
        return made + (f" Partial: {self.missing}." if self.missing else "")


def what_is_missing(design: Design, simulated: int) -> str:
    """For a `Provenance`, when only the first so many values have all their replicates."""
    if simulated == len(design.values):
        return ""
    if not simulated:
        return "the simulation has not finished for any value"
    last, end = (design.name(design.values[index]) for index in (simulated - 1, -1))
    return f"fully simulated up to {last}, but the range runs to {end}"


def sourced_csv(table: pd.DataFrame, source: Provenance) -> bytes:
    """The source goes in further columns, since plain `read_csv` would trip over a comment.

    `scenario_json`, in the first row alone, is what `Scenario.from_json` reads. A scenario that
    is too long for a cell leaves the SHA-256 digest of its `to_json()` there instead.
    """
    table = table.reset_index(drop=True) if len(table) else table.reindex([0])
    columns: dict[str, object] = {}
    if source.design and source.design.p:
        columns |= {"over": source.design.over, "p": source.design.p}
    if source.replicates:
        done = table["replicates"].fillna(0).astype(int) if "replicates" in table else None
        columns |= {"replicates": source.replicates if done is None else done, "seed": source.seed}
    status = f"partial: {source.missing}" if source.missing else "complete"
    columns |= {"scenario": source.scenario.name, "status": status, "hdviz": __version__}
    if is_short(source.scenario):
        # Escaped, since the guard against formulas would alter a name at a semicolon.
        name, text = "scenario_json", json.dumps(source.scenario.to_dict()).replace(";", r"\u003b")
    else:
        name, text = (
            "scenario_sha256",
            hashlib.sha256(source.scenario.to_json().encode()).hexdigest(),
        )
    return spreadsheet_csv(table.assign(**columns, **{name: pd.Series({0: text})}))


def latex_table(table: pd.DataFrame, caption: str = "", population: int = 0) -> str:
    r"""A table of results as LaTeX, for a document that loads the package booktabs.

    Errors are in percent. A comparison gets a column for each rule, with the theory under each
    simulated value. A table of another kind is set as it is.

    Parameters
    ----------
    table : DataFrame
        Such as that of `simulate_errors`, `predict_errors`, `compare_rules` or `sweep_errors`.
    caption : str
        Plain text. It follows a sentence that says what the cells hold.
    population : int
        For a comparison, whose error is shown, counted from 1. 0 is the mean of all.

    Returns
    -------
    str

    Examples
    --------
    >>> table = hdviz.predict_errors(hdviz.PRESETS["Figure 2.1"], [16, 64])
    >>> print(hdviz.latex_table(table).splitlines()[5])
    $p$ & Population & Exact & Normal (2.3) \\
    """
    require(table, pd.DataFrame, "table", "Give a DataFrame, such as that of compare_rules.")
    require(caption, str, "caption", "Give text.")
    if {"value", "over", "p"} <= set(table.columns) and len(table):
        over, p = table["over"].iloc[0], table["p"].iloc[0]
        table = table.drop(columns="p").rename(columns={"value": over})
        caption = caption if over == "p" else f"p = {p:,}. {caption}"
    if {"rule", "population"} <= set(table.columns) and (
        "difference" in table or (table["population"] == 0).any()
    ):
        cells, about = _by_rule(table, population)
    elif "population" in table and {"error", "normal"} & set(table.columns):
        cells, about = _by_population(table)
    else:
        cells, about = table, ""
    heading = ["$p$" if name == "p" else _latex(name) for name in cells.columns]
    rows = [list(map(_latex, row)) for row in cells.itertuples(index=False)]
    # The braces keep a cell that starts with [ or * from being read as an option of \\.
    lines = [" & ".join(row) + r" \\" for row in [heading, *rows]]
    lines = [f"{{}}{line}" if line[0] in "[*" else line for line in lines]
    caption = _latex(f"{about} {caption}")
    fonts = "" if "".join([caption, *lines]).isascii() else _FONTS
    return "\n".join(
        [
            r"\begin{table} % needs \usepackage{booktabs}" + fonts,
            r"\centering" + _fitting_size([heading, *rows]),
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{'r' * len(heading)}}}",
            r"\toprule",
            lines[0],
            r"\midrule",
            *lines[1:],
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _fitting_size(rows: list[list[str]]) -> str:
    """The largest type at which a table fits an article's page, with no package's help."""
    wide = [[len(re.sub(r"\\\w+|[${},. ]", "", cell)) + 1 for cell in row] for row in rows]
    letters, gaps = sum(map(max, zip(*wide, strict=True))), 2 * (len(rows[0]) - 1)
    for commands, (letter, line, gap) in _TYPE_SIZES.items():
        if letters * letter + gaps * gap <= _PAGE_WIDTH and len(rows) * line <= _PAGE_HEIGHT:
            return commands
    return commands


def study_latex(
    design: Design,
    table: pd.DataFrame,
    caption: str,
    titles: Mapping[str, str] | None = None,
    population: int = 0,
) -> str:
    """`latex_table`, with the axis and the rules called what the chart calls them."""
    table = table.rename(columns={"value": design.symbol}).replace({"rule": dict(titles or {})})
    along = f"{design.title}, at p = {design.p:,}. " if design.p else ""
    return latex_table(table, along + caption, population)


def _by_rule(table: pd.DataFrame, population: int) -> tuple[pd.DataFrame, str]:
    rows, along = table[table["population"] == population], table.columns[0]
    if rows.empty and not table.empty:
        raise InputError(
            Argument("population"),
            f" is {quoted(population)}. Use 0 to {table['population'].max()}.",
            code="out_of_range",
        )
    rows = rows.reindex(columns=[along, "rule", "error", "low", "high", "theory", "method"])
    lines = rows["theory"].map(_in_percent, na_action="ignore")
    simulated, known = rows["error"].notna().any(), rows[lines.notna()]
    kinds = {"simulated": _with_intervals(rows)} if simulated or known.empty else {}
    kinds |= {"theory": lines} if len(known) else {}
    cells = pd.concat({kind: rows.assign(cell=own) for kind, own in kinds.items()}, names=["kind"])
    wide = cells.reset_index("kind").pivot(index=[along, "kind"], columns="rule", values="cell")
    wide = wide[rows["rule"].unique()]
    labels = [kind if kind == "theory" and simulated else value for value, kind in wide.index]
    about = f"Error of population {population}" if population else "Balanced error"
    about += " in percent, simulated, with its 95% interval." if simulated else " in percent."
    users = known.groupby("method", sort=False)["rule"].unique().items()
    methods = "; ".join(f"{METHODS[name].title.lower()} for {listed(own)}" for name, own in users)
    about += f" Theory: {methods}." if methods else ""
    wide = wide.set_axis(pd.Index(labels, name=along, dtype=object))
    return wide.reset_index(allow_duplicates=True), about


def _by_population(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    cells = {table.columns[0]: table.iloc[:, 0], "Population": table["population"]}
    if "error" in table:
        cells["Simulated (95% interval)"] = _with_intervals(table)
    headings = _HEADINGS | ({"normal": "Bound (3.2)"} if table["population"].max() > 2 else {})
    if "theory" in table and not any(table["theory"].equals(table.get(n)) for n in headings):
        headings |= {"theory": "Best line"}
    for name, heading in headings.items():
        if name in table and table[name].notna().any():
            cells[heading] = table[name].map(_in_percent, na_action="ignore")
    return pd.DataFrame(cells), "Error in percent."


def _with_intervals(rows: pd.DataFrame) -> list[str | None]:
    return [
        None if pd.isna(error) else f"{_in_percent(error)} ({_in_percent(low)}–{_in_percent(high)})"
        for error, low, high in rows[["error", "low", "high"]].itertuples(index=False)
    ]


def _in_percent(share: float) -> str:
    return "<0.1" if 0 < share < 5e-4 else f"{100 * share:.1f}"


def _latex(cell: object) -> str:
    from pylatexenc.latexencode import unicode_to_latex  # type: ignore[import-untyped]

    if pd.isna(cell):
        return "--"
    if isinstance(cell, Real):
        text = f"{cell:,.0f}" if float(cell).is_integer() else f"{cell:.6g}"
        return f"${text}$" if cell < 0 else text
    text = " ".join(str(cell).split()).replace("–", "--")
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cc")
    # Other scripts stay as they are. Cyrillic has commands, but they need a font encoding.
    return re.sub(
        "[^\u0400-\u052f]+",
        lambda run: unicode_to_latex(run[0], unknown_char_warning=False),
        text,
    )
