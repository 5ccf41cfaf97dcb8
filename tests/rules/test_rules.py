"""Every rule against its literal formula, and on degenerate data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

import hdviz
from hdviz.analysis.learners import procedure
from hdviz.errors import InputError
from hdviz.rules.catalog import RULES, Rule, rule_at
from hdviz.rules.distance import decide
from hdviz.rules.geometry import GramSplit, MeansSplit
from hdviz.rules.split import Split

every_rule = pytest.mark.parametrize("key", RULES)


def draw(sizes, p, seed=0, batch=()):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    spread = rng.uniform(0.5, 3, p)
    train = rng.normal(size=(*batch, len(classes), p)) * spread + classes[:, None]
    return train, classes, rng.normal(size=(*batch, 7, p)) * spread + 1


def covariance(rows):
    return np.atleast_2d(np.cov(rows.T))


def pooled(groups):
    df = sum(len(g) - 1 for g in groups)
    return sum((len(g) - 1) * covariance(g) for g in groups) / df, df


def ridge_metric(groups):
    matrix, df = pooled(groups)
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1], vectors[:, ::-1]
    divisors = np.full(len(values), np.trace(matrix) / np.sqrt(len(values) * df))
    for j in range(1, min(df - 1, len(values)) + 1):
        divisors[j - 1] = max(divisors[j - 1], values[j - 1] - values[j:].sum() / (df - j))
    return vectors / divisors @ vectors.T


def literal(key, x, own, groups):
    d, n, p, s = x - own.mean(axis=0), len(own), len(x), covariance(own)
    shared = np.diag(pooled(groups)[0])
    linear = sum(d**2 / shared)
    quadratic = sum(d**2 / np.diag(s) + np.log(np.diag(s)))
    return {
        "corrected": lambda: d @ d - np.trace(s) / n,
        "centroid": lambda: d @ d,
        "saranadasa": lambda: n / (n + 1) * (d @ d),
        "diagonal_linear": lambda: linear,
        "diagonal_linear_corrected": lambda: linear - sum(np.diag(s) / shared) / n,
        "diagonal_quadratic": lambda: quadratic,
        "diagonal_quadratic_corrected": lambda: quadratic - p / n,
        "geometric": lambda: p * (d @ d) / np.trace(s) + p * np.log(np.trace(s)) - p / n,
        "ridge": lambda: d @ ridge_metric(groups) @ d,
        "fisher": lambda: d @ np.linalg.pinv(pooled(groups)[0], 1e-10) @ d,
        "regularised": lambda: (
            d @ np.linalg.solve(pooled(groups)[0] + shared.mean() * np.eye(p), d)
        ),
        "quadratic": lambda: d @ np.linalg.solve(s, d) + np.linalg.slogdet(s)[1],
        "nearest_neighbour": lambda: min(sum((x - row) ** 2) for row in own),
    }[key]()


SHAPES = [((6, 9), 4), ((5, 7, 6), 1), ((3, 5), 40), ((2, 4, 3), 25)]
TESTED_APART = ("linear_svm", "linear_svm_corrected", "dwd", "shrunken_centroids", "transformed")


@pytest.mark.parametrize(
    ("key", "sizes", "p"),
    [
        (key, sizes, p)
        for key, rule in RULES.items()
        for sizes, p in SHAPES
        if key not in TESTED_APART and rule.defined(p, sizes)
    ],
)
def test_scores_match_the_literal_formula(key, sizes, p):
    train, classes, queries = draw(sizes, p)
    groups = [train[classes == i] for i in range(len(sizes))]
    expected = [[literal(key, x, own, groups) for own in groups] for x in queries]
    assert_allclose(RULES[key].scores(Split(train, classes, queries)), expected, rtol=1e-8)


@pytest.mark.parametrize(("sizes", "p"), SHAPES)
def test_the_svm_is_scikit_learns(sizes, p):
    train, classes, queries = draw(sizes, p)
    unit = np.sqrt(train.var(axis=0).mean())
    machine = SVC(kernel="linear", break_ties=True).fit(train / unit, classes)
    scores = RULES["linear_svm"].scores(Split(train, classes, queries))
    assert_array_equal(decide(scores), machine.predict(queries / unit))


@pytest.mark.parametrize(("sizes", "p"), SHAPES)
def test_the_corrected_svm_moves_each_pairs_plane_by_its_bias(sizes, p):
    train, classes, queries = draw(sizes, p)
    unit = np.sqrt(train.var(axis=0).mean())

    def towards(i, j):
        a, b = train[classes == i], train[classes == j]
        machine = SVC(kernel="linear", tol=1e-8)
        machine.fit(np.vstack([a, b]) / unit, [0] * len(a) + [1] * len(b))
        bias = np.trace(covariance(a)) / len(a) - np.trace(covariance(b)) / len(b)
        return machine.decision_function(queries / unit) - bias / sum((a.mean(0) - b.mean(0)) ** 2)

    everyone = range(len(sizes))
    expected = [np.max([towards(i, j) for j in everyone if j != i], axis=0) for i in everyone]
    found = RULES["linear_svm_corrected"].scores(Split(train, classes, queries))
    assert_allclose(found.T, expected, atol=0.01)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_svm_that_cannot_settle_is_refused():
    rows = np.random.default_rng(0).normal(size=(100, 200)) * np.append(1e6, np.ones(199))
    gram = rows @ rows.T
    with pytest.raises(InputError) as refusal:
        RULES["linear_svm"].scores(
            GramSplit(gram, np.arange(100) % 2, gram, gram.diagonal(), 10**9)
        )
    assert refusal.value.code == "not_converged"


@pytest.mark.parametrize(("penalty", "like"), [(1e-6, "fisher"), (1e15, "centroid")])
def test_the_penalty_leads_from_fishers_rule_to_the_centroid(penalty, like):
    split = Split(*draw((6, 9), 4))
    found, expected = rule_at("regularised", penalty).scores(split), RULES[like].scores(split)
    assert_allclose(found / found.sum(), expected / expected.sum(), rtol=1e-4)


@pytest.mark.parametrize(
    ("key", "penalty"), [("fisher", 1), *(("regularised", x) for x in (0, np.nan, "1", True))]
)
def test_a_penalty_that_cannot_be_used_is_refused(key, penalty):
    with pytest.raises(InputError, match="penalty"):
        rule_at(key, penalty)


@every_rule
@pytest.mark.parametrize("p", [3, 30])
def test_a_batch_equals_its_members(key, p):
    p = p if RULES[key].defined(p, (5, 6, 7)) else 4
    train, classes, queries = draw((5, 6, 7), p, batch=(2, 3))
    together = RULES[key].scores(Split(train, classes, queries))
    for index in np.ndindex(2, 3):
        alone = RULES[key].scores(Split(train[index], classes, queries[index]))
        assert_allclose(together[index], alone, atol=1e-6)


@pytest.mark.parametrize("key", [key for key, rule in RULES.items() if rule.from_gram])
@pytest.mark.parametrize(("sizes", "p"), SHAPES)
def test_a_gram_matrix_is_enough(key, sizes, p):
    train, classes, queries = draw(sizes, p)
    rows = np.vstack([train, queries])
    parts = np.split(np.arange(len(rows)), [len(train)])
    split = GramSplit.take(rows @ rows.T, classes, *parts, p)
    expected = RULES[key].scores(Split(train, classes, queries))
    assert_allclose(RULES[key].scores(split), expected, atol=1e-2 if "svm" in key else 1e-8)


@pytest.mark.parametrize("key", [key for key, rule in RULES.items() if rule.from_means])
@pytest.mark.parametrize(("sizes", "p"), SHAPES)
def test_means_and_norms_are_enough(key, sizes, p):
    train, classes, queries = draw(sizes, p)
    means = np.array([train[classes == i].mean(axis=0) for i in range(len(sizes))])
    split = MeansSplit(means, (train**2).sum(axis=1), classes, queries)
    expected = RULES[key].scores(Split(train, classes, queries))
    assert_allclose(RULES[key].scores(split), expected, atol=1e-8)


@every_rule
def test_a_huge_offset_and_a_constant_feature_change_no_decision(key):
    train, classes, queries = draw((8, 9), 5)
    expected = decide(RULES[key].scores(Split(train, classes, queries)))
    train = np.column_stack([train + 1e9, np.full(len(train), 0.1)])
    queries = np.column_stack([queries + 1e9, np.full(len(queries), 0.1)])
    assert_array_equal(decide(RULES[key].scores(Split(train, classes, queries))), expected)


@every_rule
@pytest.mark.parametrize("unit", [1e-30, 1e30])
@pytest.mark.parametrize("p", [4, 30])
def test_the_unit_of_measurement_changes_no_decision(key, unit, p):
    train, classes, queries = draw((6, 7, 8), p if RULES[key].defined(p, (6,)) else 5)
    train[:, 0] *= 30
    expected = decide(RULES[key].scores(Split(train, classes, queries)))
    found = decide(RULES[key].scores(Split(train * unit, classes, queries * unit)))
    assert_array_equal(found, expected)


@pytest.mark.parametrize("key", [key for key in RULES if key != "quadratic"])
@settings(max_examples=12)
@given(st.lists(st.integers(1, 5), min_size=2, max_size=4), st.integers(1, 9), st.integers(0, 999))
def test_tiny_classes_full_of_ties_give_finite_scores(key, sizes, p, seed):
    train, classes, queries = draw(sizes, p, seed)
    split = Split((train > 2).astype(float), classes, np.rint(queries))
    assert np.isfinite(RULES[key].scores(split)).all()


def test_fishers_rule_keeps_a_feature_in_tiny_units():
    train, classes, queries = draw((8, 9), 3)
    units = [1e-9, 1, 1e6]
    found = RULES["fisher"].scores(Split(train * units, classes, queries * units))
    assert_allclose(found, RULES["fisher"].scores(Split(train, classes, queries)))


def test_a_new_rule_is_given_coordinates_when_p_exceeds_n(monkeypatch):
    def city_block(split):
        return np.abs(split.queries[..., None, :] - split.means[..., None, :, :]).sum(axis=-1)

    monkeypatch.setitem(RULES, "mine", Rule("mine", "Mine", "", "", city_block))
    monkeypatch.setitem(procedure.TITLES, "mine", "Mine")
    train, classes, queries = draw((5, 6), 40)
    model = hdviz.DistanceClassifier("mine").fit(train, classes)
    assert_allclose(model.class_scores(queries), city_block(Split(train, classes, queries)))


@every_rule
@pytest.mark.parametrize("flat", [[0], [1], [0, 1]])
def test_a_class_without_variance_wins_only_nearby(key, flat):
    train, classes, _ = draw((8, 9), 3)
    centres = np.array([[0.1] * 3, [20.3] * 3])
    train = centres[classes] + np.where(np.isin(classes, flat)[:, None], 0, train)
    scores = RULES[key].scores(Split(train, classes, centres + 0.5))
    assert np.isfinite(scores).all()
    assert_array_equal(decide(scores), [0, 1])


@every_rule
def test_identical_samples_give_finite_scores(key):
    split = Split(np.full((8, 2), 0.1), np.arange(8) % 2, np.ones((1, 2)))
    assert np.isfinite(RULES[key].scores(split)).all()


def test_the_classical_rule_stops_when_p_reaches_n():
    assert RULES["quadratic"].defined(4, (5, 9))
    assert not RULES["quadratic"].defined(5, (5, 9))
    with pytest.raises(InputError) as refusal:
        RULES["quadratic"].scores(Split(*draw((5, 9), 5)))
    assert (refusal.value.code, refusal.value.argument) == ("rule_undefined", "rule")


@given(st.integers(2, 6), st.integers(2, 6), st.integers(1, 30), st.integers(0, 999))
def test_the_three_forms_of_the_papers_rule_agree(n1, n2, p, seed):
    train, classes, queries = draw((n1, n2), p, seed)
    a, b = train[classes == 0], train[classes == 1]
    scores = RULES["corrected"].scores(Split(train, classes, queries))

    def total(left, right):
        return ((left[:, None] - right) ** 2).sum()

    for x, (y1, y2), choice in zip(queries, scores, decide(scores), strict=True):
        form_12 = (x - (a.mean(0) + b.mean(0)) / 2) @ (b.mean(0) - a.mean(0))
        form_12 += np.trace(covariance(b)) / (2 * n2) - np.trace(covariance(a)) / (2 * n1)
        form_13 = total(x[None], a) / n1 - total(x[None], b) / n2
        form_13 += total(b, b) / (2 * n2 * (n2 - 1)) - total(a, a) / (2 * n1 * (n1 - 1))
        assert_allclose([form_12, form_13 / 2], (y1 - y2) / 2, atol=1e-9)
        assert choice == (0 if form_12 < 0 else 1)


def test_a_tie_goes_to_the_last_class():
    train = np.array([[-3.0], [-1], [1], [3], [20], [22]])
    scores = RULES["corrected"].scores(Split(train, np.repeat([0, 1, 2], 2), np.zeros((1, 1))))
    assert scores[0, 0] == scores[0, 1] < scores[0, 2]
    assert decide(scores) == [1]
