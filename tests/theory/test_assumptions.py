import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hdviz
from hdviz.experiments.assumption_ratios import assumption_ratios
from hdviz.model.presets import FIGURE_2_1, PRESETS
from hdviz.theory.assumptions import ASSUMPTIONS
from hdviz.theory.limits import Limits
from hdviz.theory.moments import moments_of
from hdviz.theory.ratios import ratios
from hdviz.theory.theorems import THEOREMS
from tests import twin
from tests.twin import (
    IDENTITY,
    ZERO,
    block,
    dense,
    equal_correlation,
    power_law,
    scenario,
    sparse,
    spiked,
    toeplitz,
)

GROWING = {"size": 1, "exponent": 0.5}


def holds(name, first, second=None, mean=None, first_mean=ZERO, **noise):
    model = scenario((5, first_mean, first), (10, mean or dense(), second or first), **noise)
    return hdviz.check_assumptions(model).set_index("assumption").verdict[name] == "holds"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (spiked(0.49), None, True),
        (spiked(0.499999), None, True),
        (spiked(0.5), None, False),
        (spiked(0.5, size=1e-9), None, False),
        (spiked(0.1, 0.2, 0.6), None, False),
        (IDENTITY, spiked(0.5, direction="away"), False),
        (power_law(0.49), None, True),
        (power_law(0.5), None, True),  # the ratio is of order 1/(log p)²
        (power_law(0.51), None, False),
        (power_law(0.1), IDENTITY, False),  # only the second half fails
        (toeplitz(0.99, 0.05), block(0.9, 50), True),
        (equal_correlation(1e-6), None, False),
        (equal_correlation(0), None, True),
    ],
)
def test_no_strong_spike(first, second, expected):
    assert holds("A-i", first, second) == expected


def test_signal_at_the_edge_of_consistency():
    assert holds("A-iv", IDENTITY, mean=dense(1, -0.2499))
    assert not holds("A-iv", IDENTITY, mean=dense(1, -0.25))
    assert not holds("A-iii", spiked(2 / 3, direction="along"))
    assert holds("A-iii", spiked(0.66, direction="along"))
    assert holds("A-iii", spiked(1.5, direction="away"))


def test_cancellation_is_noticed():
    ends = {"first_mean": sparse(1, 0.9, "first")}
    assert holds("A-v", equal_correlation(), mean=sparse(1, 0.9, "last"), **ends)
    assert holds("A-iii", equal_correlation(), mean=sparse(1, 0.9, "last"), **ends)
    assert not holds("A-iii", IDENTITY, mean=sparse(2, 1), first_mean=dense(2, 0))


@pytest.mark.parametrize(
    ("first", "second", "gaussian", "skewed"),
    [
        (toeplitz(), toeplitz(scale=3), True, True),
        (toeplitz(0.01), toeplitz(0.02), False, False),
        (toeplitz(), IDENTITY, True, False),
        (toeplitz(0), spiked(0.3), True, True),
        (equal_correlation(0.2), equal_correlation(0.6), True, True),
        (equal_correlation(), spiked(0.3), False, False),
        (equal_correlation(), spiked(0.3, direction="along"), True, True),
        (power_law(0.2), spiked(0.3), True, True),
        (block(0.2, 4), block(0.7, 4), True, True),
        (block(0.2, 4), block(0.7, 8), True, False),
        (block(0.2, 4), block(0.7, 6), False, False),
        (spiked(0.3), spiked(0.3, angle=45), False, False),
        (spiked(0.3), spiked(0.3, angle=90), True, False),
    ],
)
def test_shared_eigenvectors(first, second, gaussian, skewed):
    assert holds("A-vii", first, second) == gaussian
    assert holds("A-vii", first, second, noise="chi_square", df=2) == skewed


def test_the_papers_example_holds_although_its_ratio_is_still_large():
    table = assumption_ratios(FIGURE_2_1).set_index(["condition", "p"])
    assert table.ratio["signal share", 1024] == pytest.approx(0.52, abs=0.01)
    assert not table.asymptotic["signal share", 10**6]
    assert table.asymptotic["signal concentration", 10**6]
    assert holds("A-v", toeplitz(0.3, 1 / 3))


