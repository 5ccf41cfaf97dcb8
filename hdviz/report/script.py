"""The Python that repeats an analysis outside the page."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from hdviz.analysis.procedure import Procedure
from hdviz.data.dataset import Dataset

_IMPORTS = """\
import hdviz
from hdviz.analysis.estimates import Study
from hdviz.analysis.estimates import estimate
from hdviz.analysis.prediction import predict
from hdviz.analysis.preprocessing import Preprocessing
from hdviz.analysis.procedure import Fitted
from hdviz.analysis.procedure import Procedure
from hdviz.analysis.samples import Samples
from hdviz.analysis.validation import CrossValidation
from hdviz.data.dataset import match_features
from hdviz.data.examples import EXAMPLES"""


def read_call(name: str, labels: str | None, arguments: Mapping[str, Any]) -> str:
    given = ({"labels": labels} if labels else {}) | dict(arguments)
    lines = [repr(name), *(f"{key}={value!r}" for key, value in given.items())]
    return "hdviz.read_dataset(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def opening_lines(reading: str, data: Dataset, procedure: Procedure) -> str:
    rows = "[known]" if data.labels.isna().any() else ""
    lines = [
        "import hdviz",
        "",
        f"data = {reading}",
        "known = data.labels.notna()" if rows else None,
        f"X, y = data.features{rows}, data.labels{rows}",
        f"groups = {'None' if data.subjects is None else f'data.subjects{rows}'}",
        f"batches = {'None' if data.batches is None else f'data.batches{rows}'}",
        f"classifier = {procedure.source}",
    ]
    return "\n".join(line for line in lines if line is not None)


def python_script(data: str, procedure: Procedure, new: str = "", permute: bool = True) -> str:
    """`data` is an expression for the data set, and `new` one for the features of new samples."""
    steps = ", ".join(f"{k}={v!r}" for k, v in asdict(procedure.preprocessing).items() if v)
    lines = [
        f"data = {data}",
        "samples = Samples.labelled(data)",
        f"steps = Preprocessing({steps})",
        "",
        f"for rule in {list(dict.fromkeys([procedure.rule, 'corrected']))}:",
        "    job = CrossValidation(samples, Procedure(rule, steps))",
        "    result = job.result()",
        '    print(f"{rule}: balanced error {result.balanced_error:.1%}")',
        '    print(result.classes, result.confusion, sep="\\n")',
        *(['    print(f"p = {job.permutation_test().p_value:.3g}")'] if permute else []),
        "",
        "estimates = estimate(Study.of(samples, steps))",
        'print(estimates.classes, estimates.pairs, sep="\\n")',
    ]
    if new:
        lines += [
            "",
            f"new = {new}",
            f"fitted = Fitted(samples, Procedure({procedure.rule!r}, steps))",
            "print(predict(fitted, new).table.to_string())",
        ]
    body = "\n".join(lines)
    used = [line for line in _IMPORTS.splitlines() if line.split()[-1] in body]
    return "\n".join([*used, "", body])
