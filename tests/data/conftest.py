import numpy as np
import pandas as pd
import pytest

from hdviz.data.reading import read_dataset


@pytest.fixture
def read(tmp_path):
    """`read_dataset` on files with the given contents."""

    def saved(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(content, labels=None, **corrections):
        label_path = None if labels is None else saved("labels.txt", labels)
        return read_dataset(saved("data.txt", content), label_path, **corrections)

    return read


@pytest.fixture
def study():
    """Twelve samples of two classes, under names that give no hint of the orientation."""
    values = np.random.default_rng(0).normal(5, 2, (12, 9)).round(4)
    names = ["TP53", "BRCA1", "MYC", "EGFR", "ID1", "KRAS", "PTEN", "AKT1", "CD4"]
    frame = pd.DataFrame(values, columns=names)
    frame.insert(0, "class", ["tumour", "normal", "normal", "tumour"] * 3)
    frame.insert(0, "sample", [f"K{number}b" for number in range(31, 43)])
    return frame
