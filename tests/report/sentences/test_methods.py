import re

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import hdviz
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import TITLES
from hdviz.report.sentences.citations import RULE_SOURCES, references
from hdviz.report.sentences.methods import methods_paragraph


@pytest.mark.parametrize(
    ("classifier", "said", "unsaid"),
    [
        (
            hdviz.DistanceClassifier(),
            ["leave-one-subject-out", "Aoshima and Yata (2014)"],
            "scaled",
        ),
        (hdviz.DistanceClassifier("ridge", scale=True), ["scaled", "noise-reduced"], "log2"),
        (GaussianNB(), ["GaussianNB()", "repeated"], "Aoshima"),
    ],
)
def test_the_paragraph_says_what_was_run_and_every_citation_is_listed(classifier, said, unsaid):
    rng, rows = np.random.default_rng(0), [*range(20), 0]
    y = np.arange(20) % 2
    X, new = rng.normal(size=(2, 20, 30)) + y[:, None]
    batches = np.array(rows) // 10
    result = hdviz.cross_validate(classifier, X[rows], y[rows], batches=batches, seed=7)
    external = hdviz.validate_external(classifier.fit(X, y), new, y)
    text = methods_paragraph(Samples.of(X[rows], y[rows]), result, external)
    facts = [f"hdviz {hdviz.__version__}", "21 samples from 20 subjects", "seed 7", "2 batches"]
    for fact in [*facts, *said, "copies", "20 new samples", f"p = {result.p_value:.2g}"]:
        assert fact in text
    assert unsaid not in text
    years = [re.search(r"\((\d{4})\)", work)[1] for work in references(text)]
    assert sorted(years) == sorted(re.findall(r"(\d{4})\)", text))


def test_sources_belong_to_rules_that_exist():
    assert set(RULE_SOURCES) <= set(TITLES)


def test_no_test_is_claimed_where_class_and_batch_coincide():
    y = np.arange(20) % 2
    X = np.random.default_rng(0).normal(size=(20, 30)) + y[:, None]
    result = hdviz.cross_validate("corrected", X, y, batches=y)
    text = methods_paragraph(Samples.of(X, y), result)
    assert "No test against chance was possible" in text and "p =" not in text + repr(result)
    assert not any("Besag" in work for work in references(text))
