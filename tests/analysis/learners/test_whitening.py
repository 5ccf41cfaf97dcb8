"""The candidates' Gram arithmetic against explicit inverses and refitting."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import f_oneway

from hdviz.analysis.learners.auto.candidates import InnerFolds, candidate_steps, separation_steps
from hdviz.analysis.learners.auto.choice import contrasts
from hdviz.analysis.learners.auto.forms import GIVEN, scaled_steps, tamed_steps
from hdviz.analysis.learners.auto.whitening import TrainingSets, whitened
from hdviz.progress import finish
from hdviz.rules.catalog import RULES
from hdviz.rules.split import Split


def explicit(train, classes, queries, ridge):
    """Rule (3.1) with an inverse of p × p, and its bias from refitting without each sample."""
    k, sizes = classes.max() + 1, np.bincount(classes)
    floor = ridge * Split(train, classes, queries).pooled_trace.item()

    def distances(rows, labels, x):
        means = np.array([rows[labels == i].mean(axis=0) for i in range(k)])
        residuals = rows - means[labels]
        metric = np.linalg.inv(residuals.T @ residuals + floor * np.eye(len(x)))
        return np.array([(x - mean) @ metric @ (x - mean) for mean in means])

    rest = ~np.eye(len(train), dtype=bool)
    own = [
        distances(train[o], classes[o], x)[i] for o, x, i in zip(rest, train, classes, strict=True)
    ]
    traces = np.bincount(classes, own) / sizes * (sizes - 1) / sizes
    return np.array([distances(train, classes, x) for x in queries]) - traces / sizes


@given(st.lists(st.integers(2, 5), min_size=2, max_size=3), st.integers(1, 20), st.integers(0, 99))
def test_whitened_scores_equal_explicit_inverses(sizes, p, seed):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(classes) + 3, p))
    members = np.pad(np.eye(len(sizes))[classes].T, [(0, 0), (0, 3)])[None]
    training = TrainingSets(members, members / np.c_[sizes], np.array([sizes]))
    gram, ridges = points @ points.T, np.array([0.02, 3])
    duals, offsets = whitened(gram[None], training, ridges)
    for scores, ridge in zip((gram @ duals + offsets)[0], ridges, strict=True):
        expected = explicit(points[:-3], classes, points[-3:], ridge)
        assert_allclose(contrasts(scores[-3:]), contrasts(expected), rtol=1e-5, atol=1e-6)


@pytest.fixture
def study(draw):
    X, y = draw((9, 12, 8), 200, shift=0.4)
    table = finish(scaled_steps(GIVEN, np.exp(X), np.arange(len(y)), np.arange(200)))
    return np.exp(X), y, table, InnerFolds(y, np.arange(len(y)))


def test_each_candidate_equals_refitting_in_every_fold(study):
    _, y, table, inner = study
    found, _ = finish(candidate_steps(table, inner, None, plain=True))
    Z = table.values.T.astype(float)

    def refits(train, test):
        split = Split(Z[train], y[train], Z[test])
        within = split.pooled_variances[0]
        between = split.sizes @ (split.means - split.train.mean(axis=0)) ** 2
        typical = np.sort(Split(Z, y, Z[:0]).pooled_variances[0])[100]
        share = (len(y) - 3) / len(y) * train.sum() / split.pooled_df
        best = np.argsort(-between / (within + 0.25 * typical * share))[:9]
        return {
            0: RULES["corrected"].scores(split) / split.traces.mean(),
            1: RULES["geometric"].scores(split) / 200,
            -1: explicit(Z[train][:, best], y[train], Z[test][:, best], 0.3),
        }

    for held in inner.held[:-1]:
        for number, expected in refits(~held, held).items():
            assert_allclose(contrasts(found[number].held_out[held]), contrasts(expected), atol=1e-3)
    for number, expected in refits(y >= 0, y >= 0).items():
        rule = found[number]
        scores = Z[:, rule.positions] @ rule.coefficients + rule.offsets
        scores += (Z**2).sum(axis=1)[:, None] * rule.curvature
        assert_allclose(contrasts(scores), contrasts(expected), atol=1e-3)


def test_f_statistics_match_scipy(study):
    X, y, table, inner = study
    statistics, _ = finish(separation_steps(table.values, inner.members))
    for found, held in zip(statistics, inner.held, strict=True):
        expected = f_oneway(*(X[~held & (y == i)] for i in range(3))).statistic
        assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def test_the_tamed_form_is_the_same_for_training_and_new_rows(study):
    X, _, table, _ = study
    tamed, offsets = finish(tamed_steps(table)), X - np.median(X, axis=0)
    expected = np.arcsinh(offsets / np.abs(offsets).mean(axis=0))
    expected = (expected - expected.mean(axis=0)) / expected.std(axis=0)
    assert_allclose(tamed.values.T, expected, atol=1e-4)
    assert_allclose(tamed.form(X), expected, atol=1e-4)
