"""A Parquet file to a grid."""

import numpy as np
import pyarrow as pa

from hdviz.data.formats.cells import grid_from_columns
from hdviz.data.formats.grid import Grid, spell
from hdviz.data.limits import check_bytes, check_grid
from hdviz.errors import InputError


def read_parquet(content: bytes) -> Grid:
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(content))
    check_grid(about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
        raise InputError(f"Column {nested[0]!r} holds lists. Save one column for each feature.")
    # Text stays a dictionary until it is measured: one long word can be repeated for free.
    worded = [field.name for field in schema if not _is_numeric(field.type)]
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=worded).read()
    check_bytes(sum(map(_expanded_size, table.columns)))
    # pandas stores its index last, under a name of its own if it had none.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(range(len(schema)), key=lambda at: schema.field(at).name not in index)
    numbers = np.full((table.num_rows, len(order)), np.nan)
    texts = {}
    for place, column in enumerate(map(table.column, order)):
        if _is_numeric(column.type):
            numbers[:, place] = column.cast(pa.float64(), safe=False).to_numpy()
        else:
            texts[place] = ["" if cell is None else spell(cell) for cell in column.to_pylist()]
    names = [schema.field(at).name for at in order]
    return grid_from_columns(
        ["" if name[:14] == "__index_level_" else name for name in names], numbers, texts
    )


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _expanded_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return sum(
        len(chunk) * chunk.dictionary.nbytes // max(len(chunk.dictionary), 1)
        for chunk in column.chunks
    )
