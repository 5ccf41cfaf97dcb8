"""The reader's messages name the arguments of `read_dataset`. On the page those are controls."""

import re

from hdviz.ui.text import as_text

CONTROLS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "skip_rows": "Rows above the table",
    "samples_in": "Samples are in",
    "header": "Feature names",
    "sample_id": "Sample id",
    "label": "Class label",
    "subject": "Subject",
    "batch": "Batch",
    "label_sheet": "Sheet of the label file",
    "label_id": "Id in the label file",
    "cls_order": "CLS names follow",
    "missing": "More marks of a missing value",
    "leave_out": "Fields to leave out",
    "keep": "Keep after all",
    "drop_samples": "Samples to leave out",
    "drop_classes": "Classes to leave out",
    "allow_absent": "Count absent features as missing",
}
_CODED = "|".join(name for name in CONTROLS if "_" in name)
_PLAIN = "|".join(name for name in CONTROLS if "_" not in name)
# Most of the names are ordinary words too, so they count only where they follow such a cue.
_CUES = r"[Ss]et |[Cc]hange |it to |features in |samples_in and |samples_in, |separator and "
_MENTION = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|“[^”]*”"""  # a name from the file, to be passed over
    + "".join(rf"|(?<=\b{cue})(?:{_PLAIN})\b" for cue in _CUES.split("|"))
    + rf"|\b(?:{_CODED})\b(?!\.\w)|^(?:{_PLAIN})(?= cannot be| is \d)"
)


def in_page_terms(message: str) -> str:
    def control(found: re.Match[str]) -> str:
        return f"“{CONTROLS[found[0]]}”" if found[0] in CONTROLS else found[0]

    return _MENTION.sub(control, message.replace("label_id to ''", "label_id to “By order”"))


def worded(message: str) -> str:
    """`in_page_terms`, for an element that renders Markdown."""
    return as_text(in_page_terms(message))
