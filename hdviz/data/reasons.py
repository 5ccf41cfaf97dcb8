"""Why a part of a file is no sample or feature. `keep` takes a reason's code or its text."""

from dataclasses import dataclass

from hdviz.errors import Note


@dataclass(frozen=True)
class LeftOut:
    """A part of the file that is no sample or feature. The `reason` has a `code` for programs."""

    name: str
    reason: Note


# Fields
DESCRIBES = Note("describes the samples", code="description")
TEXT = Note("holds text", code="text")
HEADING = Note("a heading", code="heading")
IDENTIFIER = Note("an identifier", code="identifier")
DESIGN = Note("describes the design of the study", code="design")
TOTAL = Note("a total of the features", code="total")
RECODING = Note("a recoding of the label", code="recoding")
RUNNING = Note("a running number", code="running_number")
GROUPING = Note("a grouping of the samples", code="grouping")
MEASURED = Note("a sample's quality or follow-up", code="quality_or_follow_up")
WHOLE = Note("whole numbers beside a table of decimals", code="whole_numbers")
DECIMAL = Note("decimals beside a table of whole numbers", code="decimals")
IN_HEAD = Note("stands among the header rows", code="among_headers")
BEFORE = Note("stands before the first feature", code="before_features")
AFTER = Note("stands after the last feature", code="after_features")
ON_REQUEST = Note("left out on request", code="on_request")
UNUSED = Note("another column of the long table", code="unused_column")
UNUSED_LABELS = Note("another field of the label file", code="unused_label_field")
NOT_TRAINED = Note("not a training feature", code="not_trained")
# Lines
TEXT_LINE = Note("holds text, not values", code="text_line")
NO_VALUES = Note("holds no values", code="no_values")
ABOUT_FEATURES = Note("describes the features", code="annotation")
ABOVE_NAMES = Note("stands before the feature names", code="before_names")
SUMMARY = Note("summarises the samples", code="summary")
UNLIKE = Note("is unlike the samples", code="unlike")
NAMELESS = Note("names no sample or no feature", code="nameless")
CONTROL_RUN = Note("a quality-control or blank run", code="control_run")
DROPPED = Note("a sample left out on request", code="dropped")
# Outside the table
ABOVE = Note("stands above the table", code="above_table")
BELOW = Note("stands below the table", code="below_table")
OTHER_TABLE = Note("another table of the file", code="other_table")
OTHER_VARIABLE = Note("a variable that does not fit the table", code="other_variable")
