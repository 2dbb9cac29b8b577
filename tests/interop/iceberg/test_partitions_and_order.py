"""Transforms, partition evolution, sort orders and where files go."""

import random
import re
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from tests.interop.column_types import BIGINT, BOOLEAN, BYTES, DATE, DOUBLE, INT, STRING, decimal, nanos, sample_rows
from tests.interop.iceberg.column_types import FIXED, INSTANT, NANO_TYPES, TIME, TIMESTAMP, UUID
from tests.interop.iceberg.model import local

TIMESTAMPS = [TIMESTAMP, INSTANT, *NANO_TYPES]
NUMBERS = [INT, BIGINT, decimal(9, 2), decimal(38, 18)]
# Truncating the lowest decimal of a precision would overflow it.
DECIMALS = [replace(type, samples=type.samples[1:]) for type in NUMBERS[2:]]
HASHED = [*NUMBERS, STRING, BYTES, FIXED, UUID, DATE, TIME, *TIMESTAMPS]
TRANSFORMS = {
    # Java writes a manifest that nobody can read for a partition of a fixed.
    "{}": [*(type for type in HASHED if type is not FIXED), BOOLEAN, DOUBLE],
    "bucket(7, {})": HASHED,
    "truncate(4, {})": [INT, BIGINT, *DECIMALS, STRING, BYTES],
    "year({})": [DATE, *TIMESTAMPS],
    "month({})": [DATE, *TIMESTAMPS],
    "day({})": [DATE, *TIMESTAMPS],
    "hour({})": TIMESTAMPS,
}
EVENTS = {"id": INT, "kind": STRING, "moment": INSTANT}


def events(ids):
    return [
        [id, ["a", "b/c=d", "é f", None][id % 4], nanos("1969-12-30 20:00:00") + id * 5 * 3600 * 10**9] for id in ids
    ]


def partitions(java, table):
    return sorted(repr((file["partition"], file["rows"])) for file in java.files(table))


@pytest.mark.parametrize(
    ("transform", "type"), [(transform, type) for transform in TRANSFORMS for type in TRANSFORMS[transform]], ids=str
)
def test_rows_land_in_javas_partitions(create, native, java, transform, type):
    columns = {"id": INT, "c": type}
    rows = sample_rows(columns, range(12))
    ours, theirs = (create(each, columns, partition_by=[transform.format("c")], version=3) for each in (native, java))
    ours.write(native, rows)
    theirs.write(java, rows)
    assert ours.metadata()["partition-specs"] == theirs.metadata()["partition-specs"]
    assert partitions(java, ours) == partitions(java, theirs)
    ours.check(java)
    for op, value in [("=", type.samples[1]), ("<", type.samples[1]), (">=", type.samples[-2]), ("IS", None)]:
        if type is not UUID or op in ("=", "IS"):
            theirs.check(native, where=[("c", op, value)])


@pytest.mark.parametrize("version", [1, 2, 3])
def test_everyone_filters_limnos_partitions(create, everyone, native, version):
    table = create(native, EVENTS, partition_by=["kind", "day(moment)", "bucket(2, id)"], version=version)
    table.write(native, events(range(16)))
    table.check(*everyone)
    table.check(*everyone, where=[("kind", "=", "b/c=d"), ("id", "=", 5)])


def test_limno_filters_pyicebergs_partitions(create, native, pyiceberg):
    table = create(pyiceberg, EVENTS, partition_by=["kind", "day(moment)", "bucket(2, id)"])
    table.write(pyiceberg, events(range(16)))
    table.check(native)
    for column, cell in zip(EVENTS, table.rows[5], strict=True):
        table.check(native, where=[(column, "=", cell)])


@pytest.mark.parametrize("version", [1, 2])
def test_partitioning_evolves(create, everyone, native, java, spark, editor, version):
    table = create(editor, EVENTS, partition_by=["kind"], version=version)
    table.write(java, events(range(8)))
    if editor is native:
        native.run("alter", table.path, "--partition-by", "month(moment)")
    else:
        spark.execute(table, "ALTER TABLE {t} REPLACE PARTITION FIELD kind WITH months(moment)")
    table.write(java, events(range(8, 12)))
    table.write(native, events(range(2, 10)))
    assert {file["spec"] for file in java.files(table)} == {0, 1}
    table.check(*everyone, where=[("kind", "=", "a")])
    table.check(native, java, where=[("moment", "<", 0)])
    native.optimize(table, "--full")
    assert {file["spec"] for file in java.files(table)} == {1}
    table.check(native, java, spark)


def test_an_overwrite_replaces_the_partitions_that_it_touches(create, native, java, editor):
    table = create(editor, EVENTS, partition_by=["kind"])
    table.write(java, events(range(8)))
    table.write(editor, events([100, 103]), overwrite=True)
    assert len(table.rows) == 6
    table.check_history(native, java)


@pytest.mark.parametrize("ordered_by", ["limno", "spark"])
def test_files_keep_the_sort_order(create, native, java, spark, ordered_by):
    table = create(native, {"id": INT, "kind": STRING})
    if ordered_by == "limno":
        native.run("alter", table.path, "--sort-by", "kind DESC NULLS LAST, id")
    else:
        spark.execute(table, "ALTER TABLE {t} WRITE ORDERED BY kind DESC NULLS LAST, id")
    metadata = table.metadata()
    (order,) = (each for each in metadata["sort-orders"] if each["order-id"] == metadata["default-sort-order-id"])
    assert order["fields"] == [
        {"transform": "identity", "source-id": 2, "direction": "desc", "null-order": "nulls-last"},
        {"transform": "identity", "source-id": 1, "direction": "asc", "null-order": "nulls-first"},
    ]

    def check_the_only_file():
        (file,) = java.files(table)
        assert file["sort_order"] == order["order-id"]
        stored = [list(row.values()) for row in pq.read_table(local(file["path"])).to_pylist()]
        assert stored == sorted(table.rows, key=lambda row: (["b", "a", None].index(row[1]), row[0]))

    rows = [[id, ["a", "b", None][id % 3]] for id in random.Random(1).sample(range(300), 300)]
    table.write(native, rows[:100])
    check_the_only_file()
    table.write(spark, rows[100:200])
    table.write(java, rows[200:])
    native.optimize(table, "--full")
    check_the_only_file()


def test_clustering_keeps_the_rows(create, everyone, native, java):
    table = create(java, EVENTS)
    table.write(java, events(range(200)))
    before = table.snapshot_id()
    native.optimize(table, "--cluster-by", "kind,moment")
    assert table.snapshot_id() != before
    table.check(*everyone)


@pytest.mark.parametrize("object_storage", ["false", "true"])
def test_data_goes_where_java_puts_it(create, native, java, tmp_path, object_storage):
    options = {"write.data.path": str(tmp_path), "write.object-storage.enabled": object_storage}
    table = create(java, EVENTS, partition_by=["kind", "day(moment)"], options=options)
    folders = []
    for engine in java, native:
        known = {file["path"] for file in java.files(table)}
        table.write(engine, events(range(4)))
        paths = [local(file["path"]).relative_to(tmp_path) for file in java.files(table) if file["path"] not in known]
        # The object-storage layout starts with folders of bits from a hash of the file's name.
        folders.append(sorted(re.sub(r"^([01]{4}/){3}[01]{8}/", "hash/", str(path.parent)) for path in paths))
    assert folders[0] == folders[1]
    table.check(native, java)
