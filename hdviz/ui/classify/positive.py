"""Which of two classes is the one to detect, until the visitor says."""

import re

import pandas as pd

_REFERENCE = re.compile(
    r"(?<![a-z])(controls?|ctr?l|con|healthy|hc|normal|wt|wild.?type|benign|neg(ative)?|no|non|not"
    r"|untreated|unaffected|vehicle|placebo|mock|sham|baseline)(?![a-z])",
    re.IGNORECASE,
)


def default_positive(labels: pd.Index) -> int:
    """The second, unless it alone is named like a control."""
    controls = [bool(_REFERENCE.search(str(label))) for label in labels]
    return 0 if controls == [False, True] else 1
