"""Reading a CSV file, layout included, against pandas.read_csv."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.timing import Comparison, median_seconds
from hdviz.data.reading import read_dataset

FORMS = ("plain", "transposed", "10% missing", "quoted", "decimal commas")


def csv_text(samples: int, features: int, form: str, rng: np.random.Generator) -> str:
    values = rng.normal(size=(samples, features)).round(4)
    if form == "10% missing":
        values[rng.random(values.shape) < 0.1] = np.nan
    rows = [["sample", "class", *(f"g{number}" for number in range(features))]]
    for number, row in enumerate(values):
        cells = pa.array(row, from_pandas=True).cast(pa.string()).fill_null("NA").to_pylist()
        rows.append([f"s{number}", "AB"[number % 2], *cells])
    lines = zip(*rows, strict=True) if form == "transposed" else rows
    if form == "quoted":
        return "".join('"' + '","'.join(line) + '"\n' for line in lines)
    text = "".join(",".join(line) + "\n" for line in lines)
    return text.replace(",", ";").replace(".", ",") if form == "decimal commas" else text


def compare(samples: int, features: int, form: str) -> Comparison:
    options = {"sep": ";", "decimal": ","} if form == "decimal commas" else {}
    # Told about both header rows, pandas gets numeric columns from the transposed file too.
    options |= {"header": [0, 1], "index_col": 0} if form == "transposed" else {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_text(csv_text(samples, features, form, np.random.default_rng()))
        assert read_dataset(path).features.shape == (samples, features)
        return Comparison(
            job=f"Read {samples:,} × {features:,} CSV, {form}",
            baseline="pandas.read_csv",
            seconds=median_seconds(lambda: read_dataset(path)),
            baseline_seconds=median_seconds(lambda: pd.read_csv(path, **options)),
        )


def comparisons() -> Iterator[Comparison]:
    yield compare(40, 2_000, "plain")
    for form in FORMS:
        yield compare(200, 50_000, form)


if __name__ == "__main__":
    for comparison in comparisons():
        print(comparison, flush=True)