@given(twin.scenarios())
def test_ratios_agree_with_dense_matrices(model):
    p = 24
    means, sigma = twin.matrices(model, p)
    limits, setting = Limits(model), model.at(p)
    kappa = moments_of(setting).kappa(setting.sizes)
    found = assumption_ratios(model, [p]).set_index("condition").ratio
    spikiness = [np.trace(a @ a @ b @ b) / np.trace(a @ b) ** 2 for a in sigma for b in sigma]
    assert found["spikiness"] == pytest.approx(max(spikiness))
    concentration = []
    for i, j in limits.pairs:
        operator = setting.operators[i]
        terms = operator.eigenvalues() ** 2 * operator.project(means[i] - means[j]) ** 4
        concentration.append(terms.sum() / kappa[i, j] ** 2)
    assert found["signal concentration"] == pytest.approx(max(concentration), abs=1e-12)


def misses(model, low, high):
    """By condition: the computed ratio's slope on log scales, less that of its stated order."""
    computed = {
        (r.condition, r.p): r.ratio for r in ratios(model, [8, low, high]) if not r.asymptotic
    }
    limits, found = Limits(model), {}
    for condition in (each for assumption in ASSUMPTIONS for each in assumption.conditions):
        order, ends = (
            condition.order(limits),
            [computed.get((condition.key, p)) for p in (low, high)],
        )
        if math.isfinite(order.power) and all(ends):
            growth = ends[1] / ends[0] / order.growth(low, high)
            found[condition.key] = math.log(growth, high / low)
        elif order.power == -math.inf:
            assert not ends[1], condition.key
    return found


def separated_scenarios(noise):
    """With exponents in quarters and constants near 1, so that the leading term shows in time."""
    pick, quarter = st.sampled_from, st.sampled_from([0, 0.25, 0.5, 0.75, 1])
    size, end, shrink = pick([-1, 1, 1.5]), pick(["first", "last"]), pick([0, -0.25])
    mean = st.one_of(
        st.just(ZERO),
        st.builds(dense, size, shrink),
        st.builds(sparse, size, quarter, end, shrink),
        st.builds(twin.fixed_count, size, pick([1, 2]), end, pick([0, 0.25])),
        st.builds(twin.factor_shifts, size, exponent=shrink),
    )
    turn = st.fixed_dictionaries(
        {"direction": pick(["axes", "along", "away"]), "angle": pick([0, 0, 45, 90])}
    )
    spikes = st.lists(quarter, min_size=1, max_size=3)
    shape = st.one_of(
        st.builds(lambda spikes, turn: spiked(*spikes, size=2, **turn), spikes, turn),
        pick([IDENTITY, equal_correlation(0.5), twin.factors(1, 0.5)]),
    )
    if noise == "gaussian":
        plain = pick([IDENTITY, toeplitz(), toeplitz(-0.3), block(), equal_correlation(0.5)])
        shape |= plain | plain.map(twin.spread) | pick([0.25, 1, 1.5]).map(power_law)
    populations = st.lists(
        st.tuples(pick([3, GROWING, twin.LOG_P]), mean, shape), min_size=2, max_size=3
    )
    return populations.map(lambda triples: scenario(*triples, noise=noise))


@settings(max_examples=50)
@given(separated_scenarios("gaussian") | separated_scenarios("uniform"))
def test_each_order_is_the_slope_of_its_ratio_at_huge_p(model):
    off = {key for key, miss in misses(model, 10**11, 10**13).items() if abs(miss) > 0.08}
    # A small constant can keep the leading term from showing until later still.
    later = misses(model, 10**17, 10**18) if off else {}
    assert all(abs(later[key]) < 0.08 for key in off)


@pytest.mark.parametrize(
    ("first", "second", "mean", "name", "order"),
    [
        (spiked(0.7, direction="along"), spiked(0.7), dense(), "A-vii", "p^{-0.5}"),
        (spiked(0.7, direction="along"), spiked(0.7), sparse(1, 0.4, "first"), "A-vii", "p^{-0.2}"),
        (spiked(0.3), spiked(0.3, angle=45), dense(), "A-vii", "1"),
        (toeplitz(0.2), toeplitz(0.7), dense(), "A-vii", r"\neq 0"),
        # The one shifted axis gives way to the spike, and is spread over all the eigenvectors.
        (*[spiked(0.3, direction="away")] * 2, sparse(1, 0, "first"), "A-vi", "p^{-3}"),
    ],
)
def test_stated_orders(first, second, mean, name, order):
    table = hdviz.check_assumptions(scenario((5, ZERO, first), (10, mean, second)))
    row = table.set_index("assumption").loc[name]
    assert (row.order, row.verdict) == (order, "fails" if name == "A-vii" else "holds")


