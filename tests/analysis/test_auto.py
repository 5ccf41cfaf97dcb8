import numpy as np

from hdviz import AutoClassifier, DistanceClassifier


def fit_and_test(classifier, X, y, train):
    return 1 - classifier.fit(X[:train], y[:train]).score(X[train:], y[train:])


def test_it_drops_the_papers_rule_under_a_spike_and_says_why(draw):
    X, y = draw((230, 230), 400, shift=0.6, spike=3)
    auto = AutoClassifier()
    assert fit_and_test(auto, X, y, 60) < 0.05 < 0.2 < fit_and_test(DistanceClassifier(), X, y, 60)
    assert not auto.candidates_.kept[0]
    assert "left out" in auto.explanation_


def test_it_keeps_up_with_the_papers_rule_where_the_theory_holds(draw):
    X, y = draw((320, 320), 1000, shift=0.25)
    auto = AutoClassifier()
    assert fit_and_test(auto, X, y, 40) < fit_and_test(DistanceClassifier(), X, y, 40) + 0.03
    assert "includes the paper's rule" in auto.explanation_


def test_it_finds_a_difference_in_spread(draw):
    X, y = draw((120, 120), 500)
    assert fit_and_test(AutoClassifier(), X * (1 + 0.3 * y[:, None]), y, 40) < 0.05


def test_a_small_class_is_not_swamped(draw):
    X, y = draw((200, 200), 2000, shift=0.35)
    train = np.concatenate([np.flatnonzero(y == 0)[:4], np.flatnonzero(y == 1)[:40]])
    small = X[y == 0][4:]
    assert AutoClassifier().fit(X[train], y[train]).predict(small).mean() < 0.15
    assert DistanceClassifier("centroid").fit(X[train], y[train]).predict(small).mean() > 0.9


def test_inner_folds_keep_subjects_together(draw):
    X, y = draw((15, 15), 300)
    X, y, groups = X.repeat(3, axis=0), y.repeat(3), np.arange(30).repeat(3)
    X += 1.5 * np.random.default_rng(1).normal(size=X.shape)
    assert AutoClassifier().fit(X, y).candidates_.inner_error.min() < 0.1
    assert AutoClassifier().fit(X, y, groups).candidates_.inner_error.min() > 0.25
