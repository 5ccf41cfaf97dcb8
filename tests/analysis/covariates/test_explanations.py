"""What else explains a result. benchmarks/claims.py measures the same on many more tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hdviz
from benchmarks import artefacts
from benchmarks.claims import with_artefact
from hdviz.report.exhibits.covariates import participants_table
from tests.strength import effort

Y = np.repeat([0, 1], 20)
MAKERS = list(artefacts.ARTEFACTS.values())


def table(make, strength, size=0.0, seed=0, y=Y, p=300):
    shift = size * np.outer(y, np.where(np.arange(p) < 15, np.resize([-1, 1], p), 0))
    return make(y, np.random.default_rng(seed), strength, shift)


@pytest.mark.parametrize("make", MAKERS)
def test_an_artefact_is_seldom_a_finding_and_does_not_hide_one(make):
    seeds, shape = range(1000, 1000 + effort(3, 60)), {"sizes": (16, 22), "p": 200}
    rule = "diagonal_linear_corrected"
    false = [with_artefact(rule, make, "artefact alone", seed, **shape).separates for seed in seeds]
    assert sum(false) <= effort(0, 5)
    true = [
        with_artefact(rule, make, "half of it and a signal", s, **shape).separates for s in seeds
    ]
    assert np.mean(true) >= effort(0.6, 0.8)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (artefacts.depth, "each sample's depth"),
        (artefacts.random_gaps, "the share of missing values"),
        (artefacts.age, "“age”"),
        (artefacts.drift, "“injection_order”"),
    ],
)
def test_the_headline_names_the_explanation_and_no_feature_passes(make, name):
    X, covariates = table(make, 1.3)
    result = hdviz.cross_validate("auto", X, Y, covariates=covariates)
    assert (result.verdict, result.separates) == ("explained", False)
    assert result.headline.startswith(f"These data cannot tell class from {name}")
    assert result.notes[0].argument == "consequences"
    ranking = hdviz.rank_features("corrected", X, Y, resamples=0, covariates=covariates)
    assert (ranking.fdr <= 0.05).sum() <= 1


@pytest.mark.parametrize("make", [artefacts.depth, artefacts.random_gaps, artefacts.age])
def test_real_features_pass_beside_an_artefact(make):
    X, covariates = table(make, 0.8, size=2.5)
    result = hdviz.cross_validate("auto", X, Y, covariates=covariates)
    perfect = make is artefacts.random_gaps  # alone, the share missing makes no error
    adds = "add evidence that holds after allowing for it." if perfect else "add to it."
    assert result.separates and f"error; the features {adds}" in result.headline
    ranking = hdviz.rank_features("corrected", X, Y, resamples=0, covariates=covariates)
    found = ranking.index[ranking.fdr <= 0.05]
    assert (found < 15).sum() >= 12 and (found >= 15).sum() <= 3


def test_the_feature_table_gives_the_analysis_of_covariance():
    X, covariates = table(artefacts.age, 1.3, size=3)
    ranking = hdviz.rank_features("corrected", X, Y, resamples=0, covariates=covariates[["age"]])
    age = stats.zscore(covariates.age)
    design = np.column_stack([Y, np.ones(40), age, age**2])
    for feature in ranking.index[ranking.index < 15]:
        fit, left, *_ = np.linalg.lstsq(design, X[:, feature])
        t = fit[0] / np.sqrt(left[0] / 36 * np.linalg.inv(design.T @ design)[0, 0])
        plain = stats.ttest_ind(X[:20, feature], X[20:, feature]).pvalue
        expected = max(2 * stats.t.sf(abs(t), 36), plain)
        assert ranking.p_value[feature] == pytest.approx(expected, rel=0.3, abs=1e-4)
        assert ranking.effect[feature] == pytest.approx(abs(fit[0]) / np.sqrt(left[0] / 36))
        assert ranking.highest[feature] == (fit[0] > 0)


def test_a_run_order_given_as_the_batch_is_a_covariate():
    X, covariates = table(artefacts.drift, 1)
    result = hdviz.cross_validate("corrected", X, Y, batches=covariates.injection_order)
    assert result.verdict == "explained" and "“injection_order”" in result.headline


def test_a_consequence_of_the_class_vetoes_nothing():
    X, _ = table(artefacts.age, 0, size=2)
    grade = Y * np.resize([1, 2, 3], 40)
    fields = pd.DataFrame({"TumourGrade": grade, "size": np.where(Y, grade, np.nan), "lab": 2 * Y})

    def verdict(names, **more):
        return hdviz.cross_validate("corrected", X, Y, covariates=fields[names], **more).verdict

    assert verdict(["TumourGrade", "size"]) == "separates"
    assert verdict(["lab"]) == "explained"
    assert verdict(["lab"], consequences=["lab"]) == "separates"
    with pytest.raises(hdviz.InputError, match="no covariate"):
        verdict(["lab"], consequences=["labs"])


def test_clean_data_read_the_same_with_any_kind_of_covariate(draw):
    X, y = draw((15, 15, 15), 60, shift=1)
    rng = np.random.default_rng(0)
    fields = {
        "age": np.where(rng.random(45) < 0.2, np.nan, rng.normal(size=45)),
        "sex": pd.Categorical(rng.choice(["F", "M", None], 45)),
        "smokes": rng.random(45) < 0.5,
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(45), "D"),
        "name": [f"n{i}" for i in range(45)],
        "same": 1,
    }
    plain, described = (
        hdviz.cross_validate("corrected", X, y, covariates=c) for c in (None, fields)
    )
    assert plain.headline == described.headline and plain.separates and not described.notes
    assert set(described.explanation.table.covariate) == {"age", "sex", "smokes", "day"}
    assert described.explanation.baseline.balanced_interval[1] > plain.chance


def test_the_papers_own_example_has_no_depth():
    X, y = hdviz.draw_samples(hdviz.PRESETS["Figure 2.1"], 4096)
    assert hdviz.cross_validate("corrected", X, y).explanation.table.empty


def test_repeated_measurements_are_no_extra_evidence():
    X, covariates = table(artefacts.age, 1.3)
    rows = np.arange(40).repeat(3)
    X = X[rows] + 0.5 * np.random.default_rng(1).normal(size=(120, 300))
    result = hdviz.cross_validate(
        "corrected", X, Y[rows], rows, covariates=covariates.to_numpy()[rows]
    )
    assert result.verdict == "explained"


def days(numbers, form):
    return (pd.Timestamp("2021-01-01") + pd.to_timedelta(numbers, "D")).strftime(form)


@pytest.mark.parametrize(
    "spelled",
    [
        lambda order: order.astype(str),
        lambda order: [f"{number} min" for number in order],
        lambda order: days(order, "%d/%m/%Y"),
        lambda order: days(order, "%m/%d/%y"),
        lambda order: days(order, "%d.%m.%Y 09:30"),
        lambda order: days(order, "%d-%b-%Y"),
        lambda order: pd.Timestamp("2021-01-01") + pd.to_timedelta(order, "h"),
    ],
)
def test_an_order_explains_a_drift_however_it_is_written(spelled):
    X, covariates = table(artefacts.drift, 1.3)
    plain = hdviz.cross_validate("corrected", X, Y, covariates=covariates)
    run = pd.Series(spelled(covariates.injection_order.to_numpy()), name="run")
    for given in ({"covariates": run}, {"batches": run}):
        result = hdviz.cross_validate("corrected", X, Y, **given)
        assert result.verdict == "explained"
        assert participants_table(result)[""].str.match("run(, in days from 2021|$)").any()
        assert result.explanation.p_value == pytest.approx(plain.explanation.p_value)


def test_batches_that_are_named_runs_are_in_their_natural_order():
    X, covariates = table(artefacts.drift, 1.3)
    runs = [f"inj{number}" for number in covariates.injection_order]
    assert hdviz.cross_validate("corrected", X, Y, batches=runs).verdict == "explained"


@pytest.mark.parametrize(
    ("name", "excused"),
    [
        ("age_at_diagnosis", False),
        ("AgeAtDeath", False),
        ("diagnosis age", False),
        ("weight at relapse", False),
        ("stage_at_diagnosis", True),
        ("days_to_death", True),
    ],
)
def test_an_outcome_that_only_says_when_makes_no_consequence(name, excused):
    X, covariates = table(artefacts.age, 1.3)
    result = hdviz.cross_validate("corrected", X, Y, covariates={name: covariates.age})
    assert result.explanation.table.set_index("covariate").consequence[name] == excused


def test_the_features_are_not_said_to_improve_on_a_covariate_that_does_as_well():
    X, _ = table(artefacts.random_gaps, 1.3, size=2.5)
    result = hdviz.cross_validate("auto", X, Y)
    assert "alone gives 0% error; the features add evidence that holds" in result.headline


def test_a_covariate_that_cannot_be_tested_is_listed_as_such():
    X, covariates = table(artefacts.age, 0)
    towns = [f"town {letter}" for letter in "abcdefghijklmnopqrst" * 2]
    result = hdviz.cross_validate("corrected", X, Y, covariates=covariates.assign(town=towns))
    assert participants_table(result).set_index("").loc["town"].iloc[-1].startswith("not tested")


@pytest.mark.parametrize(
    ("controls", "cases", "excused"),
    [
        ("not applicable", ["pos", "neg"], True),
        ("normal breast", ["tumour, left", "tumour, right"], True),
        ("none", ["none", "statin", "statin", "statin"], False),
        ("scanner 1", ["scanner 2", "scanner 3"], False),
    ],
)
def test_a_field_that_one_class_has_nothing_of_is_a_consequence(controls, cases, excused):
    field = {"remark": [controls] * 20 + list(np.resize(cases, 20))}
    result = hdviz.cross_validate("corrected", table(artefacts.age, 0)[0], Y, covariates=field)
    assert result.explanation.table.set_index("covariate").consequence["remark"] == excused
