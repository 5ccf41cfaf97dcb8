"""Which of two classes is the one to detect: the one that sensitivity is about."""

import re
from typing import Any

import pandas as pd

from hdviz.errors import InputError, quoted
from hdviz.phrases import named

_REFERENCE = re.compile(
    r"(?<![a-z])(controls?|ctr?l|con|healthy|hc|normal|wt|wild.?type|benign|neg(ative)?|no|non|not"
    r"|untreated|unaffected|vehicle|placebo|mock|sham|baseline)(?![a-z])",
    re.IGNORECASE,
)


def positive_class(labels: pd.Index, given: Any = None) -> int:
    """Its position. By default it is the second, unless only that is named like a control."""
    if given is None:
        return (
            0 if [bool(_REFERENCE.search(str(label))) for label in labels] == [False, True] else 1
        )
    if len(labels) != 2 or str(given) not in map(str, labels):
        remedy = (
            f"Give {named(labels, joint='or')}." if len(labels) == 2 else "It is for two classes."
        )
        raise InputError(
            f"positive is {quoted(given)}. {remedy}", code="unknown_name", argument="positive"
        )
    return list(map(str, labels)).index(str(given))
