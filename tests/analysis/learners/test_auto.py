import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hdviz import AutoClassifier, DistanceClassifier
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.auto import candidates
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.models.fitted import Fitted
from hdviz.progress import finish


def fit_and_test(classifier, X, y, train):
    return 1 - classifier.fit(X[:train], y[:train]).score(X[train:], y[train:])


def test_it_drops_the_papers_rule_under_a_spike_and_says_why(draw):
    X, y = draw((230, 230), 400, shift=0.6, spike=3)
    auto = AutoClassifier()
    assert fit_and_test(auto, X, y, 60) < 0.05 < 0.2 < fit_and_test(DistanceClassifier(), X, y, 60)
    assert not auto.candidates_.kept[0]
    assert "left out" in auto.explanation_
    assert auto.candidates_.weight.sum() == pytest.approx(1)


def test_it_keeps_up_with_the_papers_rule_where_the_theory_holds(draw):
    excess = []
    for seed in range(4):
        X, y = draw((170, 170), 1000, shift=0.25, seed=seed)
        auto = AutoClassifier()
        excess.append(fit_and_test(auto, X, y, 40) - fit_and_test(DistanceClassifier(), X, y, 40))
        assert "includes the paper's rule" in auto.explanation_
    assert np.mean(excess) < 0.02


def test_it_finds_a_few_skewed_features_among_many(draw):
    X, y = draw((150, 150), 1500)
    X[:, :4] += 1.8 * y[:, None]
    X = np.exp(X + np.linspace(0, 5, 1500))
    auto, paper = (fit_and_test(c, X, y, 50) for c in (AutoClassifier(), DistanceClassifier()))
    assert auto < 0.15 < 0.4 < paper


def test_it_finds_a_difference_in_spread(draw):
    X, y = draw((120, 120), 500)
    assert fit_and_test(AutoClassifier(), X * (1 + 0.3 * y[:, None]), y, 40) < 0.05


def test_a_small_class_is_not_swamped(draw):
    X, y = draw((200, 200), 2000, shift=0.35)
    train = np.concatenate([np.flatnonzero(y == 0)[:4], np.flatnonzero(y == 1)[:40]])
    small = X[y == 0][4:]
    assert AutoClassifier().fit(X[train], y[train]).predict(small).mean() < 0.15
    assert DistanceClassifier("centroid").fit(X[train], y[train]).predict(small).mean() > 0.9


def test_inner_folds_keep_subjects_and_copies_together(draw):
    X, y = draw((15, 15), 300)
    X, y, groups = X.repeat(3, axis=0), y.repeat(3), np.arange(30).repeat(3)
    assert AutoClassifier().fit(X, y).candidates_.inner_error.min() > 0.25
    X += 1.5 * np.random.default_rng(1).normal(size=X.shape)  # too far apart to look like copies
    assert AutoClassifier().fit(X, y).candidates_.inner_error.min() < 0.2
    assert AutoClassifier().fit(X, y, groups).candidates_.inner_error.min() > 0.25


@pytest.mark.parametrize("select", [None, 10])
def test_inner_folds_choose_their_own_features(select, draw):
    X, y = draw((20, 20), 2000)
    assert AutoClassifier(select=select).fit(X, y).candidates_.inner_error.median() > 0.35


@pytest.mark.parametrize("options", [{}, {"select": 10}, {"log": True, "targets": (0.1, 0.2)}])
def test_shared_work_changes_nothing_and_leaks_nothing(options, draw):
    X, y = draw((12, 12), 200, shift=0.3)
    X[::5, ::7] = np.nan
    procedure, train, test = Procedure.of("auto", **options), np.arange(18), np.arange(18, 24)
    learner = learner_of(procedure, Samples.of(X, y))
    for seed in range(3):  # the third is served from the cache
        labels = np.random.default_rng(seed).permutation(y)
        alone = Fitted(Samples.of(X[train], labels[train]), procedure)
        answers = finish(learner.answer_steps(labels, train, test, in_full=True))
        assert_allclose(answers.scores, alone.scores(X[test]), atol=1e-9)
    assert_allclose(answers.probabilities, alone.probabilities(X[test]))


@pytest.mark.parametrize("sizes", [(1, 1), (1, 5), (2, 2), (1, 2, 3)])
@pytest.mark.parametrize("p", [1, 30])
def test_it_trains_on_the_smallest_classes(sizes, p, draw):
    X, y = draw([size + 3 for size in sizes], p, shift=20)
    train = np.concatenate([np.flatnonzero(y == i)[:size] for i, size in enumerate(sizes)])
    steps = learner_of("auto", Samples.of(X, y)).answer_steps(y, train, np.arange(len(y)))
    assert_array_equal(finish(steps).predicted, y)


def test_a_tall_table_learns_its_means_from_every_row(draw, monkeypatch):
    monkeypatch.setattr(candidates, "MOST_ROWS", 40)
    X, y = draw((1500, 500), 100, shift=0.3)
    # 40 rows alone would err about 23%, and no rule can do better than 14%.
    assert fit_and_test(AutoClassifier(), X, y, 1000) < 0.18


def test_a_wide_table_takes_little_memory_and_short_steps(draw):
    X, y = draw((30, 30), 30_000, shift=0.1)
    samples = Samples.of(X, y)
    tracemalloc.start()
    shares = list(Fitted.steps(samples, Procedure("auto")))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.nbytes
    assert -1e-9 < np.diff([0, *shares, 1]).min() <= np.diff([0, *shares, 1]).max() < 0.2
