"""Writes out what pyarrow reads from each (format, path) of a JSON list, with no value rounded: see pyarrow.ts."""
import json
import sys

import pyarrow as pa
import pyarrow.ipc
import pyarrow.orc
import pyarrow.parquet

is_ = pa.types
NANOS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def shape(t):
    if isinstance(t, pa.BaseExtensionType):
        return {"arrow.uuid": "uuid", "arrow.json": "json"}.get(t.extension_name) or shape(t.storage_type)
    if is_.is_dictionary(t) or is_.is_run_end_encoded(t):
        return shape(t.value_type)
    if is_.is_map(t):
        return {"key": shape(t.key_type), "value": shape(t.item_type)}
    if is_.is_struct(t):
        return {"fields": [[field.name, shape(field.type)] for field in t]}
    if is_.is_nested(t):
        return {"element": shape(t.value_type)}
    if is_.is_timestamp(t):
        return "instant" if t.tz else "timestamp"
    if is_.is_date(t):
        return "date"
    if is_.is_time(t) or is_.is_duration(t):
        return "span"
    if is_.is_floating(t):
        return "float64" if t.bit_width == 64 else "float32"
    return "bare" if is_.is_integer(t) or is_.is_decimal(t) or is_.is_boolean(t) else "text"


def plain(value):
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    if isinstance(value, float):
        return repr(value)
    return format(value, "f") if type(value).__name__ == "Decimal" else value


def values(array):
    """Times are nanoseconds, and a struct or a map's entry is a list."""
    t = array.type
    if isinstance(t, pa.BaseExtensionType):
        return values(array.storage)
    if is_.is_dictionary(t):
        entries = values(array.dictionary)
        return [None if i is None else entries[i] for i in array.indices.to_pylist()]
    if is_.is_run_end_encoded(t):
        import pyarrow.compute

        return values(pyarrow.compute.run_end_decode(array))
    if is_.is_struct(t):
        fields = [values(field) for field in array.flatten()]
        return [[field[i] for field in fields] if ok else None for i, ok in enumerate(array.is_valid().to_pylist())]
    if is_.is_nested(t):
        return [values(row.values) if row.is_valid else None for row in array]
    if is_.is_temporal(t):
        unit = 86400 * 10**9 if is_.is_date32(t) else NANOS[getattr(t, "unit", "ms")]
        ticks = array.view(pa.int32() if t.bit_width == 32 else pa.int64()).to_pylist()
        return [None if tick is None else tick * unit for tick in ticks]
    if is_.is_float16(t):
        array = array.cast(pa.float32())
    return [plain(value) for value in array.to_pylist()]


def exact(coarse, fine):
    """As JSON. INT96 overflows as nanoseconds, so it is read twice: `fine` gives the last three digits."""
    if isinstance(coarse, list):
        return [exact(a, b) for a, b in zip(coarse, fine)]
    if isinstance(coarse, bool):
        return str(coarse).lower()
    return str(coarse + (fine - coarse) % 2**64) if isinstance(coarse, int) else coarse


def read(kind, path, unit):
    if kind == "parquet":
        file = pa.parquet.ParquetFile(path, coerce_int96_timestamp_unit=unit, page_checksum_verification=True)
        return file.read()
    if kind == "orc":
        return pa.orc.ORCFile(path).read()
    return (pa.ipc.open_file if kind == "arrow" else pa.ipc.open_stream)(path).read_all()


def columns(table):
    return [[value for chunk in column.chunks for value in values(chunk)] for column in table.columns]


def dump(kind, path):
    table = read(kind, path, "us")
    for column in table.columns:
        column.validate()
    coarse = columns(table)
    finer = read(kind, path, "ns") if kind == "parquet" else table
    return {
        "names": table.schema.names,
        "types": [str(t) for t in table.schema.types],
        "shapes": [shape(t) for t in table.schema.types],
        "values": exact(coarse, coarse if finer.schema == table.schema else columns(finer)),
    }


def attempt(kind, path):
    try:
        return dump(kind, path)
    except Exception as error:
        raise SystemExit(f"pyarrow cannot read {path}: {error!r}")


with open(sys.argv[1]) as files, open(sys.argv[2], "w") as out:
    out.write(json.dumps([attempt(kind, path) for kind, path in json.load(files)]))
