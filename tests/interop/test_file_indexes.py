"""Each engine prunes by the file indexes that the other wrote, and loses no row."""

import math
import random

import pyarrow as pa
import pytest

from tests.interop.column_types import ATOMIC_TYPES, BIGINT, DOUBLE, INT, STRING, Type, map_of, sample_rows
from tests.interop.engines import sql_filter
from tests.interop.wire_peer import wire_peer

# Without statistics, only an index can prune.
BARE = {"metadata.stats-mode": "none", "write-only": "true"}
EMBEDDED = BARE | {"file-index.in-manifest-threshold": "1 mb"}
LEFT_OUT = {
    "bloom-filter": ("BOOLEAN", "DECIMAL"),
    "bitmap": ("DECIMAL", "BINARY", "BYTES"),
    "bsi": ("BOOLEAN", "FLOAT", "DOUBLE", "CHAR", "STRING", "BINARY", "BYTES", "DECIMAL(20", "DECIMAL(38", "BIGINT"),
    "range-bitmap": ("BINARY", "BYTES", "DECIMAL(20", "DECIMAL(38", "TIMESTAMP(9)"),
}
# Java cannot put the least BIGINT into bit slices.
LONG = Type(BIGINT.sql, pa.int64(), [1 - 2**63, *BIGINT.samples[1:]])


def check_filters(table, reader, filters):
    """Returns the number of files that the reader plans for each."""
    if reader.name == "java":
        for where in filters:
            table.check(reader, where=where)
        return [reader.files_to_read(table, where) for where in filters]
    files, rows = zip(*wire_peer("count", table.path, *(sql_filter(table, where) for where in filters)), strict=True)
    assert list(rows) == [sum(table.matches(row, where) for row in table.rows) for where in filters]
    return list(files)


@pytest.mark.parametrize("kind", LEFT_OUT)
def test_indexes_of_every_type_cross_over(create, first, second, kind):
    types = [LONG, *(type for type in ATOMIC_TYPES if not any(word in type.sql for word in LEFT_OUT[kind]))]
    indexed = {f"c{number}": type for number, type in enumerate(types)}
    options = EMBEDDED | {f"file-index.{kind}.columns": ",".join(indexed)}
    if kind == "bloom-filter":
        options |= {f"file-index.{kind}.{name}.items": "1000" for name in indexed}
    table = create(first, {"id": INT} | indexed, options=options)
    table.write(first, sample_rows(table.columns, range(40)))
    table.write(first, [[40, *(type.samples[1] for type in types)]])

    only_in_first_file = [[(name, "=", type.samples[0])] for name, type in indexed.items()]
    for type, files in zip(types, check_filters(table, second, only_in_first_file), strict=True):
        # Java does not always ask an index about nanoseconds.
        assert files == 1 or (second.name == "java" and "TIMESTAMP(9)" in type.sql), type
    ordered = kind in ("bsi", "range-bitmap")
    for op, at in [("=", -1), *([("<", 1), (">=", -1)] if ordered else [])]:
        check_filters(table, second, [[(name, op, type.samples[at])] for name, type in indexed.items()])


@pytest.mark.parametrize(
    "options",
    [
        {"bloom-filter.columns": "number,text", "bloom-filter.text.items": "500", "bloom-filter.text.fpp": "0.01"},
        {
            "bitmap.columns": "number,text",
            "bitmap.number.index-block-size": "100",
            "bitmap.text.index-block-size": "99",
        },
        {"bitmap.columns": "number,text", "bitmap.number.version": "1", "bitmap.text.version": "1"},
        {
            "range-bitmap.columns": "number,text",
            "range-bitmap.number.chunk-size": "40",
            "range-bitmap.text.chunk-size": "50",
        },
        {"bsi.columns": "number", "range-bitmap.columns": "text,nothing", "bitmap.columns": "nothing"},
    ],
)
def test_index_files_cross_over(create, first, second, options):
    dice = random.Random(2)
    columns = {"number": INT, "text": STRING, "nothing": INT}
    table = create(first, columns, options=BARE | {f"file-index.{key}": value for key, value in options.items()})
    numbers = [int(dice.gauss(0, 80)) for _ in range(2000)]
    table.write(first, [[n if n % 11 else None, f"t{n}" if at else None, None] for at, n in enumerate(numbers)])
    assert len(list(table.path.glob("bucket-0/*.index"))) == 1
    filters = [[(name, op, None)] for name in columns for op in ("IS", "IS NOT")] + [[("nothing", "=", 1)]]
    for n in (min(numbers), -100, 1, 11, max(numbers)):
        filters += [[("number", "=", n)], [("text", "=", f"t{n}")], [("text", "<", f"t{n}"), ("number", ">", n - 50)]]
    check_filters(table, second, filters)


@pytest.mark.parametrize("kind", ["bloom-filter", "bitmap", "range-bitmap"])
def test_both_zeros_and_nan_are_found_in_java_indexes(create, java, kind):
    table = create(java, {"real": DOUBLE}, options=BARE | {f"file-index.{kind}.columns": "real"})
    for value in (-0.0, 0.0, math.nan):
        table.write(java, [[value], *[[-5.0]] * 9])
    filters = ["real = 0", "real >= 0", "real > 0", "real = 'NaN'", "real <= 0 AND real > -1", "real < 0 AND real > -1"]
    assert [rows for _, rows in wire_peer("count", table.path, *filters)] == [2, 3, 1, 1, 2, 0]


def test_the_index_of_a_column_is_not_used_after_a_cast(create, java, native):
    table = create(java, {"id": INT, "size": STRING}, options=EMBEDDED | {"file-index.range-bitmap.columns": "size"})
    table.write(java, [[1, "8"], [2, "100"], [3, "9"]])
    java.alter(table, ["retype", "size", "INT"])
    table.columns["size"] = INT
    assert native.read(table, where=[("size", ">", 20)]) == [[2, 100]]


def test_the_index_of_a_map_key_is_the_one_that_java_writes(create, native, java):
    columns = {"id": INT, "tags": map_of(STRING, BIGINT)}
    options = {"file-index.bloom-filter.columns": "tags[a]", "file-index.bloom-filter.tags.items": "5000"}
    written = []
    for engine in (native, java):
        table = create(engine, columns, options=options)
        table.write(engine, [*sample_rows(columns, range(9)), [9, [["a", 5], ["b", 6]]], [10, [["a", None]]]])
        written += [file.read_bytes() for file in table.path.glob("bucket-0/*.index")]
    assert len(written) == 2
    assert written[0] == written[1]


def test_external_files_and_their_indexes_cross_over(create, first, second, tmp_path):
    options = {
        "bucket": "1",
        "data-file.path-directory": "rows",
        "data-file.external-paths": f"file://{tmp_path}/one, file:{tmp_path}/two/",
        "data-file.external-paths.strategy": "round-robin",
        "file.format.per.level": "0:avro",
        "file.suffix.include.compression": "true",
        "file-index.bloom-filter.columns": "value",
    }
    table = create(first, {"id": INT, "part": STRING, "value": INT}, ["id", "part"], ["part"], options)
    table.write(first, [[1, "a b", 10], [2, "a b", 20]])
    table.write(second, [[1, "a b", 11]])
    second.compact(table)
    names = [file.name.split(".", 1)[1] for file in tmp_path.glob("*/rows/part=a b/bucket-0/data-*")]
    assert sorted(names) == ["zst.avro"] * 2 + ["zst.avro.index"] * 2 + ["zst.parquet", "zst.parquet.index"]
    assert not table.data_files()
    for value in (10, 11):
        table.check(first, second, where=[("value", "=", value)])
