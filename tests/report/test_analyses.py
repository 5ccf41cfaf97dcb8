"""Jobs, and what is remembered of them."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from hdviz.analysis.evidence.assessment import Assessment
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import Procedure
from hdviz.data.dataset import Dataset
from hdviz.jobs import Job
from hdviz.report.analyses import Analyses
from hdviz.report.panels.results import misclassified_table


def new_analyses(n=40, shift=0.5):
    values = np.random.default_rng(1).normal(size=(n, 50)) + shift * (np.arange(n) % 2)[:, None]
    return Analyses(Dataset(pd.DataFrame(values), pd.Series(["a", "b"] * (n // 2))))


def test_threads_that_share_a_job_get_the_plain_result():
    analyses, procedure = new_analyses(), Procedure("ridge")
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: analyses.trials(procedure)[0].validation.result(), range(4))
        )
    assert all(result is results[0] for result in results)
    pd.testing.assert_frame_equal(
        results[0].samples, Assessment(analyses.samples, procedure).result().samples
    )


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
            analyses.trials(Procedure("auto"))[0].verdict,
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


def test_a_sample_that_is_seldom_wrong_is_not_mistaken_for_its_own_class():
    result = Assessment(
        new_analyses(shift=0.3).samples, Procedure("ridge", Preprocessing(select=9))
    ).result()
    table = misclassified_table(result)
    assert result.samples["wrong"].between(0.1, 0.45).any()
    assert (table["Class"] != table["Mistaken for"]).all()
