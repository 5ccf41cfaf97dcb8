"""Each rule's limit, against closed forms and against its simulation at a huge p."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import ndtr

import hdviz
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.rules.catalog import RULES
from tests.strength import effort
from tests.twin import IDENTITY, ZERO, dense, equal_correlation, scenario, sparse, spiked, toeplitz

FROM_GRAM = [key for key, rule in RULES.items() if rule.form and rule.from_gram]


@pytest.mark.parametrize("rule", ["centroid", "linear_svm", "dwd", "regularised"])
def test_a_bias_of_order_p_loses_population_1_of_the_papers_example(rule):
    table = hdviz.error_limits(FIGURE_2_1, rule)
    assert table.limit.tolist() == [1, 0]
    assert "of order p" in table.reason[0] and "all of population 1" in table.reason[0]


@pytest.mark.parametrize("rule", ["corrected", "linear_svm_corrected", "geometric", "bayes"])
def test_the_corrected_rules_escape_it(rule):
    assert hdviz.error_limits(FIGURE_2_1, rule).limit.tolist() == [0, 0]


@pytest.mark.parametrize("covariance", [IDENTITY, spiked(0.49), spiked(0.45, size=5)])
def test_a_spike_below_one_half_leaves_no_trace_however_slowly_it_fades(covariance):
    model = scenario((5, ZERO, covariance), (10, sparse(), covariance))
    expected = ndtr(-0.5 / np.sqrt(1 / 5 + 1 / 10 + 1 / 40 + 1 / 180))
    assert_allclose(hdviz.error_limits(model).limit, expected, atol=1e-5)


def test_a_bias_that_wins_only_past_any_reachable_p_still_wins():
    model = scenario((5, ZERO, IDENTITY), (10, dense(1, -0.02), IDENTITY))
    assert hdviz.predict_errors(model, [10**12], rule="centroid").theory[0] < 1e-9
    assert hdviz.error_limits(model, "centroid").limit.tolist() == [1, 0]


# Orders differ by at least p^(1/2), so that each limit has been all but reached at p = 10¹².
_means = st.builds(dense, st.sampled_from([0.3, 1.1]), st.sampled_from([-0.5, -0.25, 0]))
_covariances = st.sampled_from([IDENTITY, toeplitz(0.5), equal_correlation(0.2), spiked(0.5)])


@settings(max_examples=effort(15, 150))
@given(_means, _covariances, st.sampled_from([7, 11]), st.sampled_from([1, 1.4]))
def test_a_limit_meets_the_simulation_at_a_huge_p(mean, covariance, n, scale):
    model = scenario((7, ZERO, covariance), (n, mean, covariance | {"scale": scale}))
    table = hdviz.compare_rules(model, [10**12], FROM_GRAM, 600).query("population > 0")
    limits = np.concatenate([hdviz.error_limits(model, rule).limit for rule in FROM_GRAM])
    missed = (limits - table.error).abs() > 0.02 + (table.high - table.low)
    assert not missed.any(), table.assign(limit=limits)[missed]
    assert np.isfinite(limits[:6]).all()


def test_three_populations_meet_their_simulation():
    means = ZERO, dense(0.7, -0.25), dense(1, 0)
    model = scenario(*((4, mean, spiked(0.5)) for mean in means))
    found = hdviz.simulate_errors(model, [10**12], 40_000).error
    assert_allclose(hdviz.error_limits(model).limit, found, atol=0.01)


@pytest.mark.parametrize(
    ("model", "rule", "reason"),
    [
        (FIGURE_2_1, "ridge", "no formula"),
        (scenario((10, ZERO, spiked(1)), (20, dense(1, -0.2), IDENTITY)), "fisher", "far more"),
        (hdviz.Scenario.from_moments([[0], [1]], [[1], [1]], 5), "corrected", "sequence in p"),
        (PRESETS["Three populations"], "dwd", "two populations"),
        (PRESETS["Samples that grow like log p"], "nearest_neighbour", ""),
    ],
)
def test_an_unknown_limit_says_why(model, rule, reason):
    table = hdviz.error_limits(model, rule)
    assert table.limit.isna().all() and table.reason.str.contains(f"not known.*{reason}").all()


def test_it_takes_the_keys_that_a_line_takes():
    by_key = hdviz.error_limits(FIGURE_2_1, "regularised.penalty0.3")
    assert by_key.equals(hdviz.error_limits(FIGURE_2_1, "regularised", penalty=0.3))
    assert hdviz.error_limits(FIGURE_2_1, "corrected.scaled").reason.str.contains("not known").all()
    with pytest.raises(hdviz.InputError, match="has its own"):
        hdviz.error_limits(FIGURE_2_1, "regularised.penalty0.3", penalty=100)
    with pytest.raises(hdviz.InputError, match="has its own"):
        hdviz.predict_errors(FIGURE_2_1, [8], rule="regularised.penalty0.3", penalty=100)
