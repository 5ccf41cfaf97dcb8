import pandas as pd
import pytest

from hdviz.report.panels.theory import fit_sentence


@pytest.mark.parametrize(
    ("predicted", "said"),
    [
        ([0.11, 0.15] * 2, "Single classes can be further off: here, the worst is 5.0 points off."),
        ([0.13, 0.13] * 2, "No single class is further off"),
    ],
)
def test_a_class_is_called_further_off_only_if_it_is(predicted, said):
    table = {"class": list("abab"), "samples": [3, 3, 6, 6], "observed": 0.1}
    sentence = fit_sentence(pd.DataFrame(table).assign(predicted=predicted))
    assert f"3.0 points from the observed one on average. {said}" in sentence
