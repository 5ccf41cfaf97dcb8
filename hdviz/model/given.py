"""Means and covariances that are given as numbers, at one p."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.errors import InputError, quoted
from hdviz.model.covariances import Covariance
from hdviz.model.means import Mean
from hdviz.model.notation import factor
from hdviz.model.operators.base import LARGEST_MATRIX, LONGEST_VECTOR, Eigensystem, Matrix, Operator
from hdviz.model.operators.entries import Entries
from hdviz.model.parts import LARGEST, SMALLEST, Kind, Number, declare, read_list, read_object
from hdviz.model.runs import Runs
from hdviz.model.sizes import SampleSize, read_size

LONGEST_LISTED = 1000  # a file holds a larger array as bytes
ROUNDING = 1e-6  # in a correlation, as from single precision or six printed digits


@dataclass(frozen=True, kw_only=True)
class Given(Kind):
    in_menu = False

    values: Entries

    @classmethod
    def read_values(cls, values: object, where: str) -> Entries:
        raise NotImplementedError

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.values, Entries):
            object.__setattr__(self, "values", self.read_values(self.values, "values"))

    @property
    def p(self) -> int:
        return len(self.values.array)

    @classmethod
    def from_dict(cls, spec: object, where: str) -> Self:
        fields = dict(read_object(spec, where, ["values"], ["values", *cls.declarations()]))
        values = cls.read_values(fields.pop("values"), f"{where}.values")
        return cls(values=values, **cls.read_fields(fields, where))

    def to_dict(self) -> dict[str, Any]:
        array = self.values.array
        if array.size <= LONGEST_LISTED:
            return super().to_dict() | {"values": array.tolist()}
        text = base64.b64encode(array.astype("<f8").data).decode()
        return super().to_dict() | {"values": {"shape": list(array.shape), "float64": text}}


@dataclass(frozen=True, kw_only=True)
class GivenMean(Given, Mean):
    kind = "given"
    title = "Given as numbers"

    size: float = declare(
        1.0,
        Number("Mean size", -LARGEST, LARGEST, (-2, 2), 0.05, "Multiplies the given mean."),
        optional=True,
    )

    @classmethod
    def read_values(cls, values: object, where: str) -> Entries:
        return Entries(_read_array(values, where, (1,), "a vector of p numbers"))

    @property
    def vector(self) -> Floats:
        return self.size * self.values.array

    def latex(self) -> str:
        return rf"{factor(self.size)}\text{{given vector}}"


@dataclass(frozen=True, kw_only=True)
class GivenCovariance(Given, Covariance):
    kind = "given"
    title = "Given as numbers"

    @classmethod
    def read_values(cls, values: object, where: str) -> Entries:
        array = _read_array(values, where, (1, 2), "a p × p matrix, or a vector of p variances")
        if array.ndim == 2 and array.shape[0] != array.shape[1]:
            shape = "{:,} × {:,}".format(*array.shape)
            raise _fault(where, "wrong_shape", f"is {shape}. Use a square matrix.")
        variances = array if array.ndim == 1 else array.diagonal()
        if (lowest := variances.min()) < 0:
            raise _indefinite(where, f"variance {variances.argmin() + 1:,} is {lowest:.3g}")
        if variances.max() < SMALLEST:
            raise _fault(where, "out_of_range", f"has no variance. Use one above {SMALLEST:g}.")
        if np.count_nonzero(array) == np.count_nonzero(variances):
            return Entries(variances)
        return Entries(_checked_matrix(array, where))

    def at(self, runs: Runs) -> Operator:
        if self.values.array.ndim == 1:
            return Eigensystem(self.scale * self.values.array)
        return Matrix(self.values, self.scale, private=True)

    def latex(self) -> str:
        form = "diagonal" if self.values.array.ndim == 1 else "matrix"
        return rf"{factor(self.scale)}\text{{given {form}}}"


def read_moments(
    means: Any, covariances: Any, sizes: Any, most: int
) -> tuple[list[GivenMean], list[GivenCovariance], list[SampleSize]]:
    """The arguments of `Scenario.from_moments`, for up to `most` populations."""
    means = read_list(_rows(means), "means", 2, most)
    square = getattr(covariances, "shape", None) == (len(means), len(means))
    if square and np.array_equal(covariances, np.transpose(covariances)):
        problem = (
            "could be one matrix for all, or a diagonal for each population in its rows. Use a "
            f"list with one entry for each mean, such as [matrix] * {len(means)}."
        )
        raise _fault("covariances", "ambiguous", problem)
    covariances, sizes = _rows(covariances), _rows(sizes)
    lists = {
        "covariances": covariances,
        "sizes": sizes if isinstance(sizes, list | tuple) else [sizes] * len(means),
    }
    for name, entries in lists.items():
        if not isinstance(entries, list | tuple) or len(entries) != len(means):
            problem = f"does not have {len(means)} entries. Use a list with one for each mean."
            raise _fault(name, "wrong_length", problem)

    def read(kind: Any, name: str, entries: Any) -> dict[str, Any]:
        places = {f"{name}[{i}]": entry for i, entry in enumerate(entries)}
        return {at: kind(values=kind.read_values(entry, at)) for at, entry in places.items()}

    centres = read(GivenMean, "means", means)
    spreads = read(GivenCovariance, "covariances", covariances)
    common_p(centres | spreads)
    counts = [read_size(n, f"sizes[{i}]") for i, n in enumerate(lists["sizes"])]
    return list(centres.values()), list(spreads.values()), counts


def _rows(values: Any) -> Any:
    """An array or a data frame as a list along its first axis."""
    if not hasattr(values, "__array__"):
        return values
    array = np.asarray(values)
    return list(array) if array.ndim > 1 else array.tolist()


def common_p(parts: Mapping[str, Kind]) -> int | None:
    """The one p of a scenario's means and covariances, by name, or None if they are formulas."""
    given = {name: part for name, part in parts.items() if isinstance(part, Given)}
    if not given:
        return None
    first, p = next((name, part.p) for name, part in given.items())
    for name in parts:
        if name not in given:
            advice = "Use numbers for every mean and covariance, or for none."
            raise _fault(name, "mixed_kinds", f"is a formula in p, but {first} is not. {advice}")
        if given[name].p != p:
            problem = f"has p = {given[name].p:,}, but {first} has p = {p:,}. Use one p for all."
            raise _fault(name, "wrong_shape", problem)
    matrices = sum(part.values.array.ndim == 2 for part in given.values())
    if matrices * p**2 > 2 * LARGEST_MATRIX**2:
        most = math.isqrt(2 * LARGEST_MATRIX**2 // matrices)
        problem = f"holds {matrices} matrices at p = {p:,}. Use p up to {most:,}, or eigenvalues."
        raise _fault("covariances", "too_large", problem)
    return p


def _fault(where: str, code: str, problem: str) -> InputError:
    return InputError(f"{where} {problem}", code=code, argument=where)


def _indefinite(where: str, evidence: str) -> InputError:
    problem = f"is not positive semi-definite: {evidence}. Use a covariance matrix."
    return _fault(where, "not_positive_semidefinite", problem)


def _read_array(values: Any, where: str, ranks: tuple[int, ...], wanted: str) -> Floats:
    try:
        if isinstance(values, Mapping):
            data = base64.b64decode(values["float64"])
            values = np.frombuffer(data, "<f8").reshape(values["shape"])
        array = np.asarray(values)
    except (KeyError, TypeError, ValueError) as error:
        raise _fault(where, "wrong_type", f"is not a regular array. Use {wanted}.") from error
    if array.dtype.kind not in "biuf" or not array.size or not array.ndim:
        raise _fault(where, "wrong_type", f"is {quoted(values)}. Use {wanted}.")
    if array.ndim not in ranks:
        raise _fault(where, "wrong_shape", f"has the shape {array.shape}. Use {wanted}.")
    if len(array) > (LONGEST_VECTOR if array.ndim == 1 else LARGEST_MATRIX):
        limits = f"a matrix up to p = {LARGEST_MATRIX:,}, or vectors up to {LONGEST_VECTOR:,}"
        raise _fault(where, "too_large", f"has p = {len(array):,}. Use {limits}.")
    array = array.astype(float, copy=False)
    if (wild := ~(np.abs(array) <= LARGEST)).any():
        problem = f"holds {array[wild][0]:g}. Use finite numbers of size up to {LARGEST:g}."
        raise _fault(where, "out_of_range", problem)
    return array


def _checked_matrix(matrix: Floats, where: str) -> Floats:
    """Judged as correlations, so that a large variance cannot hide a fault among small ones."""
    deviations = np.sqrt(np.maximum(matrix.diagonal(), 1e-30 * matrix.diagonal().max()))
    units = np.outer(deviations, deviations)
    gaps = np.abs(matrix - matrix.T) / units
    if gaps.max() > ROUNDING:
        i, j = divmod(int(gaps.argmax()), len(matrix))
        raise _fault(
            where,
            "not_symmetric",
            f"is not symmetric: row {i + 1}, column {j + 1} is {matrix[i, j]:g}, but row {j + 1}, "
            f"column {i + 1} is {matrix[j, i]:g}. Use a covariance matrix.",
        )
    matrix = (matrix + matrix.T) / 2
    try:
        np.linalg.cholesky(matrix / units + 1e-14 * len(matrix) * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrix / units)
        if values[0] < -10 * ROUNDING * len(matrix) ** 0.5:
            lowest = np.linalg.eigvalsh(matrix)[0]
            raise _indefinite(where, f"it has the eigenvalue {lowest:.3g}") from None
        root = vectors * np.sqrt(np.maximum(values, 0))  # a singular matrix, spoilt by rounding
        return root @ root.T * units
    return matrix
