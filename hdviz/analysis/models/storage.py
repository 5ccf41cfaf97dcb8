"""Saving a fitted model as numbers and names, and checking such a file before it is trusted."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.learners.auto.average import Average, Term
from hdviz.analysis.learners.auto.choice import Ensemble
from hdviz.analysis.learners.auto.forms import FLOORED, FORM_NAMES, Form
from hdviz.analysis.learners.calibration import Calibration
from hdviz.analysis.learners.procedure import AUTO, LARGEST_SYSTEM, Procedure
from hdviz.analysis.learners.single import SingleRule
from hdviz.analysis.models.archive import Archive, File, damaged, write_archive
from hdviz.analysis.models.fitted import Fitted
from hdviz.analysis.models.likeness import Likeness
from hdviz.analysis.models.prediction import fitted_of
from hdviz.analysis.preprocessing.pipeline import Transform
from hdviz.data.layout import Layout
from hdviz.errors import InputError, quoted
from hdviz.version import __version__

SUFFIX = ".hdviz"
_PLAIN = str | int | float


def save_model(model: Any, target: File, missing: Iterable[str] = ()) -> None:
    """Keep a fitted classifier in a file of numbers and names, for `load_model`.

    The automatic rule and the rules that use only class means store no training sample. The
    others, such as the nearest neighbour, store the training rows after preprocessing.

    Parameters
    ----------
    model : DistanceClassifier or AutoClassifier
        Fitted.
    target : path or binary file
        By custom its name ends in ".hdviz".
    missing : list of str
        Marks of a missing value, such as "-999", to apply to new samples. A model that was
        fitted to the features of `read_dataset` has that file's marks and measure already.

    Returns
    -------
    None

    Examples
    --------
    >>> import io
    >>> data, file = hdviz.load_example("khan"), io.BytesIO()
    >>> hdviz.save_model(hdviz.DistanceClassifier().fit(data.features, data.labels), file)
    """
    fitted = fitted_of(model)
    marks = [missing] if isinstance(missing, _PLAIN) else missing
    header = {
        "hdviz": __version__,
        "rule": fitted.procedure.rule,
        "arguments": fitted.procedure.arguments,
        "labels": _plain(fitted.labels),
        "features": _plain(fitted.feature_names),
        "missing": list(dict.fromkeys([*fitted.reading.missing_marks, *map(str, marks)])),
        "reading": replace(fitted.reading, missing=()).arguments(),
    }
    arrays = {"threshold": fitted.threshold, "digests": fitted.digests}
    arrays |= _arrays("calibration", fitted.calibration) | _arrays("likeness", fitted.likeness)
    rule = fitted.model
    if isinstance(rule, Average):
        header["forms"] = [term.form.kind for term in rule.terms]
        header["candidates"] = rule.choice.names
        arrays |= _arrays("rule", rule) | _arrays("choice", rule.choice)
        for term in rule.terms:
            arrays |= _arrays(term.form.kind, term) | _arrays(term.form.kind, term.form)
    else:
        assert isinstance(rule, SingleRule)
        arrays |= _arrays("rule", rule) | _arrays("transform", rule.transform)
    write_archive(target, header, arrays)


def _plain(names: pd.Index) -> list[Any]:
    """Text and numbers stay as they are; anything else, such as a date, becomes text."""
    plain = (name.item() if isinstance(name, np.generic) else name for name in names.tolist())
    return [name if isinstance(name, _PLAIN) and name == name else str(name) for name in plain]


def _arrays(prefix: str, record: Any) -> dict[str, Any]:
    values = {f"{prefix}/{field.name}": getattr(record, field.name) for field in fields(record)}
    return {name: x for name, x in values.items() if isinstance(x, np.ndarray | float)}


def read_model(source: File) -> Fitted:
    """`load_model`, without scikit-learn."""
    archive = Archive(source)
    labels, features = _names(archive, "labels", 2), _names(archive, "features", 1)
    procedure, p, k = _procedure(archive), len(features), len(labels)
    threshold = float(archive.numbers("threshold"))
    if len(set(labels)) < k or (threshold and k != 2):
        raise damaged("its classes do not fit the rest")
    calibration = [float(archive.numbers(f"calibration/{f.name}")) for f in fields(Calibration)]
    if min(calibration) < 0 or not Calibration(*calibration).unit:
        raise damaged("its calibration is out of range")
    columns = archive.positions("likeness/columns", p)
    return Fitted.restored(
        Calibration(*calibration),
        archive.whole_numbers("digests"),
        procedure=procedure,
        labels=pd.Index(labels),
        feature_names=pd.Index(features),
        reading=_reading(archive),
        threshold=threshold,
        model=_average(archive, p, k)
        if procedure.rule == AUTO
        else _single(archive, procedure, p, k),
        likeness=Likeness(
            columns,
            archive.numbers("likeness/means", len(columns)),
            archive.numbers("likeness/units", len(columns)),
            float(archive.numbers("likeness/farthest")),
            float(archive.numbers("likeness/flattest")),
            archive.numbers("likeness/profiles", k, len(columns)),
            float(archive.numbers("likeness/floor")),
            archive.numbers("likeness/usual", k),
            float(archive.numbers("likeness/scatter")),
            float(archive.numbers("likeness/doubt")),
        ),
    )


def _names(archive: Archive, key: str, least: int) -> list[Any]:
    names = archive.header.get(key)
    plain = isinstance(names, list) and all(isinstance(name, _PLAIN) for name in names)
    if not plain or len(names) < least:
        raise damaged(f"“{key}” is not a list of names")
    return names


def _reading(archive: Archive) -> Layout:
    marks = _names(archive, "missing", 0)
    try:
        return Layout(**archive.header.get("reading", {}), missing=marks).for_new_samples()
    except (InputError, TypeError) as error:
        raise damaged("how its training file was read is not readable") from error


def _procedure(archive: Archive) -> Procedure:
    try:
        return Procedure.of(archive.header["rule"], **archive.header["arguments"])
    except InputError as error:
        raise InputError(
            f"This model has a setting that this hdviz cannot use: {error} A newer hdviz may have "
            "saved it.",
            code="model_setting",
        ) from error
    except (KeyError, TypeError) as error:
        raise damaged("its rule or its settings are not readable") from error


def _form_arrays(kind: str) -> list[str]:
    return [field.name for field in fields(Form)[2:] if field.name != "fill" or kind == FLOORED]


def _average(archive: Archive, p: int, k: int) -> Average:
    terms = []
    for kind in _names(archive, "forms", 1):
        if kind not in FORM_NAMES:
            raise damaged(f"there is no form {quoted(kind)}")
        q = len(columns := archive.positions(f"{kind}/columns", p))
        learned = {name: archive.numbers(f"{kind}/{name}", q) for name in _form_arrays(kind)}
        coefficients = archive.numbers(f"{kind}/coefficients", q, k)
        curvature = archive.numbers(f"{kind}/curvature", k)
        terms.append(Term(Form(kind, columns, **learned), coefficients, curvature))
    names = tuple(map(str, _names(archive, "candidates", 1)))
    errors, weights = (archive.numbers(f"choice/{x}", len(names)) for x in ("errors", "weights"))
    return Average(
        tuple(terms), archive.numbers("rule/offsets", k), Ensemble(names, errors, weights)
    )


def _single(archive: Archive, procedure: Procedure, p: int, k: int) -> SingleRule:
    rule = procedure.single
    kept = archive.positions("transform/kept", p) if "transform/kept" in archive else slice(None)
    q = p if isinstance(kept, slice) else len(kept)
    learned = (archive.numbers(f"transform/{field.name}", q) for field in fields(Transform)[1:])
    n = len(classes := archive.positions("rule/classes", k))
    sizes = np.bincount(classes, minlength=k)
    if sizes.min() < 2 or not rule.defined(q, sizes) or rule.system_size(q, n) > LARGEST_SYSTEM:
        raise damaged("its rule cannot have been trained on such samples")
    points = archive.numbers("rule/points", k if rule.from_means else n, q)
    norms = archive.numbers("rule/norms", n)
    subjects = archive.whole_numbers("rule/subjects", n) if "rule/subjects" in archive else None
    return SingleRule(procedure, Transform(kept, *learned), classes, points, norms, subjects)
