"""The LaTeX of the Assumptions, Normality and Phase pages."""

import hdviz
from hdviz.experiments.phase import Map
from hdviz.report import theory_tables as tables

HALF = hdviz.PRESETS["Spike at one half"]


def rows_of(latex):
    rows = [line[:-3].split(" & ") for line in latex.splitlines() if line.endswith(r" \\")]
    assert len({len(row) for row in rows}) == 1 and len(rows[0]) <= 10
    return rows


def test_the_ratios_have_a_column_each_under_their_assumptions_name():
    ratios = hdviz.assumption_ratios(HALF, [4, 10**6])
    heading, _, last = rows_of(tables.ratios_latex(tables.named_ratios(ratios, 2), ""))
    assert heading[:4] == ["$p$", "(A-i)", "(A-i)", "(A-ii)"]
    assert last[:3] == ["1,000,000", "0.25", "1"]


def test_a_missing_exact_law_is_a_dash():
    table = hdviz.check_normality(hdviz.PRESETS["Skewed noise"], [8], 200)
    _, first, _ = rows_of(tables.normality_latex(table, ""))
    assert first[3:5] == [f"{100 * table.error_simulated[0]:.1f}", "--"]


def test_the_phase_table_is_laid_out_like_the_picture_and_says_what_it_leaves_out():
    table = hdviz.phase_diagram(HALF, p=100, cells=10)
    latex = tables.phase_latex(Map(**table.attrs), table, "")
    heading, top, *_ = rows_of(latex)
    assert (heading[1], top[0]) == ("0.05", "0.95")
    assert top[1] == f"{100 * table.query('x == 0.05 and y == 0.95').exact.item():.1f}"
    assert "One in 2" in latex and "at p = 100" in latex
