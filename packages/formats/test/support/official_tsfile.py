"""Reads and writes TsFiles with Apache's own library. Times are numbers, and every value is text."""
import datetime
import json
import sys

import pyarrow
import tsfile


def text(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return None if value is None else str(value)


def read(path):
    with tsfile.TsFileReader(path) as reader:
        [(name, schema)] = reader.get_all_table_schemas().items()
        columns = [column for column in schema.get_columns() if column.get_column_name() != "time"]
        names = [column.get_column_name() for column in columns]
        with reader.query_table(name, names, batch_size=65536) as query:
            tables = list(iter(query.read_arrow_batch, None))
    rows = []
    for table in tables:
        plain = [c.cast(pyarrow.int64()) if pyarrow.types.is_timestamp(c.type) else c for c in table.columns]
        rows += zip(*([text(value) for value in column.to_pylist()] for column in plain))
    described = [f"{c.get_column_name()} {c.get_data_type().name} {c.get_category().name}" for c in columns]
    return {"table": name, "columns": described, "rows": rows}


PARSERS = {
    "BOOLEAN": lambda value: value == "true",
    "FLOAT": float,
    "DOUBLE": float,
    "TEXT": str,
    "STRING": str,
    "BLOB": lambda value: bytes.fromhex(value[2:]),
    "DATE": datetime.date.fromisoformat,
}


def write(path, table, columns, rows, flush_every):
    names, types, categories = zip(*(column.split(" ") for column in columns))
    data_types = [tsfile.TSDataType[name] for name in types]
    schemas = [tsfile.ColumnSchema(*column, tsfile.ColumnCategory[kind]) for *column, kind in zip(names, data_types, categories)]
    with tsfile.TsFileTableWriter(path, tsfile.TableSchema(table, schemas)) as writer:
        for start in range(0, len(rows), flush_every):
            part = rows[start : start + flush_every]
            tablet = tsfile.Tablet(list(names), data_types, len(part))
            for row, (time, *values) in enumerate(part):
                tablet.add_timestamp(row, int(time))
                for name, kind, value in zip(names, types, values):
                    if value is not None:
                        tablet.add_value_by_name(name, row, PARSERS.get(kind, int)(value))
            writer.write_table(tablet)
            writer.flush()


request = json.load(sys.stdin)
if "write" in request:
    write(**request["write"])
else:
    # The library prints to standard output too, so the answer is the last line.
    print("\n" + json.dumps([read(path) for path in request["read"]]))
