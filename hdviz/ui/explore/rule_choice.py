"""The choice of rules on the comparison page, and what each of them is."""

from collections.abc import Sequence

import streamlit as st

from hdviz.analysis.learners.procedure import AUTO
from hdviz.experiments.contestants import BAYES, RULE_TITLES, Lineup, key_of, parts_of, title_of
from hdviz.model.parts import read_list
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Scenario
from hdviz.rules.catalog import RULES, explain_symbols
from hdviz.ui.explore.settings import restore_own_range
from hdviz.ui.state import SCENARIO, Linked
from hdviz.ui.widgets import choose, control

CONTESTS = {name: name for name, preset in PRESETS.items() if preset.rules}
MOST_RULES = 32
_OUTSIDE_THE_CATALOG = {
    AUTO: ("Averages the candidate rules that do best on each training set.", r"\text{their mean}"),
    BAYES: ("Knows the true densities $f_i$: none does better on balance.", r"-\log f_i(x)"),
}


def _read_rules(text: str) -> tuple[str, ...]:
    return tuple(Lineup.read(read_list(text.split(","), "rules", 1, MOST_RULES)).titles)


CHOSEN_RULES = Linked[tuple[str, ...]](
    "rules", ("corrected", "centroid", "diagonal_linear_corrected", BAYES), _read_rules, ",".join
)


def _pick(rules: Sequence[str]) -> None:
    CHOSEN_RULES.set(tuple(dict.fromkeys(rules))[:MOST_RULES] or ("corrected",))


def rule_controls(scenario: Scenario) -> None:
    def load(name: str) -> None:
        SCENARIO.set(PRESETS[name].scenario)
        restore_own_range()
        _pick((*PRESETS[name].rules, BAYES))

    contest = next((name for name in CONTESTS if PRESETS[name].scenario == scenario), None)
    choose("See where each wins", "contest", CONTESTS, contest, load, placeholder="Pick a case")
    if contest:
        st.caption(PRESETS[contest].about)
    chosen = CHOSEN_RULES.get()
    control(
        st.multiselect,
        "Rules",
        "rules",
        list(chosen),
        _pick,
        options=list(dict.fromkeys([*RULE_TITLES, *chosen])),
        format_func=title_of,
        help="Differences are measured from the first.",
    )
    with st.popover("Scale or select features", type="tertiary"):
        _variant_form()


def _variant_form() -> None:
    def add() -> None:
        key = key_of(*(st.session_state[f"variant-{name}"] for name in ("rule", "scale", "select")))
        _pick((*CHOSEN_RULES.get(), key))

    with st.form("variant", border=False):
        offered = [key for key in RULE_TITLES if key != BAYES]
        st.selectbox("Rule", offered, offered.index("corrected"), title_of, "variant-rule")
        st.checkbox("Scale each feature to unit variance", True, "variant-scale")
        st.number_input(
            "Keep the best features", 1, 10**9, None, 5, key="variant-select", placeholder="All"
        )
        st.caption("Both steps are learned again from each training set.")
        st.form_submit_button("Add this rule", on_click=add, type="primary")


def explain_rules(keys: Sequence[str]) -> None:
    st.header("The rules", anchor=False)
    rows = ["| Rule | Score: the smallest wins |", "|---|---|"]
    rules = list(dict.fromkeys(parts_of(key)[0] for key in keys))
    for key in rules:
        summary, formula = _OUTSIDE_THE_CATALOG.get(key) or (RULES[key].summary, RULES[key].formula)
        rows.append(f"| **{RULE_TITLES[key]}.** {summary} | ${{{formula}}}$ |")
    st.markdown("\n".join(rows))
    st.caption(explain_symbols([key for key in rules if key in RULES]))
