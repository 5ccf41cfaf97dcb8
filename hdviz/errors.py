"""Errors and notes: plain text for people, with a code and an argument for programs."""

from collections.abc import Mapping
from typing import Self, TypeVar

Expected = TypeVar("Expected")


class Argument(str):
    """The name of an argument inside a message. A page shows its control's name instead."""


class Note(str):
    """A plain-text remark that a program can act on without reading it.

    Parameters
    ----------
    *parts : str
        The pieces of the text, joined as they are.
    code : str
        What kind of remark it is. It stays the same when the wording changes.
    argument : str, optional
        The argument that it concerns. By default, the first that the text names.

    Examples
    --------
    >>> note = hdviz.Note("Two rows are copies.", code="copies", argument="groups")
    >>> print(note, note.code, note.argument)
    Two rows are copies. copies groups
    """

    code: str
    argument: str
    parts: tuple[str, ...]

    def __new__(cls, *parts: str, code: str = "", argument: str = "") -> Self:
        note = super().__new__(cls, "".join(parts))
        note.parts = tuple(
            piece for part in parts for piece in (part.parts if isinstance(part, Note) else [part])
        )
        mentioned = (str(part) for part in note.parts if isinstance(part, Argument))
        note.code, note.argument = code, argument or next(mentioned, "")
        return note

    def naming(self, controls: Mapping[str, str]) -> str:
        """The text, with each argument that has a control called by that control's name."""
        return "".join(
            f"“{controls[part]}”" if isinstance(part, Argument) and part in controls else part
            for part in self.parts
        )


class InputError(ValueError):
    """Input that cannot be used. The message is plain text and names the cause and the remedy.

    Parameters
    ----------
    *parts, code, argument
        As for `Note`.

    Attributes
    ----------
    code : str
        What kind of fault it is. It stays the same when the wording changes.
    argument : str
        The argument to change, or "" if no one argument is at fault.
    note : Note
        The message.

    Examples
    --------
    >>> try:
    ...     hdviz.CompoundSymmetry(rho=1.5)
    ... except hdviz.InputError as error:
    ...     print(error.code, error.argument)
    out_of_range rho
    """

    def __init__(self, *parts: str, code: str = "invalid", argument: str = "") -> None:
        self.note = Note(*parts, code=code, argument=argument)
        self.code, self.argument = self.note.code, self.note.argument
        super().__init__(str(self.note))


def quoted(value: object) -> str:
    """A value of any size, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 40 else text[:39] + "…"


def require(value: object, kind: type[Expected], argument: str, remedy: str) -> Expected:
    """`value`, if it is of the right type."""
    if isinstance(value, kind):
        return value
    raise InputError(
        f"{argument} is {quoted(value)}. {remedy}", code="wrong_type", argument=argument
    )
