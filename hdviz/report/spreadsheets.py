"""Tables as CSV that is safe in a spreadsheet."""

import re

import pandas as pd

# Signs alone, as in the classes "+", "-" and "+/-", make no formula, and nor does a number.
_FORMULA = re.compile(
    r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*(?:[=＝].|[+\-@＋－＠].*[\w"'(]))""", re.DOTALL
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?%?", re.IGNORECASE)


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """An apostrophe stands before text that a spreadsheet would run. Numbers are left alone."""

    def harmless(cell: object) -> object:
        if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
            return cell
        # A spreadsheet that splits at semicolons or tabs would start a new cell there too.
        return _FORMULA.sub("'", cell)

    safe = table.apply(
        lambda column: column if column.dtype.kind in "biuf" else column.map(harmless)
    )
    safe.columns = [harmless(name) for name in table.columns]
    return safe.to_csv(index=False).encode("utf-8-sig")  # the mark tells Excel that it is UTF-8
