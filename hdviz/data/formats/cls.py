"""The class files of GenePattern and GSEA."""

import re

from hdviz.data.formats.source import Source
from hdviz.errors import InputError

_CLS = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t]+1\s*\n(?:#([^\n]*)\n)?")


def read_cls(source: Source, order: str | None) -> tuple[list[str], list[str]] | None:
    """Each sample's class, and notes on how the names were assigned; None if this is no CLS."""
    if source.content[:100].lstrip().lower().startswith(b"#numeric"):
        raise InputError(f"{source.name} holds a continuous phenotype. Give classes instead.")
    found = _CLS.match(source.content)
    if not found or (found[3] is None and not source.name.lower().endswith(".cls")):
        return None
    codes = source.content[found.end() :].decode().split()
    names = (found[3] or b"").decode().split()
    appearance = list(dict.fromkeys(codes))
    if len(codes) != int(found[1]) or len(appearance) > (len(names) or int(found[2])):
        raise InputError(
            f"{source.name} announces {int(found[1])} samples in {int(found[2])} classes but lists "
            f"{len(codes)} in {len(appearance)}. Correct it, or save it again."
        )
    keys, notes = appearance, []
    if not names or (set(codes) <= set(names) and order != "appearance"):
        names = appearance
    elif all(code.isdecimal() for code in codes) and order != "appearance":
        counted = [str(code) for code in range(len(names))]
        keys = counted if set(codes) <= set(counted) else sorted(appearance, key=int)
        if keys[: len(appearance)] != appearance:
            notes.append(
                f"Code {keys[0]} is {names[0]}, the first name, as GenePattern defines CLS. GSEA "
                "gives that name to the first sample instead: set cls_order to 'appearance' for it."
            )
    name_of = dict(zip(keys, names, strict=False))
    return [name_of[code] for code in codes], notes
