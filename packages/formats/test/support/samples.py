"""Has pyarrow write files of one format into a folder, in the layouts and encodings that Penstock never writes."""
import decimal
import random
import sys

import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet

kind, folder = sys.argv[1:]
random.seed(7)
decimal.getcontext().prec = 100
ROWS = 300


def maybe(value):
    return None if random.random() < 0.2 else value


def column(make, t):
    return pa.array([maybe(make()) for _ in range(ROWS)], t)


def signed(bits):
    return random.choice([-(2 ** (bits - 1)), 2 ** (bits - 1) - 1, random.randrange(-9, 9), random.getrandbits(bits - 1)])


def decimals(t):
    return column(lambda: decimal.Decimal(random.randrange(1 - 10**t.precision, 10**t.precision)).scaleb(-t.scale), t)


def word():
    return "".join(random.choices(["shared prefix ", "é", "西安", "", "😀"], k=random.randrange(5)))


def several(make):
    return [maybe(make()) for _ in range(random.randrange(4))]


def point():
    return {"x": maybe(signed(32)), "tags": maybe(several(word))}


POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
common = {
    "flag": column(lambda: random.random() < 0.5, pa.bool_()),
    "i8": column(lambda: signed(8), pa.int8()),
    "i32": column(lambda: signed(32), pa.int32()),
    "i64": column(lambda: signed(64), pa.int64()),
    "u16": column(lambda: random.getrandbits(16), pa.uint16()),
    "u32": column(lambda: random.getrandbits(32), pa.uint32()),
    "u64": column(lambda: random.getrandbits(64), pa.uint64()),
    "f16": column(lambda: random.uniform(-99, 99), pa.float32()).cast(pa.float16()),
    "f64": column(lambda: random.choice([-0.0, float("nan"), float("-inf"), random.random()]), pa.float64()),
    "d9": decimals(pa.decimal128(9, 2)),
    "d18": decimals(pa.decimal128(18, 18)),
    "d38": decimals(pa.decimal128(38, 10)),
    "d76": decimals(pa.decimal256(76, 30)),
    "text": column(word, pa.string()),
    "fixed": column(lambda: random.randbytes(3), pa.binary(3)),
    "uuid": column(lambda: random.randbytes(16), pa.binary(16)).cast(pa.uuid()),
    "date": column(lambda: random.randrange(-719162, 2932896), pa.date32()),
    "time": column(lambda: random.randrange(86_400_000), pa.time32("ms")),
    "millis": column(lambda: signed(46), pa.timestamp("ms", "Asia/Shanghai")),
    "nanos": column(lambda: signed(63), pa.timestamp("ns")),
    "nothing": pa.nulls(ROWS),
    "grid": column(lambda: several(lambda: several(lambda: signed(64))), pa.list_(pa.list_(pa.int64()))),
    "point": column(point, POINT),
    "places": column(lambda: list(zip("abc", several(point))), pa.map_(pa.string(), POINT)),
}


def write_parquet():
    table = pa.table(common)

    def write(name, **options):
        small = {"row_group_size": 200, "data_page_size": 200, "write_batch_size": 23, "store_schema": False}
        pa.parquet.write_table(table, f"{folder}/{name}", **small, **options)

    write("dictionary-fallback", dictionary_pagesize_limit=150, compression="none")
    write("plain-brotli", use_dictionary=False, compression="brotli", write_page_checksum=True)
    write("int96-lz4", use_deprecated_int96_timestamps=True, compression="lz4", use_compliant_nested_type=False)
    v2 = {"use_dictionary": False, "data_page_version": "2.0", "store_decimal_as_integer": True}
    integers = ["i8", "i32", "i64", "u32", "u64", "d9", "d18", "nanos", "grid.list.element.list.element"]
    delta = {name: "DELTA_BINARY_PACKED" for name in integers}
    delta |= {name: "DELTA_BYTE_ARRAY" for name in ["text", "fixed", "d38"]}
    delta |= {"point.tags.list.element": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"}
    write("delta", **v2, column_encoding=delta, compression="none")
    split = {name: "BYTE_STREAM_SPLIT" for name in integers + ["f16", "f64", "fixed", "d38"]}
    write("split-zstd", **v2, column_encoding=split, compression="zstd")


def write_arrow():
    hidden = pa.array([random.random() < 0.3 for _ in range(ROWS)])
    offsets = pa.array(range(0, 2 * ROWS + 1, 2), pa.int32())
    more = {
        "d32": decimals(pa.decimal32(9, 3)),
        "d64": decimals(pa.decimal64(18, 0)),
        "narrow256": decimals(pa.decimal256(30, 5)),
        "hundreds": decimals(pa.decimal128(5, -2)),
        "large": column(word, pa.large_string()),
        "view": column(word, pa.string_view()),
        "binary_view": column(lambda: random.randbytes(random.randrange(30)), pa.binary_view()),
        "json": column(lambda: '{"a":1}', pa.string()).cast(pa.json_()),
        "span": column(lambda: signed(40), pa.duration("s")),
        "large_list": column(lambda: several(word), pa.large_list(pa.string())),
        "list_view": column(lambda: several(word), pa.list_view(pa.string())).take(list(reversed(range(ROWS)))),
        "large_list_view": column(lambda: several(point), pa.large_list_view(POINT)),
        "pair": column(lambda: [maybe(word()), word()], pa.list_(pa.string(), 2)),
        "runs": pa.compute.run_end_encode(pa.array(["a"] * 100 + [None] * 7 + ["b"] * (ROWS - 107))),
        "labels": column(lambda: several(word), pa.list_(pa.dictionary(pa.uint8(), pa.string()))),
        "hidden_fields": pa.StructArray.from_arrays([common["text"], common["point"]], ["a", "b"], mask=hidden),
        "hidden_elements": pa.ListArray.from_arrays(offsets, pa.array(range(2 * ROWS)), mask=hidden),
    }
    table = pa.table(common | more)
    for compression in [None, "lz4", "zstd"]:
        options = pa.ipc.IpcWriteOptions(compression=compression, use_legacy_format=compression is None)
        with pa.ipc.new_stream(f"{folder}/{compression}", table.schema, options=options) as writer:
            writer.write_table(table, max_chunksize=171)


write_parquet() if kind == "parquet" else write_arrow()
