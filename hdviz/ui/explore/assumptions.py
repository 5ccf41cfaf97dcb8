"""Cards for the assumptions, and the map from them to the theorems."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from hdviz.charts.assumptions import ratio_chart
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed
from hdviz.report.downloads import Provenance
from hdviz.report.sentences.limits import obstacles, one_p_only
from hdviz.report.theory_tables import named_ratios, python_for_assumptions, ratios_latex
from hdviz.theory.assumptions import (
    ASSUMPTIONS,
    ESTIMATION_DOMINATES,
    NO_STRONG_SPIKE,
    Assumption,
)
from hdviz.theory.limits import Limits
from hdviz.theory.orders import INFINITE, ONE, ZERO
from hdviz.theory.theorems import THEOREMS, Theorem
from hdviz.ui.chart import Chart
from hdviz.ui.explore.downloads import python_popover, table_downloads

LEADING = (NO_STRONG_SPIKE, ESTIMATION_DOMINATES)
OTHERS = tuple(assumption for assumption in ASSUMPTIONS if assumption not in LEADING)
CURVE_NAMES = {
    "spikiness": "First: must → 0",
    "imbalance": "Second: bounded",
    "dependence": "Cov(z₁², z₂²): must be 0",
    "eigenvector mismatch": "Mismatch of the eigenvectors: must be 0",
}
SYMBOLS = (
    r"$\delta = \mu_i - \mu_j$ is the difference of two means and $\Delta = \|\delta\|^2$. "
    r"$\Sigma_i = H\Lambda H'$ has eigenvalues $\lambda_{il}$ and eigenvectors $h_{il}$. "
    r"$n_i$ is a sample size, and $\kappa_i$ the variance of the rule's statistic "
    r"$w = (Y_i - Y_j)/2$. Each ratio is drawn for the worst pair of populations. A verdict comes "
    "from the ratio's order in $p$, not from its size at any one $p$."
)
BADGES = {"holds": ":green-badge[✓ holds]", "fails": ":red-badge[✗ fails]"}


def summary(scenario: Scenario, limits: Limits | None) -> str:
    """`limits` is None for a scenario that has only one p."""
    if limits is None:
        return f"{one_p_only(scenario, 'a ratio')} So no theorem can be said to apply."
    k = scenario.k
    failing = [f"({each.name(k)})" for each in ASSUMPTIONS if not each.holds(limits)]
    applying = [theorem.name for theorem in THEOREMS if theorem.applies(limits)]
    verdicts = "Every assumption holds"
    if failing:
        verdicts = f"**{listed(failing)}** fail{'' if failing[1:] else 's'} and the others hold"
    if not applying:
        return f"{verdicts}, so **none of the paper's results applies**."
    return f"{verdicts}, so **{listed(applying)}** appl{'ies' if len(applying) == 1 else 'y'}."


def _order(assumption: Assumption, limits: Limits) -> str:
    orders = [condition.order(limits) for condition in assumption.conditions]
    if orders == [ZERO]:
        return "Exactly zero at every large p."
    if orders == [INFINITE]:
        return "Two means are equal, so the ratio is infinite."
    if assumption.conditions[0].is_zero:
        falls = orders[0].known and orders[0] < ONE
        return (
            f"It falls like ${orders[0].latex()}$, but is never zero."
            if falls
            else "It is not zero."
        )
    growth = ["constant" if order == ONE else f"${order.latex()}$" for order in orders]
    if len(growth) == 2:
        return f"Order in p: {growth[0]} for the first ratio, {growth[1]} for the second."
    return f"Order in p: {growth[0]}."


def assumption_cards(
    assumptions: Sequence[Assumption],
    scenario: Scenario,
    limits: Limits | None,
    ratios: pd.DataFrame,
    height: int,
) -> None:
    for start in range(0, len(assumptions), 2):
        for column, assumption in zip(st.columns(2), assumptions[start:], strict=False):
            with column:
                _card(assumption, scenario, limits, ratios, height)


def _card(
    assumption: Assumption,
    scenario: Scenario,
    limits: Limits | None,
    ratios: pd.DataFrame,
    height: int,
) -> None:
    k = scenario.k
    name, twin = assumption.name(k), assumption.name(5 - min(k, 3))
    if limits is None:
        verdict = assumption.verdict_at_one_p(scenario)
    else:
        verdict = "holds" if assumption.holds(limits) else "fails"
    badge = BADGES.get(verdict, f":gray-badge[{verdict}]")
    formulas = " &ensp;and&ensp; ".join(
        rf"${{\displaystyle {condition.formula}}}$" for condition in assumption.conditions
    )
    alias = (
        f" With {'two' if k > 2 else 'more'} populations it is ({twin})." if twin != name else ""
    )
    with st.container(border=True, height="stretch"):
        st.markdown(f"**({name}) {assumption.title}** &nbsp;{badge}")
        st.container(key=f"statement-{assumption.names[0]}").markdown(formulas)
        names = {c.key: CURVE_NAMES.get(c.key, "Must fall to 0") for c in assumption.conditions}
        if limits is None:
            values = listed(
                f"**{v:.3g}**" for v in ratios["ratio"][ratios["condition"].isin(names)]
            )
            finding = f"At p = {scenario.fixed_p:,}: {values.replace('inf', '∞')}."
        else:
            Chart(assumption.names[0], ratio_chart(ratios, names, f"({name}) ratio"), f"{height}px")
            finding = _order(assumption, limits)
        st.markdown(f":gray[It asks:] {assumption.meaning} {finding} :gray[{alias or ' '}]")


def _row(theorem: Theorem, limits: Limits) -> str:
    k = 3 if theorem.multiclass else 2
    relevant = theorem.multiclass == (limits.scenario.k > 2)

    def chip(text: str, met: bool) -> str:
        return (
            f":{'green' if met else 'red'}-badge[{'✓' if met else '✗'} {text}]"
            if relevant
            else f":gray-badge[{text}]"
        )

    needs = [chip(each.name(k), relevant and each.holds(limits)) for each in theorem.needs]
    if theorem.growing_samples:
        growth = "all nᵢ but one → ∞" if theorem.multiclass else "n₁ or n₂ → ∞"
        needs.append(chip(growth, theorem.sizes_suffice(limits)))
    if not relevant:
        verdict = f":gray[For {'three or more' if theorem.multiclass else 'two'} populations]"
    else:
        verdict = "**Applies**" if theorem.applies(limits) else f"No: {obstacles(theorem, limits)}"
    return f"| **{theorem.name}**  :gray[{theorem.claim}] | {' '.join(needs)} | {verdict} |"


def theorem_map(limits: Limits) -> None:
    first = sorted(THEOREMS, key=lambda theorem: theorem.multiclass != (limits.scenario.k > 2))
    rows = [_row(theorem, limits) for theorem in first]
    st.markdown("\n".join(["| Result | Needs | Here |", "|---|---|---|", *rows]))


def ratio_downloads(scenario: Scenario, ratios: pd.DataFrame) -> None:
    def results() -> tuple[pd.DataFrame, Provenance]:
        return named_ratios(ratios, scenario.k), Provenance(scenario, 0, 0)

    with st.container(horizontal=True):
        table_downloads("assumptions", results, ratios_latex)
        python_popover(python_for_assumptions(scenario))
