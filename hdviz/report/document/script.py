"""The Python that repeats an analysis outside the page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hdviz.analysis.upload.analysis import Analysis
from hdviz.analysis.upload.new_samples import NewSamples
from hdviz.analysis.validation.external import class_positions


def read_call(name: str, labels: str | None, arguments: Mapping[str, Any]) -> str:
    given = ({"labels": labels} if labels else {}) | dict(arguments)
    lines = [repr(name), *(f"{key}={value!r}" for key, value in given.items())]
    return "hdviz.read_dataset(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def python_script(analysis: Analysis, new: NewSamples | None = None) -> str:
    parts = _validating(analysis), _inspecting(analysis), _predicting(analysis, new)
    return "\n\n".join([analysis.python, *map("\n".join, parts)])


def _covariates(analysis: Analysis) -> str:
    return "".join(f", {argument}" for argument in analysis.covariate_arguments)


def _validating(analysis: Analysis) -> list[str]:
    given = f"X, y, groups, batches, seed={analysis.seed}{_covariates(analysis)}"
    lines = [
        "print(hdviz.check_data(X, y, groups))",
        f"result = hdviz.cross_validate(classifier, {given})",
        "print(result)",
    ]
    positive = str(analysis.samples.labels[analysis.positive])
    if len(analysis.samples.labels) == 2:
        lines.append(f"print(result.at_threshold({analysis.in_force!r}, {positive!r}))")
    if analysis.prevalence:
        arguments = f"{analysis.prevalence!r}, {positive!r}, {analysis.in_force!r}"
        lines.append(f"print(result.predictive_values({arguments}))")
    for paper in analysis.evaluations[1:]:
        lines += [
            f"paper = hdviz.cross_validate({paper.procedure.source}, {given})",
            "print(paper)",
        ]
    return lines


def _inspecting(analysis: Analysis) -> list[str]:
    given = f"classifier, X, y, groups=groups, seed={analysis.seed}"
    return [
        f"features = hdviz.rank_features({given}, batches=batches{_covariates(analysis)})",
        f"panels = hdviz.panel_errors({given})",
        "estimates = hdviz.estimate_theory(X, y, groups, classifier)",
        'print(features.head(20), panels, estimates, sep="\\n")',
    ]


def _predicting(analysis: Analysis, new: NewSamples | None) -> list[str]:
    moved = f".set_params(threshold={analysis.threshold!r})" if analysis.threshold else ""
    lines = [f"model = classifier{moved}.fit(X, y, groups)"]
    if analysis.samples.mixtures:
        measured = 'measured = result.samples["sample"]'
        lines = [measured, lines[0].replace("(X, y,", "(X.loc[measured], y,")]
    lines.append('# To keep it: hdviz.save_model(model, "model.hdviz")')
    if new is None:
        return lines
    absent = ", allow_absent=True" if len(new.absent) else ""
    if new.python:
        lines += [f"new = {new.python}", f"new = hdviz.match_features(new, data{absent})"]
    elif analysis.reading:
        lines.append("new = data.features[~known]")
    lines += ["predictions = hdviz.predict(model, new)", "print(predictions)"]
    if (class_positions(analysis.samples.labels, pd.Index(new.data.labels.dropna())) >= 0).any():
        lines += [
            'if (new.labels.notna().to_numpy() & ~predictions.table["trained_on"]).any():',
            "    external = hdviz.validate_external(model, new.features, new.labels, new.subjects)",
            "    print(external)",
        ]
    return lines
