"""One small study, and the means to write it as analysis tools write theirs."""

import io

import numpy as np
import pandas as pd

IDS = ["WT_1", "WT_2", "WT_10", "WT_11", "KO_1", "KO_2", "KO_10", "KO_11"]
CLASSES = [name[:2] for name in IDS]
GENES = [f"Ab{'cdefgh'[number % 6]}{number}" for number in range(30)]
_rng = np.random.default_rng(4)
# Features in rows, as most tools have them.
VALUES = (_rng.lognormal(9, 1, (30, 1)) * _rng.lognormal(0, 0.3, (30, 8))).round(2)
COUNTS = VALUES.astype(int) // 20
DESIGN = pd.DataFrame({"sample": IDS, "condition": CLASSES}).iloc[[5, 0, 7, 2, 1, 4, 6, 3]]


def block(pattern, values=VALUES, ids=IDS):
    return {pattern.format(name): column for name, column in zip(ids, values.T, strict=True)}


def other(seed, whole=False):
    """Values of the study's shape, which are not the study's."""
    values = np.random.default_rng(seed).lognormal(2, 1, VALUES.shape).round(3)
    return values.astype(int) if whole else values


def table(*parts, sep="\t"):
    columns = {name: cells for part in parts for name, cells in part.items()}
    return pd.DataFrame(columns).to_csv(sep=sep, index=False)


def tabbed(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def binary(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def assert_study(data, values=VALUES, classes=CLASSES):
    np.testing.assert_array_equal(data.features, values.T)
    assert list(data.labels.fillna("")) == list(classes or [""] * len(data.labels))
    assert data.subjects is None


def codes(data):
    return {note.code for note in data.notes}
