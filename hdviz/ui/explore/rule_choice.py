"""The choice of rules on the comparison page, and what each of them is."""

from collections.abc import Mapping, Sequence

import streamlit as st

from hdviz.analysis.learners.procedure import AUTO
from hdviz.errors import InputError
from hdviz.experiments.comparison import Fate
from hdviz.experiments.contestants import RULE_TITLES, Entrant, Variant, read_entrants, title_of
from hdviz.experiments.lines import BAYES, Line
from hdviz.model.parts import read_list
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import Scenario
from hdviz.phrases import named, short_percent
from hdviz.rules.catalog import PENALTY_RANGE, RULES, explain_symbols
from hdviz.theory.lines.methods import METHODS
from hdviz.ui.explore.axis import OVER, OVER_P, OVER_RANGE
from hdviz.ui.explore.settings import restore_own_range
from hdviz.ui.state import SCENARIO, Linked
from hdviz.ui.widgets import choose, control, guarded

CONTESTS = {name: name for name, preset in PRESETS.items() if preset.rules}
MOST_RULES = 32
_OUTSIDE_THE_CATALOG = {
    AUTO: ("Averages the candidate rules that do best on each training set.", r"\text{their mean}"),
    BAYES: ("Knows the true densities $f_i$: none does better on balance.", r"-\log f_i(x)"),
}


def _read_rules(text: str) -> tuple[str, ...]:
    return tuple(read_entrants(read_list(text.split(","), "rules", 1, MOST_RULES)))


CHOSEN_RULES = Linked[tuple[str, ...]](
    "rules", ("corrected", "centroid", "diagonal_linear_corrected", BAYES), _read_rules, ",".join
)


def _pick(rules: Sequence[str]) -> None:
    CHOSEN_RULES.set(tuple(dict.fromkeys(rules))[:MOST_RULES] or ("corrected",))


def rule_controls(scenario: Scenario) -> None:
    def load(name: str) -> None:
        case = PRESETS[name]
        SCENARIO.set(case.scenario)
        restore_own_range()
        _pick((*case.rules, BAYES))
        OVER.set(case.over)
        OVER_RANGE.set(case.ends)
        OVER_P.set(case.p or OVER_P.default)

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
    with st.popover("Vary a rule", type="tertiary"):
        _variant_form()


def _variant_form() -> None:
    def add() -> None:
        variant = Variant(*(st.session_state[f"variant-{name}"] for name in Variant._fields))
        if variant.penalty and not Entrant("", variant.rule).takes("penalty"):
            raise InputError(
                f"“{title_of(variant.rule)}” has no penalty. Clear λ, or choose "
                f"“{title_of('regularised')}”.",
                code="unknown_choice",
            )
        _pick((*CHOSEN_RULES.get(), variant.key))

    with st.form("variant", border=False):
        offered = [key for key in RULE_TITLES if key != BAYES]
        st.selectbox("Rule", offered, offered.index("corrected"), title_of, "variant-rule")
        st.checkbox("Scale each feature to unit variance", True, "variant-scale")
        st.number_input(
            "Keep the best features", 1, 10**9, None, 5, key="variant-select", placeholder="All"
        )
        st.number_input(
            "Penalty λ, for the regularised rule",
            *PENALTY_RANGE,
            None,
            format="%g",
            key="variant-penalty",
            placeholder="1",
        )
        st.caption("Scaling and selection are learned again from each training set.")
        st.form_submit_button("Add this rule", on_click=guarded(add), type="primary")


def explain_rules(keys: Sequence[str]) -> None:
    st.header("The rules", anchor=False)
    rows = ["| Rule | Score: the smallest wins |", "|---|---|"]
    rules = list(dict.fromkeys(Variant.read(key).rule for key in keys))
    for key in rules:
        summary, formula = _OUTSIDE_THE_CATALOG.get(key) or (RULES[key].summary, RULES[key].formula)
        rows.append(f"| **{RULE_TITLES[key]}.** {summary} | ${{{formula}}}$ |")
    st.markdown("\n".join(rows))
    st.caption(explain_symbols([key for key in rules if key in RULES]))


def explain_lines(
    lines: Mapping[str, Line], limits: Mapping[str, Fate], titles: Mapping[str, str]
) -> None:
    """Each kind of line that is drawn, and then each rule's limit as p grows."""
    parts = []
    for name, method in METHODS.items():
        if users := [titles[rule] for rule, line in lines.items() if name in line.methods]:
            parts += [f"**{method.title}**, for {named(users)}: {method.source}."]
            parts += [f"$$\n{method.formula}\n$$", method.symbols]
    parts = parts or ["None of these rules has a line here. The note under the chart says why."]
    if rules := [rule for rule in titles if rule in limits]:
        rows = ["| As p grows | Each population's error tends to | Why |", "|---|---|---|"]
        for rule in rules:
            levels = (short_percent(limit) if limit >= 0 else "?" for limit, _ in limits[rule])
            why = " ".join(dict.fromkeys(reason for _, reason in limits[rule]))
            rows.append(f"| {titles[rule]} | {', '.join(levels)} | {why} |")
        parts.append("\n".join(rows))
    st.markdown("\n\n".join(parts))
