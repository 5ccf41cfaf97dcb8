"""The sentence over a sweep gives the numbers of the curve under it."""

import re

import hdviz
from hdviz.experiments.design import Design
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.report.sentences.sweeps import sweep_sentence


def said(model, over, values, **more):
    table = hdviz.sweep_errors(model, over, values, 16, **more)
    sentence = sweep_sentence(Design.read(model, over, values, 16), table)
    return sentence, re.findall(r"\*\*(.*?)\*\*", sentence), table.groupby("value")


def test_it_gives_both_ends_and_a_peak_between_them():
    sentence, figures, rows = said(FIGURE_2_1, "2.mean.size", [-2, 0, 1], simulate=False)
    assert figures == [f"{rows.exact.mean()[value]:.1%}" for value in (-2, 1, 0)]
    assert "exact error" in sentence and "rises to" in sentence


def test_it_names_its_source_and_sees_no_turn_in_noise():
    model = PRESETS["Skewed noise"].scenario
    sentence, figures, rows = said(model, "all.n", [50, 51, 52, 53, 54], replicates=100)
    assert figures == [f"{rows.error.mean()[value]:.1%}" for value in (50, 54)]
    assert "simulated error" in sentence
    assert "normal approximation" in said(model, "all.n", [5], simulate=False)[0]
