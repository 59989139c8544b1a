"""Writes one table into a folder in each of pyarrow's ways, and prints the files' names."""
import random
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc

ROWS = 1500
dice = random.Random(7)


def column(kind, value):
    return pa.array([None if dice.random() < 0.1 else value(row) for row in range(ROWS)], kind)


def signed(bits):
    return dice.getrandbits(bits) - 2 ** (bits - 1)


table = pa.table(
    {
        "boolean": column(pa.bool_(), lambda row: row % 3 == 0),
        "int8": column(pa.int8(), lambda row: signed(8)),
        "repeats": column(pa.int16(), lambda row: row // 7 - 100),
        "falling": column(pa.int32(), lambda row: -row * row),
        "outliers": column(pa.int64(), lambda row: signed(6) + (dice.getrandbits(row // 25) if row % 45 == 0 else 0)),
        "noise": column(pa.int64(), lambda row: signed(row // 24 + 2)),
        "float32": column(pa.float32(), lambda row: row / 8),
        "float64": column(pa.float64(), lambda row: dice.choice([float("nan"), -0.0, dice.random()])),
        "small": column(pa.decimal128(12, 2), lambda row: Decimal(f"{signed(36)}E-2")),
        "large": column(pa.decimal128(38, 10), lambda row: Decimal(f"{signed(126)}E-10")),
        "date": column(pa.date32(), lambda row: signed(20)),
        "timestamp": column(pa.timestamp("ns"), lambda row: signed(62) // 10 ** (row % 10) * 10 ** (row % 10)),
        "instant": column(pa.timestamp("us", "UTC"), lambda row: signed(52)),
        "text": column(pa.string(), lambda row: dice.choice(["", "西安", "a" * (row % 9)])),
        "binary": column(pa.binary(), lambda row: dice.randbytes(row % 5)),
        "list": column(pa.list_(pa.list_(pa.int32())), lambda row: [[row, None], None, []][: row % 4]),
        "map": column(pa.map_(pa.string(), pa.float64()), lambda row: [("a", row / 2), ("b", None)][: row % 3]),
        "struct": column(pa.struct({"n": pa.int32(), "t": pa.string()}), lambda row: {"n": row % 2 or None, "t": "x"}),
    }
)

ways = [{"compression": name} for name in ["uncompressed", "snappy", "zstd", "lz4"]]
ways.append({"compression": "zlib", "compression_strategy": "compression", "dictionary_key_size_threshold": 1})
ways.append({"file_version": "0.11", "dictionary_key_size_threshold": 1})
for number, way in enumerate(ways):
    pa.orc.write_table(table, f"{sys.argv[1]}/{number}.orc", stripe_size=1, batch_size=600, **way)
    print(f"{number}.orc")
