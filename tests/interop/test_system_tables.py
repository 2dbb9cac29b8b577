"""Limno's system tables have the columns, types and rows of Java's."""

import json
import re

import pyarrow as pa
import pytest

from tests.interop.column_types import ATOMIC_TYPES, BIGINT, DATE, INT, STRING, array, sample_rows
from tests.interop.engines import rows_of

LISTINGS = [
    "snapshots",
    "schemas",
    "options",
    "aggregation_fields",
    "tags",
    "branches",
    "consumers",
    "statistics",
    "manifests",
    "table_indexes",
    "partitions",
    "buckets",
    "files",
    "file_key_ranges",
    "file_indexes",
]
ROW_VIEWS = ["ro", "audit_log", "binlog"]
JSON_COLUMNS = {"fields", "options", "colstat"}
ARROW_TYPES = {
    "BIGINT": pa.int64(),
    "INT": pa.int32(),
    "BOOLEAN": pa.bool_(),
    "STRING": pa.string(),
    "TIMESTAMP(3)": pa.timestamp("ms"),
}


def comparable(columns, rows):
    def cell(name, value):
        if name == "create_time" and value:
            return repr(value // 10**6)  # Java leaves nanoseconds in this TIMESTAMP(3).
        return json.dumps(json.loads(value), sort_keys=True) if name in JSON_COLUMNS and value else repr(value)

    return sorted([(name, cell(name, value)) for name, value in zip(columns, row, strict=True)] for row in rows)


@pytest.fixture
def compare(native, java):
    """Compares one system table, and returns its rows."""

    def check(table, name, *flags, options=None):
        expected = java.peer.call("Changes.scan", table=table.path, system=name, options=options or {})
        actual = native.scan(table, "--metadata", name, *flags)
        assert actual.column_names == [column for column, _ in expected["columns"]], name
        for field, (_, sql) in zip(actual.schema, expected["columns"], strict=True):
            assert field.nullable != sql.endswith(" NOT NULL") or field.name == "_ROW_ID", (name, field)
            assert field.type == ARROW_TYPES.get(re.sub(" NOT NULL$", "", sql), field.type), (name, field)
        rows = rows_of(actual)
        assert comparable(actual.column_names, rows) == comparable(actual.column_names, expected["rows"]), name
        return rows

    return check


def test_every_table_of_a_long_history(create, java, compare):
    options = {
        "deletion-vectors.enabled": "true",
        "changelog-producer": "lookup",
        "merge-engine": "aggregation",
        "fields.total.aggregate-function": "sum",
        "file-index.bitmap.columns": "note",
        "file-index.bloom-filter.columns": "total",
    }
    columns = {"id": INT, "day": DATE, "region": STRING, "total": INT, "note": STRING}
    table = create(java, columns, ["id", "day", "region"], ["day", "region"], options)
    java.write(table, [[id, 19000 + id % 2, "north", id, f"note {id}"] for id in range(40)], [], False)
    java.peer.call("Changes.tag", table=table.path, name="plain")
    java.write(table, [[1, 19001, "north", 5, None], [50, 19001, "a/b", None, "x"]], [], False)
    java.peer.call("Changes.tag", table=table.path, name="mortal", millis=90_061_500)
    java.peer.call("Changes.branch", table=table.path, name="side", tag="plain")
    java.alter(table, ["add", "extra", "INT"], ["retype", "total", "BIGINT"])
    java.write(table, [[2, 19000, "north", 7, "y", 1]], [], False)
    java.peer.call("Changes.analyze", table=table.path)
    java.peer.call("Changes.follow", table=table.path, options={"consumer-id": "job"})
    for name in LISTINGS + ROW_VIEWS:
        assert compare(table, name), name
    for name in ["manifests", "table_indexes", "partitions", "files", *ROW_VIEWS]:
        assert compare(table, name, "--tag", "mortal", options={"scan.tag-name": "mortal"}), name


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "primary-key"])
def test_an_empty_table_and_one_that_limno_wrote(create, native, compare, primary_key):
    table = create(native, {"id": INT, "tags": array(STRING)}, primary_key)
    for name in LISTINGS + ROW_VIEWS:
        compare(table, name)
    table.write(native, [[1, ["a"]], [2, None]])
    table.write(native, [[2, []], [3, ["b", "c"]]])
    for name in LISTINGS + ROW_VIEWS:
        compare(table, name)


def test_the_bounds_of_every_type(create, java, compare):
    # Java prints the address of a binary bound.
    types = [type for type in ATOMIC_TYPES if type.arrow != pa.binary()]
    columns = {"id": INT} | {f"c{at}": type for at, type in enumerate(types)}
    table = create(java, columns, ["id"], options={"bucket": "1", "fields.c1.stats-mode": "none"})
    table.write(java, sample_rows(columns, range(9)))
    assert compare(table, "files")
    assert compare(table, "aggregation_fields")


def test_views_of_files_that_wait_for_compaction(create, java, compare):
    options = {"bucket": "2", "write-only": "true", "table-read.sequence-number.enabled": "true"}
    table = create(java, {"id": INT, "v": STRING}, ["id"], options=options)
    table.write(java, [[id, "old"] for id in range(6)])
    java.compact(table)
    table.write(java, [[1, "new"], [2, "old"], [9, "new"]], ["+U", "-D", "+I"])
    assert sorted(compare(table, "ro")) == [[id, "old"] for id in range(6)]
    assert {row[0] for row in compare(table, "audit_log")} == {"+I", "+U", "-D"}
    assert len(compare(table, "binlog")) == 7


def test_a_binlog_pairs_updates(create, java, compare):
    table = create(java, {"id": INT, "v": STRING}, ["id"], options={"bucket": "1", "changelog-producer": "lookup"})
    table.write(java, [[1, "a"], [2, "a"]])
    table.write(java, [[1, None], [2, "a"], [3, "b"]], ["+I", "-D", "+I"])
    between = {"incremental-between": f"2,{table.snapshot_id()}"}
    assert ["+U", [1, 1], ["a", None]] in compare(table, "binlog", "--since", 2, options=between)


def test_row_tracking(create, native, java, compare):
    table = create(java, {"id": BIGINT, "v": STRING}, options={"row-tracking.enabled": "true"})
    table.write(java, [[10, "a"], [11, "b"]])
    table.write(java, [[12, "c"]])
    java.peer.call("Changes.writeTracked", table=table.path, rows=[[13, "moved", 70, 1], [14, "changed", 71, None]])
    assert sorted(row[2:] for row in compare(table, "row_tracking")) == [[0, 1], [1, 1], [2, 2], [70, 1], [71, 3]]
    assert native.scan(table, "--metadata", "row_tracking", "--where", "_ROW_ID = 1")["id"].to_pylist() == [11]
    compare(table, "files")
    compare(table, "manifests")
