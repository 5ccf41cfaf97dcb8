"""How a grid is to be read, and the questions that a file leaves open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from hdviz.errors import Argument, InputError, quoted
from hdviz.phrases import listed

SEPARATORS = ("\t", ";", ",", "|", " ")
FIXED_CHOICES = {
    "separator": SEPARATORS,
    "decimal": (".", ","),
    "shape": ("wide", "long"),
    "samples_in": ("rows", "columns"),
    "zeros": ("values", "missing"),
    "gaps": ("missing", "zeros"),
    "standards": ("controls", "classes"),
    "cls_order": ("codes", "appearance"),
    "class_case": ("same", "different"),
}
_COUNTS = ("skip_rows", "header", "first_feature", "last_feature")
_BY_NAME = (
    *("sample_id", "feature_id", "label", "subject", "batch", "measure"),
    *("leave_out", "keep", "drop_samples", "drop_classes"),
)
_BY_PLACE = ("header", "first_feature", "last_feature", "gaps", *_BY_NAME)
OF_LABELS = ("label", "label_id", "subject", "batch", "class_case", "standards", "drop_classes")
# A change of one part undoes the corrections that name what it renames.
UNDOES = {
    "sheet": ("skip_rows", "shape", "samples_in", "label_sheet", *_BY_PLACE),
    "separator": _BY_PLACE,
    "skip_rows": _BY_PLACE,
    "shape": ("samples_in", *_BY_PLACE),
    "samples_in": _BY_PLACE,
    "header": _BY_NAME,
    "measure": ("zeros", "gaps"),
    "sample_id": ("drop_samples",),
    "label": ("class_case", "standards", "drop_classes"),
    "class_case": ("drop_classes",),
    "label_sheet": OF_LABELS,
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Every part of a reading, as `read_dataset` describes them. None is proposed from the file.

    A field is a column when samples are in rows, and a row when they are in columns. The empty
    name "" says that there is no such field. Rows and columns are counted from 1.
    """

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    shape: str | None = None
    samples_in: str | None = None
    header: int | None = None
    first_feature: int | None = None
    last_feature: int | None = None
    sample_id: str | None = None
    feature_id: str | None = None
    measure: str | None = None
    label: str | None = None
    subject: str | None = None
    batch: str | None = None
    label_sheet: str | None = None
    label_id: str | None = None
    cls_order: str | None = None
    class_case: str | None = None
    standards: str | None = None
    zeros: str | None = None
    gaps: str | None = None
    missing: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop_samples: Sequence[str] = ()
    drop_classes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for part in fields(self):
            if (value := getattr(self, part.name)) is not None or part.default == ():
                object.__setattr__(self, part.name, _checked(part.name, value, part.default == ()))

    @property
    def missing_marks(self) -> tuple[str, ...]:
        """Whatever counts as missing among the values, beyond the usual marks such as NA."""
        return (*self.missing, *(["0"] if self.zeros == "missing" else []))

    def for_new_samples(self) -> "Layout":
        """The parts of a training file's layout that hold for files of new samples too."""
        layer = self.sheet if (self.sheet or "").startswith(("layers/", "raw/")) else None
        same = {
            part: getattr(self, part) for part in ("missing", "zeros", "gaps", "measure", "keep")
        }
        return Layout(sheet=layer, **same)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments with which `read_dataset` repeats this reading."""
        return {name: value for name, value in vars(self).items() if value not in (None, ())}


def _checked(part: str, value: Any, is_list: bool) -> Any:
    if is_list:
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(str, value if several else [] if value is None else [value]))
    if part in FIXED_CHOICES:
        require_choice(part, value, FIXED_CHOICES[part])
    if isinstance(value, Integral) and int(value) >= 0:
        return int(value) if part in _COUNTS else str(value)
    if part in _COUNTS or not isinstance(value, str):
        wanted = "a whole number from 0" if part in _COUNTS else "a name"
        raise InputError(Argument(part), f" is {quoted(value)}. Give {wanted}.", code="wrong_type")
    return value


PLAIN = Layout()


@dataclass(frozen=True)
class Question:
    """An ambiguity. Setting the `argument` of the layout to one of the `choices` settles it."""

    argument: str
    text: str
    choices: tuple[Any, ...]

    def parts(self) -> tuple[str, ...]:
        choices = listed(map(repr, self.choices), 20, "or")
        return f"{self.text} Set ", Argument(self.argument), f" to {choices}."


def require_choice(argument: str, value: Any, choices: Sequence[Any]) -> None:
    if not isinstance(value, str) or value not in choices:
        remedy = f"Choose {listed(map(repr, choices), 20, 'or')}." if choices else "Leave it unset."
        text = f" cannot be {quoted(value)} here. {remedy}"
        raise InputError(Argument(argument), text, code="not_a_choice")