@pytest.mark.parametrize("shape", [toeplitz(0.5), toeplitz(-0.5), equal_correlation(), block()])
def test_the_concentration_under_rising_variances_has_its_order(shape):
    shape, dims = twin.spread(shape), (160, 640)
    vectors = [dense(), *(sparse(1, s, at) for s in (0, 0.75) for at in ("first", "last"))]
    for mean in vectors:
        model, sums = scenario((5, ZERO, shape), (5, mean, shape)), []
        for setting in map(model.at, dims):
            values, projection = setting.operators[0].decompose(setting.whole_space().means[1])
            sums.append((values**2 * projection**4).sum())
        growth = sums[1] / sums[0] / Limits(model).fourth_powers(0, 1).growth(*dims)
        assert abs(math.log(growth, 4)) < 0.2, mean


def test_the_table_prints_its_verdicts_in_a_narrow_terminal():
    lines = str(hdviz.check_assumptions(FIGURE_2_1)).splitlines()
    assert sum("holds" in line for line in lines) == 7
    assert max(map(len, lines)) <= 80


def verdicts(model):
    table = hdviz.check_assumptions(model)
    return set(table[table.verdict == "fails"].assumption)


@pytest.mark.parametrize(
    ("name", "failing"),
    [
        ("Rising variances", set()),
        ("Negative correlation", set()),
        ("Samples that grow like log p", set()),
        ("Ten informative features", {"A-iii", "A-iv"}),
        ("Sparse and shrinking signal", set()),
        ("A noise for each population", set()),
    ],
)
def test_verdicts_of_the_newer_designs(name, failing):
    assert verdicts(PRESETS[name]) == failing


@pytest.mark.parametrize(
    ("first", "second", "failing"),
    [
        ((toeplitz(), "uniform"), (IDENTITY, "gaussian"), set()),
        ((toeplitz(), "gaussian"), (IDENTITY, "uniform"), {"A-vii"}),
        ((IDENTITY, "uniform"), (spiked(0.3, direction="away"), "gaussian"), {"A-vii"}),
        ((IDENTITY, "uniform"), (spiked(0.3, angle=0), "gaussian"), set()),
        ((IDENTITY, "gaussian"), (IDENTITY, "multivariate_t"), {"A-ii"}),
    ],
)
def test_each_population_is_judged_by_its_own_noise(first, second, failing):
    model = scenario((5, ZERO, first[0]), (10, dense(), second[0]))
    assert verdicts(twin.with_noises(model, first[1], second[1])) == failing


@pytest.mark.parametrize("mean", [dense(), sparse(1, 0.5), sparse(1, 0.75, "first")])
def test_the_asymptotic_form_follows_a_toeplitz_ratio(mean):
    model = scenario((5, ZERO, toeplitz(0.4)), (5, mean, toeplitz(0.4)))
    carried = assumption_ratios(model, [256, 2048]).set_index(["condition", "p"]).ratio
    setting = model.at(2048)
    values, projection = setting.operators[0].decompose(setting.whole_space().means[1])
    kappa = moments_of(setting).kappa(setting.sizes)[0, 1]
    exact = (values**2 * projection**4).sum() / kappa**2
    assert carried["signal concentration", 2048] == pytest.approx(exact, rel=0.3)
    assert carried["spikiness", 2048] == pytest.approx(
        (values**4).sum() / (values @ values) ** 2, 0.02
    )


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ((5, 5), ["Theorem 2.1", "Corollary 2.1"]),
        ((5, GROWING), ["Theorem 2.1", "Theorem 2.2", "Corollary 2.1"]),
        ((5, 5, GROWING), ["Theorem 3.1", "Corollary 3.2"]),
        ((5, GROWING, GROWING), ["Theorem 3.1", "Corollary 3.2"]),  # (A-x) fails for the large two
        ((5, *[{"size": 1, "exponent": 0.1}] * 2), [t.name for t in THEOREMS[3:]]),
    ],
)
def test_theorems_and_their_conditions_on_n(sizes, expected):
    limits = Limits(scenario(*[(n, dense(i), IDENTITY) for i, n in enumerate(sizes)]))
    assert [theorem.name for theorem in THEOREMS if theorem.applies(limits)] == expected
