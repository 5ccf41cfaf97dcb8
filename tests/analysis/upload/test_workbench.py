"""Jobs, and what is remembered of them."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.preprocessing.pipeline import Preprocessing
from hdviz.analysis.upload.workbench import Workbench
from hdviz.data.dataset import Dataset
from hdviz.jobs import Job
from hdviz.report.exhibits.results import misclassified_table
from tests.analysis.validating import validate


def new_workbench(n=40, shift=0.5):
    values = np.random.default_rng(1).normal(size=(n, 50)) + shift * (np.arange(n) % 2)[:, None]
    return Workbench(Dataset(pd.DataFrame(values), pd.Series(["a", "b"] * (n // 2))))


def test_threads_that_share_a_job_get_the_plain_result():
    workbench, procedure = new_workbench(), Procedure("ridge")
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda _: workbench.evaluation(procedure).validation.result(), range(4))
        )
    assert all(result is results[0] for result in results)
    pd.testing.assert_frame_equal(
        results[0].samples, validate(workbench.samples, procedure, quick=False).samples
    )


def test_a_job_starts_again_after_an_unexpected_failure():
    answers = iter([0, 4])
    job = Job.of("Dividing.", lambda: 8 / next(answers))
    with pytest.raises(ZeroDivisionError):
        job.result()
    assert job.result() == 2


def test_old_results_are_freed_without_the_garbage_collector():
    workbench = new_workbench()
    gc.disable()
    try:
        jobs = [
            workbench.evaluation(Procedure("auto")).verdict,
            workbench.projection(Preprocessing()),
        ]
        list(map(Job.advance, jobs))
        held = [weakref.ref(job) for job in jobs]
        del jobs
        for count in range(1, 60):
            workbench.evaluation(Procedure(preprocessing=Preprocessing(select=count)))
        assert held[0]() is None
        del workbench
        assert held[1]() is None
    finally:
        gc.enable()


def test_a_sample_that_is_seldom_wrong_is_not_mistaken_for_its_own_class():
    result = validate(
        new_workbench(shift=0.3).samples, Procedure("ridge", Preprocessing(select=9)), quick=False
    )
    table = misclassified_table(result)
    assert result.samples["wrong"].between(0.1, 0.45).any()
    assert (table["Class"] != table["Mistaken for"]).all()
