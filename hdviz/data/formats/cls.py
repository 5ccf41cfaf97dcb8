"""The class files of GenePattern and GSEA."""

import re

from hdviz.errors import Argument, InputError, Note
from hdviz.phrases import named

_CLS = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t]+1\s*\n(?:#([^\n]*)\n)?")


def read_cls(text: bytes, name: str, order: str | None) -> tuple[list[str], list[Note]] | None:
    """Each sample's class, and notes on how the names were assigned; None if this is no CLS."""
    if text[:100].lstrip().lower().startswith(b"#numeric"):
        raise InputError(f"{name} holds a continuous phenotype. Give classes instead.", code="cls")
    found = _CLS.match(text)
    if not found or (found[3] is None and not name.lower().endswith(".cls")):
        return None
    samples, classes = int(found[1]), int(found[2])
    codes, names = _words(text[found.end() :], samples), _words(found[3] or b"", classes)
    appearance = list(dict.fromkeys(codes))
    if len(codes) != samples or len(appearance) > classes:
        raise InputError(
            f"{name} announces {samples} samples in {classes} classes but lists {len(codes)} in "
            f"{len(appearance)}. Correct it, or save it again.",
            code="cls",
        )
    if names and len(names) != classes:
        raise InputError(
            f"{name} announces {classes} classes but names {len(names)}: {named(names)}. Put tabs "
            "between the names, or take the blanks out of them.",
            code="cls",
        )
    keys, notes = appearance, []
    if not names or (set(codes) <= set(names) and order != "appearance"):
        names = appearance
    elif all(code.isdecimal() for code in codes) and order != "appearance":
        counted = [str(code) for code in range(len(names))]
        keys = counted if set(codes) <= set(counted) else sorted(appearance, key=int)
        if keys[: len(appearance)] != appearance:
            note = Note(
                f"Code {keys[0]} is {names[0]}, the first name, as GenePattern defines CLS. GSEA "
                "gives that name to the first sample instead: for that, set ",
                Argument("cls_order"),
                " to “appearance”.",
                code="cls_order",
            )
            notes.append(note)
    name_of = dict(zip(keys, names, strict=False))
    return [name_of[code] for code in codes], notes


def _words(line: bytes, count: int) -> list[str]:
    """Split at tabs where that gives the announced count, since names may then hold blanks."""
    cells = [cell.strip() for cell in re.split("[\t\n]", line.decode()) if cell.strip()]
    return cells if len(cells) == count else line.decode().split()
