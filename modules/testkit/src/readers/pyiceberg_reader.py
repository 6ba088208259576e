"""Reads tables for PyIceberg.java. Worker.java and ArrowColumn.java describe the messages."""

import re
import struct
import sys
import traceback

import pyarrow as pa
import pyarrow.compute as pc
from pyiceberg.catalog.sql import SqlCatalog

END = -1
FAILED = -2
ADDED_COLUMNS = re.compile(sys.argv[1])


def count(number):
    return struct.pack(">i", number)


def string(text):
    data = text.encode()
    return count(len(data)) + data


def fixed_width(array):
    width = array.type.byte_width
    data = array.buffers()[1].slice(array.offset * width, len(array) * width) if array else b""
    return [count(len(data)), data]


def longs(array):
    return fixed_width(array.cast(pa.int64()))


def slices(array):
    array = array.cast(pa.large_binary())
    whole = pa.LargeListArray.from_arrays([0, len(array)], array)
    joined = pc.binary_join(whole, pa.scalar(b"", pa.large_binary()))[0]
    return longs(pc.binary_length(array)) + [joined.as_buffer()]


def values(array):
    kind = array.type
    if pa.types.is_boolean(kind):
        return "boolean", longs(array)
    if pa.types.is_integer(kind):
        return "integer", longs(array)
    if pa.types.is_floating(kind):
        return "float" if kind == pa.float32() else "double", fixed_width(array.cast(pa.float64()))
    if pa.types.is_date32(kind):
        return "date", longs(array.cast(pa.int32()))
    if pa.types.is_timestamp(kind) and kind.unit == "us":
        return "timestamptz" if kind.tz else "timestamp", longs(array)
    if pa.types.is_decimal(kind):
        return "decimal", slices(array.cast(pa.string()))
    if kind in (pa.string(), pa.large_string()):
        return "string", slices(array)
    if kind in (pa.binary(), pa.large_binary()):
        return "binary", slices(array)
    if pa.types.is_map(kind):
        entries = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        keys, items = entries.flatten().flatten()
        return "map", longs(entries.value_lengths()) + column(keys) + column(items)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return "list", longs(array.value_lengths()) + column(array.flatten())
    if pa.types.is_struct(kind):
        parts = [count(kind.num_fields)]
        for field, child in zip(kind, array.flatten()):
            parts += [string(field.name)] + column(child)
        return "struct", parts
    raise TypeError(f"A lake should have no column of type {kind}.")


def column(array):
    kind, parts = values(array.drop_null())
    return [string(kind)] + fixed_width(array.is_valid().cast(pa.uint8())) + parts


def scan(out, lake, name, condition, *columns):
    catalog = SqlCatalog("laketail", uri=f"sqlite:///{lake}/catalog.db", init_catalog_tables="false")
    with catalog:
        table = catalog.load_table(name)
    names = [field.name for field in table.schema().fields]
    columns = columns or [name for name in names if not ADDED_COLUMNS.fullmatch(name)]
    for batch in table.scan(condition, selected_fields=tuple(columns)).to_arrow_batch_reader():
        # Encoded in full first, so that a failure never cuts a part short.
        parts = [part for name in columns for part in column(batch.column(name))]
        out.writelines([count(len(columns))] + parts)


def serve(requests, out):
    def read_count():
        return int.from_bytes(requests.read(4), "big")

    while length := read_count():
        request = [requests.read(read_count()).decode() for _ in range(length)]
        try:
            scan(out, *request)
            out.write(count(END))
        except Exception:
            out.write(count(FAILED) + string(traceback.format_exc()))
        out.flush()


answers = sys.stdout.buffer
sys.stdout = sys.stderr
serve(sys.stdin.buffer, answers)
