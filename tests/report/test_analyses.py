"""Jobs, what is remembered of them, and the sentence that sums them up."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from hdviz.analysis.evidence.intervals import wilson
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import Procedure
from hdviz.analysis.validation import PermutationTest, validate
from hdviz.data.dataset import Dataset
from hdviz.jobs import Job
from hdviz.report.analyses import Analyses
from hdviz.report.data_sentences import describe_separation


def new_analyses(n=40, shift=0.5):
    values = np.random.default_rng(1).normal(size=(n, 50)) + shift * (np.arange(n) % 2)[:, None]
    return Analyses(Dataset(pd.DataFrame(values), pd.Series(["a", "b"] * (n // 2))))


def result_of(analyses):
    return analyses.trials(Procedure())[0].validation.result()


def test_threads_that_share_a_job_get_the_plain_result():
    analyses, procedure = new_analyses(), Procedure("auto")
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: analyses.trials(procedure)[0].validation.result(), range(4))
        )
    assert all(result is results[0] for result in results)
    pd.testing.assert_frame_equal(results[0].samples, validate(analyses.samples, procedure).samples)


def test_a_job_starts_again_after_an_unexpected_failure():
    answers = iter([0, 4])
    job = Job.of("Dividing.", lambda: 8 / next(answers))
    with pytest.raises(ZeroDivisionError):
        job.result()
    assert job.result() == 2


def test_old_results_are_freed_without_the_garbage_collector():
    analyses = new_analyses()
    gc.disable()
    try:
        jobs = [
            analyses.trials(Procedure("auto"))[0].permutation,
            analyses.projection(Preprocessing()),
        ]
        list(map(Job.advance, jobs))
        held = [weakref.ref(job) for job in jobs]
        del jobs
        for count in range(1, 60):
            analyses.trials(Procedure(preprocessing=Preprocessing(select=count)))
        assert held[0]() is None
        del analyses
        assert held[1]() is None
    finally:
        gc.enable()


def test_the_balanced_interval_is_narrower_than_that_of_a_class():
    result = result_of(new_analyses(shift=5))
    assert result.balanced_interval == pytest.approx((0, wilson(0, 20)[1] / 2**0.5))


@pytest.mark.parametrize(
    ("n", "shift", "words"),
    [(40, 2, "separate very well"), (40, 0, "no clear sign"), (4, 5, "too few to be sure")],
)
def test_the_sentence_claims_no_more_than_the_data_show(n, shift, words):
    assert words in describe_separation(result_of(new_analyses(n, shift)))


def test_a_large_p_value_overrules_a_small_error():
    test = PermutationTest(permutations=30, as_good=10, finished=True)
    assert "no clear sign" in describe_separation(result_of(new_analyses(shift=2)), test)
