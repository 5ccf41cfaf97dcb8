"""Each sentence's claim, against the exact or the simulated error at a very large p."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.normality import distances_from_normal, theoretical_laws
from hdviz.model.presets import PRESETS
from hdviz.report.sentences import limits as sentences
from hdviz.report.sentences.limits import CLAIMS, limit_sentence
from tests.twin import IDENTITY, ZERO, dense, equal_correlation, scenario, sparse, spiked, toeplitz

FAR, FURTHER = 10**10, 10**12
ROOT_P = {"size": 1, "exponent": 0.5}
LONE_SPIKE = scenario((ROOT_P, ZERO, spiked(1)), (ROOT_P, dense(2, -1 / 4), IDENTITY))

# Orders differ by at least p^(1/2), so that each limit has been all but reached at p = 10¹².
_size = st.sampled_from([-0.7, 0.5, 1])
_means = st.one_of(
    st.just(ZERO),
    st.builds(dense, _size, st.sampled_from([-0.5, -0.25, 0])),
    st.builds(sparse, _size, st.sampled_from([0, 0.5, 1]), st.sampled_from(["first", "last"])),
)
_covariances = st.one_of(
    st.just(IDENTITY),
    st.builds(equal_correlation, st.sampled_from([0.3, 0.6])),
    st.builds(
        spiked,
        st.sampled_from([0, 0.5, 1]),
        scale=st.sampled_from([1, 1.7]),
        direction=st.sampled_from(["axes", "along", "away"]),
    ),
)
_sample_size = st.sampled_from([2, 5, ROOT_P])
_population = st.tuples(_sample_size, _means, _covariances)


def scenarios(k):
    return st.lists(_population, min_size=k, max_size=k).map(lambda each: scenario(*each))


def claims(model):
    """What the sentence itself says of each population."""
    sentence = limit_sentence(model)
    claim = rf"{'|'.join(CLAIMS.values())}|[a-z ,]*[\d.]+%"
    found = re.findall(rf"\*\*({claim})\*\*( for pop\w+(?:[a-z, ]{{1,5}}\d)+)?", sentence)
    said = {
        int(number): claim
        for claim, who in found
        for number in re.findall(r"\d", who) or range(1, model.k + 1)
    }
    assert len(said) == (0 if "equal means" in sentence else model.k)
    return said


def check(claim, far, further, slack=0.0):
    if quoted := re.search(r"([\d.]+)%", claim):
        assert float(quoted[1]) / 100 == pytest.approx(further, abs=0.01 + slack)
        return
    assert {
        "falls to zero": further < 1e-3 + slack,
        "levels off above zero": abs(further - far) < 0.01 + 2 * slack and (further or slack),
        "stays high": further > 0.3 - slack,
        "drifts towards guessing": abs(further - 0.5) < 0.02 + slack,
        "may or may not fall to zero": True,
    }[claim], (claim, far, further)


def sharing(covariance):
    population = st.tuples(_sample_size, _means, st.sampled_from([covariance, IDENTITY]))
    return st.tuples(population, population).map(lambda each: scenario(*each))


@settings(max_examples=150)
@given(scenarios(2) | sharing(toeplitz(0.5)))
@example(LONE_SPIKE)
def test_a_claim_holds_of_the_exact_error(model):
    table = hdviz.predict_errors(model, [FAR, FURTHER])
    for population, claim in claims(model).items():
        check(claim, *table.exact[table.population == population])
    if "holds in the limit" in limit_sentence(model):
        assert (table.normal - table.exact).abs()[table.p == FURTHER].max() < 0.01


@settings(max_examples=40)
@given(scenarios(3))
def test_a_claim_holds_of_the_simulated_error_of_three_populations(model):
    table = hdviz.simulate_errors(model, [10**8, 10**9], 1000)
    for population, claim in claims(model).items():
        check(claim, *table.error[table.population == population], slack=0.05)


@settings(max_examples=60)
@given(scenarios(2))
def test_the_claims_about_w_hold_of_its_exact_law(model):
    laws = theoretical_laws(model, FURTHER, (0, 1), corrected=True)
    if "becomes normal" in sentences.normality_sentence(model):
        assert distances_from_normal(laws).exact.max() < 0.01
    if laws[0].separation:
        sentence = sentences.collapse_sentence(model, laws)
        for law in laws:
            said = "collapses" in sentence and f"population {law.rival} only" not in sentence
            assert said == (law.spread / law.separation < 0.05)


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("Figure 2.1", ["falls to zero", "Theorem 2.1", "Corollary 2.1"]),
        ("Spike at one half", ["levels off at 24.5%", "**25.3%**", "(A-iv) fails", "(A-i) fails"]),
        ("Strong spikes", ["stays high"]),
        ("Different eigenvectors", ["sample sizes are fixed", "(A-vii) fails"]),
        ("Three populations", ["Theorem 3.1", "(3.2)"]),
        ("Equal means, unequal spread", ["equal means"]),
    ],
)
def test_the_presets_sentences(name, phrases):
    assert all(phrase in limit_sentence(PRESETS[name]) for phrase in phrases)


def test_equal_means_give_the_errors_that_are_drawn():
    two = scenario((20, ZERO, equal_correlation(0.3)), (20, ZERO, IDENTITY))
    assert "42% and 67%" in limit_sentence(two, hdviz.predict_errors(two, [64, 10**6]))
    three = scenario(*[(5, ZERO, IDENTITY)] * 3)
    sentence = limit_sentence(three, hdviz.simulate_errors(three, [64], 20_000))
    assert re.search(r"are 6[678]% and 6[678]%", sentence)


def test_an_error_that_may_vanish_is_not_said_to_level_off():
    assert hdviz.predict_errors(LONE_SPIKE, [10**9]).exact[1] < 1e-9
    said = claims(LONE_SPIKE)
    assert said[1].startswith("stays high") and said[2] == "may or may not fall to zero"


@pytest.mark.parametrize(
    ("mean", "remark"),
    [
        (dense(1, -1 / 6), None),
        (sparse(0.05, 0.55), "is still 50% at p = 1,024"),
        (dense(2.5, -0.3), "is only"),
    ],
)
def test_a_drawn_range_that_belies_the_limit_is_remarked_on(mean, remark):
    model = scenario((5, ZERO, IDENTITY), (5, mean, IDENTITY))
    sentence = limit_sentence(model, hdviz.predict_errors(model, [4, 64, 1024]))
    assert remark in sentence if remark else "Yet" not in sentence


def test_curves_that_are_high_are_not_said_to_belie_a_high_limit():
    model = PRESETS["Strong spikes"].scenario
    assert "Yet" not in limit_sentence(model, hdviz.predict_errors(model, [2, 32, 1024]))


def test_an_error_that_rises_on_its_way_to_zero_says_so():
    rising = scenario((5, sparse(3, 0, "first"), IDENTITY), (5, dense(0.1, -0.2), IDENTITY))
    table = hdviz.predict_errors(rising, [4, 64, 1024])
    first, last = table.exact[table.population == 1].iloc[1:]
    sentence = limit_sentence(rising, table)
    assert "falls to zero" in sentence
    assert f"**rises** from {first:.0%} at p = 64 to {last:.0%} at p = 1,024" in sentence


def test_the_slide_is_given_its_size_or_said_to_be_none():
    def sentence(n):
        model = scenario((4, ZERO, IDENTITY), (n, dense(), IDENTITY))
        return sentences.slide_sentence(theoretical_laws(model, 1200, (0, 1), corrected=False))

    assert "do not slide" in sentence(4)
    assert "slide right by 112.5" in sentence(16) and "favour of population 2" in sentence(16)
    assert "slide left by 150" in sentence(2) and "favour of population 1" in sentence(2)
