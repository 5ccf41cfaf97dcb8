"""Compare's headline says only what its chart shows."""

import re

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.charts.comparison import rules_chart
from hdviz.experiments.comparison import Contest, fates_of
from hdviz.experiments.contestants import read_entrants
from hdviz.experiments.design import Design
from hdviz.model.presets import FIGURE_2_1
from hdviz.report.sentences.comparison import comparison_sentence, fate_sentence, gap_sentences
from hdviz.simulation.runner import Outcome
from tests.twin import IDENTITY, ZERO, scenario, sparse

DESIGN = Design.over_p(FIGURE_2_1, [64])


def plotted(errors, keys, population=0):
    contest = Contest(DESIGN, keys)
    stops = contest.why_not(contest.trials())
    table = contest.table({}, [Outcome(64, errors, len(errors), True, 1)], stops)
    return table, DESIGN, contest.titles, population


def figure(error):
    return f"{error:.1%}" if error >= 0.0005 else "under 0.1%"


@settings(max_examples=150)
@given(
    st.dictionaries(
        st.sampled_from(["corrected", "bayes", "ridge", "dwd"]),
        st.tuples(*[st.sampled_from([0, 0.01, 0.3, 0.32])] * 2),
        min_size=1,
    ),
    st.integers(0, 2),
)
@example({"corrected": (0, 0), "ridge": (0, 0)}, 0)
def test_it_names_the_lowest_drawn_error_and_no_rule_twice(chances, population):
    luck = np.random.default_rng(0).random((40, 1, 2, 10))
    errors = (luck < np.array(list(chances.values()))[..., None]).mean(axis=-1)
    arguments = plotted(errors, list(chances), population)
    sentence, titles = comparison_sentence(*arguments), arguments[2]
    points = [trace["y"][-1] for trace in rules_chart(*arguments)["data"] if "error_y" in trace]
    drawn = {titles[key]: y for key, y in zip(chances, points, strict=True)}
    if len(drawn) > 1 and "bayes" in chances:
        assert f"Bayes rule has {figure(drawn.pop(titles['bayes']))}" in sentence
        assert ("no floor" in sentence) == (population > 0)
    lowest = figure(min(drawn.values()))
    winners = {title for title, y in drawn.items() if figure(y) == lowest}

    named = re.findall("“(.*?)”", sentence)
    assert len(named) == len(set(named))
    assert set(named[: len(winners)]) == winners
    assert re.findall(r"(?:under )?[\d.]+%", sentence)[0] == lowest
    assert ("lowest" in sentence) == (len(winners) < len(drawn))
    assert (f"population {population}" if population else "balanced") in sentence
    for other in named[len(winners) :]:
        assert figure(drawn[other]) in sentence


def test_among_equally_good_rules_it_seldom_claims_a_real_difference():
    keys = ["corrected", "centroid", "ridge", "dwd", "fisher", "geometric"]
    rng = np.random.default_rng(0)

    def claims(chances):
        errors = rng.binomial(10, np.array(chances)[:, None], (50, 6, 2)) / 10
        return "real difference" in comparison_sentence(*plotted(errors, keys))

    assert np.mean([claims([0.3] * 6) for _ in range(150)]) <= 0.05
    assert claims([0.3] * 5 + [0.2])


def test_a_rule_that_is_undefined_is_not_named():
    errors = np.stack([np.full((9, 2), np.nan), np.full((9, 2), 0.1)], axis=1)
    sentence = comparison_sentence(*plotted(errors, ["quadratic", "ridge"]))
    assert re.findall("“(.*?)”", sentence) == ["Ridge metric"]
    assert "None of these" in comparison_sentence(*plotted(errors[:, :1], ["quadratic"]))


def test_an_exact_value_is_quoted_in_place_of_the_simulated_one():
    contest = Contest(DESIGN, ["corrected", "centroid", "dwd"])
    lines, outcome = contest.lines(), Outcome(64, np.full((9, 3, 2), 0.45), 9, True, 1)
    exact = f"**{lines['corrected'].errors.mean():.1%}**"
    sentence = comparison_sentence(contest.table(lines, [outcome]), DESIGN, contest.titles)
    assert exact in sentence and sentence.endswith("both are exact.")
    alone = contest.table({"dwd": lines["dwd"]})
    assert "**about " in comparison_sentence(alone, DESIGN, contest.titles)


def test_a_gap_is_placed_on_the_axis_and_told_once_for_all_who_share_it():
    design = Design.over_p(FIGURE_2_1, [2, 4, 8, 16])
    reasons = {"a": ["", "", "x", "x"], "b": ["", "", "x", "x"], "c": ["y", "", "y", "z"]}
    assert gap_sentences(reasons, design, {name: name for name in reasons}, "line") == (
        "No line for “a” and “b” from p = 8 on: x. "
        "No line for “c” in places from p = 2 to p = 8: y. "
        "No line for “c” at p = 16: z."
    )


def fate(model, *shown):
    design, limits = (
        Design.over_p(model, [64, 1024, 4096]),
        fates_of(model, read_entrants([*shown, "dwd"])),
    )
    contest = Contest(design, shown)
    return fate_sentence(limits, contest.table(contest.lines()), design, list(shown), 0)


def test_a_rule_that_levels_off_is_given_its_limit():
    model = scenario((5, ZERO, IDENTITY), (5, sparse(), IDENTITY))
    level = hdviz.predict_errors(model, [10**12]).exact.mean()
    assert (
        fate(model, "corrected")
        == f"As p grows, “Bias-corrected distance” tends to **{level:.1%}**."
    )


def test_a_lost_population_is_told_of_the_rules_on_show_and_placed():
    told = fate(FIGURE_2_1, "corrected", "centroid", "diagonal_linear_corrected")
    assert "past this chart, “Nearest centroid” and “Diagonal linear, corrected” end up" in told
    assert fate(FIGURE_2_1, "centroid").startswith("As p grows, “Nearest centroid” ends up")
    assert told.endswith("So would DWD.")
    later = fate(hdviz.PRESETS["Strong spikes"].scenario, "diagonal_linear_corrected")
    assert later.startswith("As p grows past this chart")


def test_a_gap_between_an_exact_and_a_simulated_error_is_given_as_it_was_paired():
    contest, errors = Contest(DESIGN, ["corrected", "dwd"]), np.full((200, 2, 2), [[0.4], [0.45]])
    table = contest.table(contest.lines(), [Outcome(64, errors, 200, True, 1)])
    said = comparison_sentence(table, DESIGN, contest.titles)
    assert "and 5.0 points higher for" in said
    assert "45.0%" not in said


def test_a_rule_without_a_marker_has_no_interval():
    table = plotted(np.full((9, 2, 2), [[np.nan], [0.1]]), ["corrected", "ridge"])[0]
    assert table.low.isna().equals(table.error.isna()) and table.high.isna().sum() == 3


def test_a_tie_between_equal_populations_is_not_called_a_bias():
    same = scenario((10, ZERO, IDENTITY), (10, ZERO, IDENTITY))
    assert fate(same, "corrected", "bayes").endswith("“Bias-corrected distance” tends to **50%**.")
    limits = hdviz.error_limits(same, "bayes")
    assert limits.limit.tolist() == [1, 0] and limits.reason.str.contains("is a tie").all()
