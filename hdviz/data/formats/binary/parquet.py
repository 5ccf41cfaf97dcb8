"""A Parquet file to a grid."""

from functools import partial

import pyarrow as pa

from hdviz.data.formats.binary.arrays import Tables
from hdviz.data.formats.binary.frames import grid_from_frame
from hdviz.data.formats.grid import Grid
from hdviz.data.limits import check_bytes, check_grid
from hdviz.errors import InputError


def parquet_tables(content: bytes) -> Tables:
    return {"": partial(_read, content)}


def _read(content: bytes) -> Grid:
    import pyarrow.parquet as pq

    about = pq.read_metadata(pa.BufferReader(content))
    check_grid(about.num_rows, about.num_columns)
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    if nested := [field.name for field in schema if pa.types.is_nested(field.type)]:
        raise InputError(
            f"Column “{nested[0]}” holds lists. Save one column for each feature.", code="no_table"
        )
    # Text stays a dictionary until it is measured: one long word can be repeated for free.
    worded = [field.name for field in schema if not pa.types.is_primitive(field.type)]
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=worded).read()
    check_bytes(sum(map(_expanded_size, table.columns)))
    frame = table.to_pandas()
    for field in schema:
        if field.name in worded and field.name in frame and not pa.types.is_dictionary(field.type):
            frame[field.name] = frame[field.name].astype(object)
    return grid_from_frame(frame)


def _expanded_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    return sum(
        len(chunk) * chunk.dictionary.nbytes // max(len(chunk.dictionary), 1)
        for chunk in column.chunks
    )
