"""Partition directories are spelled exactly as Java spells them."""

import pytest

from tests.interop.column_types import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INT,
    STRING,
    TIME,
    days,
    decimal,
    nanos,
    timestamp,
)

MOMENTS = [
    nanos("2024-03-01 10:15:00"),
    nanos("2024-03-01 10:15:30"),
    nanos("2024-03-01 10:15:00", 100_000_000),
    nanos("1969-12-31 23:59:59", 999_000_000),
]
NAMES = [None, "", " ", "\u2003", "a/b=c", "100% é+#?", "..", "tab\there"]
PARTITIONS = {
    "date": (DATE, [days("2024-03-01"), -1, None]),
    "timestamp-3": (timestamp(3), MOMENTS),
    "timestamp-6": (timestamp(6), [*MOMENTS, MOMENTS[0] + 123_456_000]),
    "timestamp-9": (timestamp(9), [*MOMENTS, MOMENTS[0] + 1]),
    "zoned-timestamp": (timestamp(6, zoned=True), MOMENTS),
    "string": (STRING, NAMES),
    **{type.sql: (type, type.samples) for type in (BOOLEAN, BIGINT, DOUBLE, TIME, decimal(9, 2), decimal(38, 18))},
}
each_naming = pytest.mark.parametrize("legacy_name", ["true", "false"])


def directories(table):
    return {file.parent.relative_to(table.path) for file in table.data_files()}


@each_naming
@pytest.mark.parametrize(("type", "values"), PARTITIONS.values(), ids=PARTITIONS)
def test_directories_equal_javas(create, native, java, type, values, legacy_name):
    rows = [[id, value] for id, value in enumerate(values)]
    tables = []
    for writer, reader in [(native, java), (java, native)]:
        table = create(
            writer, {"id": INT, "p": type}, partition_by=["p"], options={"partition.legacy-name": legacy_name}
        )
        table.write(writer, rows)
        table.check(reader)
        table.check(reader, where=[("p", "=", values[1])])
        tables.append(table)
    assert directories(tables[0]) == directories(tables[1])


@each_naming
def test_partitions_that_share_a_directory_stay_apart(create, first, second, legacy_name):
    columns = {"name": STRING, "day": DATE, "id": INT, "note": STRING}
    options = {"bucket": "2", "partition.legacy-name": legacy_name}
    table = create(first, columns, ["name", "day", "id"], ["day", "name"], options)
    for engine in (first, second):
        table.write(engine, [[name, 19_783, id, engine.name] for name in NAMES[1:] for id in range(3)])
    first.compact(table)
    table.write(second, [[" ", 19_783, 9, "overwritten"]], overwrite=True)
    table.check(first, second)


@each_naming
def test_limno_finds_deletion_vectors_in_partition_directories(create, native, java, legacy_name):
    options = {
        "bucket": "1",
        "deletion-vectors.enabled": "true",
        "index-file-in-data-file-dir": "true",
        "partition.legacy-name": legacy_name,
    }
    columns = {"at": timestamp(3), "name": STRING, "id": INT, "note": STRING}
    table = create(java, columns, ["at", "name", "id"], ["at", "name"], options)
    table.write(java, [[at, "a b=c", id, f"old {id**9}"] for at in MOMENTS for id in range(1000)])
    table.write(java, [[at, "a b=c", 7, "new"] for at in MOMENTS])
    assert len(list(table.path.glob("*/*/bucket-0/index-*"))) == len(MOMENTS)
    table.check(native)
