"""How large a file may be."""

from hdviz.errors import InputError

MAX_BYTES = 10**9
MAX_SAMPLES = 10_000
MAX_VALUES = 10**8
MAX_LINES = 5_000_000
# A grid holds names and labels beside the values.
_MARGIN = 1.05


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds more than {MAX_BYTES / 1e9:g} GB, counted after decompression, which "
            "is the limit. Save fewer features or fewer digits."
        )


def check_grid(rows: int, columns: int) -> None:
    """Refuse a grid before it is built, and before its orientation is known."""
    if rows * columns > MAX_VALUES * _MARGIN or max(rows, columns) > MAX_LINES:
        raise InputError(
            f"The table spans at least {rows:,} rows and {columns:,} columns. The limit is "
            f"{MAX_VALUES:,} values, and {MAX_LINES:,} rows or columns. Save fewer features."
        )


def check_dataset(samples: int, features: int) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(
            f"The table has {samples:,} samples, and the limit is {MAX_SAMPLES:,}. Save fewer "
            "samples or, if these are the features, change samples_in."
        )
    if samples * features > MAX_VALUES:
        raise InputError(
            f"The table has {samples * features:,} values, and the limit is {MAX_VALUES:,}. "
            "Save fewer features."
        )
