"""How large a file may be."""

import io
from typing import IO, Any

from hdviz.errors import Argument, InputError

MAX_BYTES = 10**9
MAX_SAMPLES = 10_000
MAX_VALUES = 10**8
MAX_LINES = 5_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds more than {MAX_BYTES / 1e9:g} GB, counted after decompression, which "
            "is the limit. Save fewer features or fewer digits.",
            code="too_large",
        )


def read_within_limit(file: IO[Any]) -> bytes:
    """The rest of an open file, in pieces, since a read allots all that it is asked for."""
    whole = io.BytesIO()
    while piece := file.read(1 << 22):
        check_bytes(whole.tell() + len(piece))
        whole.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
    return whole.getvalue()


def check_grid(rows: int, columns: int) -> None:
    """Refuse a grid from its shape, before it is built."""
    short, long = sorted((rows, columns))
    # The feature names, the sample ids and the classes are not values.
    if (short - 1) * (long - 2) > MAX_VALUES or long > MAX_LINES:
        raise InputError(
            f"The table spans at least {rows:,} rows and {columns:,} columns. The limit is "
            f"{MAX_VALUES:,} values, and {MAX_LINES:,} rows or columns. Save fewer features.",
            code="too_large",
        )


def check_samples(samples: int, turnable: bool = True) -> None:
    """`turnable` says whether they may be the features."""
    if samples > MAX_SAMPLES:
        text = f"The table has {samples:,} samples, and the limit is {MAX_SAMPLES:,}. Save fewer"
        other = (" or, if these are the features, change ", Argument("samples_in"))
        raise InputError(text, *(other if turnable else ()), ".", code="too_large")
