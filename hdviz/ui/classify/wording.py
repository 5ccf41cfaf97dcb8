"""The reader's messages name the arguments of `read_dataset`. On the page those are controls."""

from hdviz.errors import Note
from hdviz.ui.text import as_text

CONTROLS = {
    "sheet": "Sheet",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "skip_rows": "Rows above the table",
    "shape": "Shape of the table",
    "samples_in": "Samples are in",
    "header": "Feature names",
    "first_feature": "Features begin at",
    "last_feature": "Features end at",
    "sample_id": "Sample id",
    "feature_id": "Feature id",
    "measure": "Measure",
    "label": "Class label",
    "subject": "Subject",
    "batch": "Batch",
    "label_sheet": "Sheet of the labels",
    "label_id": "Id in the label file",
    "cls_order": "CLS names follow",
    "class_case": "Classes such as a and A",
    "standards": "Standards are",
    "gaps": "Absent values are",
    "zeros": "Zeros are",
    "missing": "More marks of a missing value",
    "leave_out": "Fields to leave out",
    "keep": "Keep after all",
    "drop_samples": "Samples to leave out",
    "drop_classes": "Classes to leave out",
    "allow_absent": "Count absent features as missing",
}
# What the analysis calls the same things.
_NAMES = CONTROLS | {
    "groups": CONTROLS["subject"],
    "batches": CONTROLS["batch"],
    "consequences": "Consequences of the class",
    "max_missing": "the limit on missing values",
}


def in_page_terms(message: str) -> str:
    return message.naming(_NAMES) if isinstance(message, Note) else message


def worded(message: str) -> str:
    """`in_page_terms`, for an element that renders Markdown."""
    return as_text(in_page_terms(message))
