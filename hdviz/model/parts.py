"""Self-describing parts of a scenario.

A part declares its fields once. Its validation, its JSON and its controls follow from that.
"""

import dataclasses
import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, Self

from hdviz.errors import InputError, quoted, require

SMALLEST, LARGEST = 1e-12, 1e12
LARGEST_SAVED = 100_000_000  # bytes
MOST_JSON_VALUES = 2_200_000  # each takes many times its bytes to read


@dataclass(frozen=True)
class Number:
    """A numeric field: `low` and `high` bound what is valid, `usual` what a picture shows."""

    label: str
    low: float
    high: float
    usual: tuple[float, float]
    step: float = 0.01
    help: str = ""
    reason: str = ""
    above_low: bool = False
    whole: bool = False
    percent: bool = False
    slides_from: float | None = None  # where a slider starts, if that is below the usual range

    @property
    def slider(self) -> tuple[float, float]:
        return self.usual[0] if self.slides_from is None else self.slides_from, self.usual[1]

    def read(self, value: object, where: str, argument: str = "") -> float:
        # The first test is only a short cut: a phase diagram builds thousands of parts.
        if type(value) in (float, int) or (isinstance(value, Real) and not isinstance(value, bool)):
            number: Any = value
            clears_low = number > self.low if self.above_low else number >= self.low
            if clears_low and number <= self.high and not (self.whole and number % 1):
                return int(number) if self.whole else float(number)
        noun = "a whole number" if self.whole else "a number"
        span = f"above {self.low:g} and at most" if self.above_low else f"from {self.low:g} to"
        because = f" {self.reason}" if self.reason else ""
        raise InputError(
            f"{where} is {quoted(value)}. Use {noun} {span} {self.high:g}.{because}",
            code="out_of_range",
            argument=argument or where,
        )


@dataclass(frozen=True)
class Choice:
    """A field with a few stored values, each with the text that a control shows for it."""

    label: str
    options: Mapping[str, str]
    help: str = ""

    def read(self, value: object, where: str) -> str:
        if isinstance(value, str) and value in self.options:
            return value
        raise InputError(
            f"{where} is {quoted(value)}. Use one of: {', '.join(self.options)}.",
            code="unknown_choice",
            argument=where,
        )


@dataclass(frozen=True)
class Several:
    """A short list of parts of one class."""

    label: str
    part: type["Part"]
    most: int

    def read(self, value: object, where: str) -> tuple["Part", ...]:
        items = read_list(value, where, 0, self.most)
        return tuple(
            item if isinstance(item, self.part) else self.part.from_dict(item, f"{where}[{i}]")
            for i, item in enumerate(items)
        )


Declaration = Number | Choice | Several


def declare(default: Any, declaration: Declaration, *, optional: bool = False) -> Any:
    """A part's field. An optional one may be left out of a file."""
    metadata = {"is": declaration, "optional": optional}
    return dataclasses.field(default=default, metadata=metadata, kw_only=True)


def read_json(text: str | bytes) -> object:
    require(text, str | bytes, "text", "Give the contents of a scenario file.")  # type: ignore[arg-type]
    values = text.count(",") if isinstance(text, str) else text.count(b",")
    if len(text) > LARGEST_SAVED or values > MOST_JSON_VALUES:
        raise InputError(
            f"A JSON file holds at most {LARGEST_SAVED:,} bytes and {MOST_JSON_VALUES:,} values. "
            "Use a file that hdviz saved, or give large matrices in a .npz file.",
            code="too_large",
        )
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The scenario is not valid JSON ({error}). Mend it there, or save it again.",
            code="unreadable",
        ) from error


def read_list(value: object, where: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(
            f"{where} is {quoted(value)}. Use a list.", code="wrong_type", argument=where
        )
    if not fewest <= len(value) <= most:
        raise InputError(
            f"{where} has {len(value)} entries. Use {fewest} to {most}.",
            code="wrong_length",
            argument=where,
        )
    return list(value)


def read_object(
    value: object, where: str, required: Iterable[str], allowed: Iterable[str] | None = None
) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(
            f"{where} is {quoted(value)}. Use an object with named fields.",
            code="wrong_type",
            argument=where,
        )
    if allowed is not None:
        names = list(allowed)
        for name in value:
            if name not in names:
                raise InputError(
                    f"{where} has an unknown field {quoted(name)}. Its fields: {', '.join(names)}.",
                    code="unknown_field",
                    argument=where,
                )
    for name in required:
        if name not in value:
            raise InputError(
                f"{where} lacks the field {name!r}. Add it.", code="absent_field", argument=where
            )
    return value


@dataclass(frozen=True)
class Part:
    """A frozen group of declared fields."""

    # Fields that a file holds only when they differ from their defaults.
    quiet: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.read(getattr(self, name), name))

    @classmethod
    @functools.cache
    def declarations(cls) -> dict[str, Declaration]:
        return {f.name: f.metadata["is"] for f in dataclasses.fields(cls) if f.metadata}

    @classmethod
    def from_dict(cls, spec: object, where: str) -> Self:
        fields = cls.read_fields(spec, where)
        try:
            return cls(**fields)
        except InputError as error:  # fields that do not go together
            place = f"{where}.{error.argument}"
            raise InputError(f"{where}.", error.note, code=error.code, argument=place) from error

    @classmethod
    def read_fields(cls, spec: object, where: str) -> dict[str, Any]:
        declared = cls.declarations()
        required = [f.name for f in dataclasses.fields(cls) if f.metadata.get("optional") is False]
        given = read_object(spec, where, required, declared)
        return {name: declared[name].read(given[name], f"{where}.{name}") for name in given}

    def to_dict(self) -> dict[str, Any]:
        spec = {}
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(value, tuple):
                spec[field.name] = [item.to_dict() for item in value]
            elif field.name not in self.quiet or value != field.default:
                spec[field.name] = value
        return spec


@dataclass(frozen=True)
class Kind(Part):
    """One of a family of parts, told apart in a file by its `kind`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    in_menu: ClassVar[bool] = True  # whether a page can make one from its defaults

    @classmethod
    def kinds(cls) -> dict[str, type[Self]]:
        found = {cls.kind: cls} if "kind" in vars(cls) else {}
        for subclass in cls.__subclasses__():
            found |= subclass.kinds()
        return found

    @classmethod
    def read_any(cls, spec: object, where: str) -> Self:
        fields = dict(read_object(spec, where, ["kind"]))
        kinds = cls.kinds()
        choice = Choice("kind", {name: kind.title for name, kind in kinds.items()})
        return kinds[choice.read(fields.pop("kind"), f"{where}.kind")].from_dict(fields, where)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind} | super().to_dict()

    def latex(self) -> str:
        """The part's formula with its current values."""
        raise NotImplementedError
