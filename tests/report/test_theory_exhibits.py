import pandas as pd

from hdviz.report.exhibits.theory import fit_sentence


def test_the_fit_is_given_on_average_and_at_its_widest_gap():
    table = {"class": list("abab"), "samples": [3, 3, 6, 6], "observed": 0.1}
    sentence = fit_sentence(pd.DataFrame(table).assign(predicted=[0.11, 0.11, 0.03, 0.27]))
    assert "3.0 points from the observed one on average" in sentence
    assert "the widest gap is 17.0 points" in sentence
