"""How a grid is to be read, and the questions that a file leaves open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from hdviz.errors import InputError
from hdviz.phrases import listed

SEPARATORS = ("\t", ";", ",", "|", " ")
FIXED_CHOICES = {
    "separator": SEPARATORS,
    "decimal": (".", ","),
    "samples_in": ("rows", "columns"),
    "cls_order": ("codes", "appearance"),
}


@dataclass(frozen=True)
class Layout:
    """Every part of a reading. A part left at None is proposed from the file.

    A field is a column when samples are in rows, and a row when they are in columns. The empty
    name "" says that there is no such field. Rows and columns are counted from 1.

    Attributes:
        sheet: The Excel sheet or MATLAB variable.
        separator: What separates the cells of a text file; " " is any run of blanks.
        decimal: The decimal mark.
        samples_in: "rows" or "columns".
        skip_rows: How many rows stand above the table.
        header: The row, or column, that holds the feature names; 0 if none does.
        sample_id: The field that names the samples.
        label: The field that holds the classes, in the label file if there is one.
        subject: The field that is shared by repeated measurements of one subject.
        label_sheet: The sheet of the label file.
        label_id: The field of the label file that holds the sample ids; "" joins by order.
        cls_order: Whether the names in a CLS file follow its "codes" or their "appearance".
        missing: Further marks of a missing value.
        leave_out: Further fields that are not features.
        keep: Features, samples, or classes such as "NA", that would otherwise be left out.
        drop_samples: Ids of samples to go on without.
        drop_classes: Classes to go on without.
    """

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    samples_in: str | None = None
    skip_rows: int | None = None
    header: int | None = None
    sample_id: str | None = None
    label: str | None = None
    subject: str | None = None
    batch: str | None = None
    label_sheet: str | None = None
    label_id: str | None = None
    cls_order: str | None = None
    missing: Sequence[str] = ()
    leave_out: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop_samples: Sequence[str] = ()
    drop_classes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for part in fields(self):
            value = getattr(self, part.name)
            if part.default == ():
                several = isinstance(value, Iterable) and not isinstance(value, str)
                names = value if several else [] if value is None else [value]
                object.__setattr__(self, part.name, tuple(map(str, names)))
            elif value is not None and part.name in FIXED_CHOICES:
                require_choice(part.name, value, FIXED_CHOICES[part.name])
        for count in (self.skip_rows, self.header):
            if count is not None and not (isinstance(count, int) and count >= 0):
                raise InputError(f"skip_rows and header are whole numbers from 0, not {count!r}.")

    def for_new_samples(self) -> "Layout":
        """The parts of a training file's layout that hold for files of new samples too."""
        return Layout(missing=self.missing)

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments with which `read_dataset` repeats this reading."""
        return {name: value for name, value in vars(self).items() if value not in (None, ())}


@dataclass(frozen=True)
class Question:
    """An ambiguity. Setting the `argument` of the layout to one of the `choices` settles it."""

    argument: str
    text: str
    choices: tuple[Any, ...]

    def __str__(self) -> str:
        return f"{self.text} Set {self.argument} to {listed(map(repr, self.choices), 20, 'or')}."


@dataclass(frozen=True)
class LeftOut:
    """A row or column of the file that is not in the data set."""

    name: str
    reason: str


def require_choice(argument: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        remedy = f"Choose {listed(map(repr, choices), 20, 'or')}." if choices else "Leave it unset."
        raise InputError(f"{argument} cannot be {value!r} here. {remedy}")
