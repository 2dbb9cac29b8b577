"""Every column type, in every file format, in both directions."""

import random

import pyarrow.parquet as pq
import pytest

from tests.interop.column_types import (
    ATOMIC_TYPES,
    BIGINT,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    NESTED_TYPES,
    SMALLINT,
    SPECIAL_FLOATS,
    STRING,
    array,
    decimal,
    sample_rows,
    scaled,
    timestamp,
)

CODECS = {
    "parquet": ["zstd", "snappy", "gzip", "lz4", "none"],
    "orc": ["zstd", "snappy", "zlib", "lz4", "none"],
    "avro": ["zstd", "snappy", "deflate", "null"],
}
ZONES = ["UTC", "Asia/Shanghai", "America/New_York"]


def columns_for(file_format, types):
    """Avro has no nanosecond timestamps."""
    stored = [type for type in types if file_format != "avro" or "TIMESTAMP(9)" not in type.sql]
    return {"id": INT} | {f"c{number}": type for number, type in enumerate(stored)}


@pytest.mark.parametrize(("file_format", "codec"), [(name, codec) for name in CODECS for codec in CODECS[name]])
def test_all_types_cross_over(create, first, second, file_format, codec):
    columns = columns_for(file_format, ATOMIC_TYPES + NESTED_TYPES)
    table = create(first, columns, options={"file.format": file_format, "file.compression": codec})
    table.write(first, sample_rows(columns, range(40)))
    assert {file.suffix for file in table.data_files()} == {f".{file_format}"}
    table.check(second)


@pytest.mark.parametrize("file_format", CODECS)
def test_all_types_survive_merging_and_compaction(create, first, second, file_format):
    columns = columns_for(file_format, ATOMIC_TYPES + NESTED_TYPES)
    table = create(first, columns, ["id"], options={"file.format": file_format, "bucket": "1"})
    table.write(first, sample_rows(columns, range(40)))
    table.write(second, sample_rows(columns, range(0, 60, 3), shift=1))
    table.check(first, second)
    first.compact(table)
    table.check(first, second)


@pytest.mark.parametrize("file_format", CODECS)
def test_special_floats_cross_over(create, first, second, file_format):
    table = create(first, {"narrow": FLOAT, "wide": DOUBLE}, options={"file.format": file_format})
    table.write(first, [[value, value] for value in [*SPECIAL_FLOATS, 1.0]])
    table.check(second)
    table.check(second, where=[("narrow", "=", 1.0), ("wide", "=", 1.0)])


@pytest.mark.parametrize("file_format", CODECS)
def test_filters_trust_the_statistics_that_limno_wrote(create, native, java, file_format):
    columns = columns_for(file_format, ATOMIC_TYPES)
    table = create(native, columns, options={"file.format": file_format, "write-only": "true"})
    for id in range(10):
        table.write(native, sample_rows(columns, [id, id + 1]))
    for name, type in list(columns.items())[1:]:
        for value in type.samples:
            table.check(java, where=[(name, "=", value)])
        for op, value in [("<", type.samples[1]), (">", type.samples[-2]), ("IS", None), ("IS NOT", None)]:
            table.check(java, where=[(name, op, value)])
    assert java.files_to_read(table, [("id", "=", 5)]) == 2


@pytest.mark.parametrize("file_format", CODECS)
def test_filters_trust_the_statistics_that_java_wrote(create, native, java, file_format):
    columns = columns_for(file_format, ATOMIC_TYPES)
    table = create(java, columns, options={"file.format": file_format, "write-only": "true"})
    for id in range(10):
        table.write(java, sample_rows(columns, [id, id + 1]))
    for name, type in list(columns.items())[1:]:
        table.check(native, where=[(name, "<=", type.samples[0])])
        table.check(native, where=[(name, ">=", type.samples[-1])])


@pytest.mark.parametrize("writer_zone", ["UTC", "Europe/Berlin"])
@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_timestamps_read_the_same_in_every_zone(create, native, start_java, monkeypatch, file_format, writer_zone):
    """No sample lies in a gap of the writer's own zone, as Java's ORC writer moves those by an hour."""
    java = start_java(writer_zone)
    columns = columns_for(file_format, [timestamp(digits, zoned) for zoned in (False, True) for digits in (3, 6, 9)])
    # Outside UTC, Java's legacy ORC form shifts the instant by a zone that the file does not record.
    options = {"file.format": file_format, "orc.timestamp-ltz.legacy.type": str(writer_zone == "UTC").lower()}
    table = create(java, columns, options=options)
    for id in range(7):
        table.write(java, sample_rows(columns, [id]))
    for zone in ZONES:
        monkeypatch.setenv("TZ", zone)
        table.check(native)
        for name, type in list(columns.items())[1:]:
            assert len(table.check(native, where=[(name, ">=", type.samples[1]), (name, "<=", type.samples[4])])) == 4


def test_old_and_new_paimon_read_limnos_parquet_encodings(create, native, java, start_java):
    columns = {
        "id": BIGINT,
        "jumps": BIGINT,
        "sparse": INT,
        "small": SMALLINT,
        "day": DATE,
        "at": timestamp(6),
        "price": decimal(18, 4),
        "items": array(INT),
        "name": STRING,
    }
    draw = random.Random(1).randrange
    rows = [
        [
            id * 3,
            draw(-(2**63), 2**63) if id % 5000 == 0 else id,
            draw(2**20) if draw(3) else None,
            draw(-(2**15), 2**15),
            id,
            (id * 1000 + draw(1000)) * 1000,
            scaled(draw(10**7), 4),
            [draw(10**6) for _ in range(id % 3)],
            f"name-{draw(10**9)}",
        ]
        for id in range(30_000)
    ]
    table = create(native, columns, ["id"], options={"bucket": "1"})
    table.write(native, rows)
    group = pq.read_metadata(table.data_files()[0]).row_group(0)
    assert any("DELTA_BINARY_PACKED" in group.column(number).encodings for number in range(group.num_columns))
    old_java = start_java(old_paimon=True)
    table.check(old_java, java)
    table.check(old_java, java, where=[("id", ">=", 75_000), ("id", "<", 75_100)])
