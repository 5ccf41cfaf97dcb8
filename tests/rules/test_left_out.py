"""Closed-form leave-one-out against refitting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hdviz.rules.catalog import RULES
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.split import Split


@st.composite
def splits(draw):
    sizes = draw(st.lists(st.integers(2, 6), min_size=2, max_size=4))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    rows = rng.normal(size=(len(classes) + 3, draw(st.integers(1, 30))))
    return Split(rows[3:] + classes[:, None], classes, rows[:3])


def without(split, row):
    return np.delete(split.train, row, axis=0), np.delete(split.classes, row)


@pytest.mark.parametrize("key", [key for key, rule in RULES.items() if rule.from_means])
@given(splits())
def test_left_out_scores_equal_refitting(key, split):
    rule = RULES[key].scores
    refitted = [rule(Split(*without(split, i), x[None]))[0] for i, x in enumerate(split.train)]
    assert_allclose(left_out_scores(rule, split), refitted, rtol=1e-6, atol=1e-8)
