"""Position deletes, deletion vectors, equality deletes and row lineage, with engines taking turns."""

import json
import random

import pytest

from tests.interop.column_types import INT, STRING, sample_rows
from tests.interop.engines import rows_of
from tests.interop.iceberg.column_types import ATOMIC_TYPES, NANO_TYPES, columns_of
from tests.interop.iceberg.model import Table

COLUMNS = {"id": INT, "part": INT, "note": STRING}
MERGE_ON_READ = {f"write.{command}.mode": "merge-on-read" for command in ("delete", "update", "merge")}
FILE_FORMATS = ["parquet", "orc", "avro"]


def rows(ids, note="first"):
    return [[id, id % 2, None if id % 5 == 0 else note] for id in ids]


def between(low, high):
    return [("id", ">=", low), ("id", "<=", high)]


def marks(version, file_format="parquet"):
    return {("POSITION_DELETES", "PUFFIN" if version == 3 else file_format.upper())}


def lineage(engine, table):
    """For each id: the row's id and the sequence number of its last change."""
    columns = "id,_row_id,_last_updated_sequence_number"
    data = (
        engine.scan(table, "--columns", columns)
        if engine.name == "limno"
        else engine.sql(table, f"SELECT {columns} FROM {{t}}")
    )
    return {id: tuple(rest) for id, *rest in rows_of(data)}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_everyone_reads_limnos_copy_on_write(create, everyone, native, java, version):
    options = dict.fromkeys(MERGE_ON_READ, "copy-on-write")
    table = create(native, COLUMNS, partition_by=["part"], options=options, version=version)
    table.write(native, rows(range(30)))
    table.delete(native, between(3, 9))
    table.update(native, between(8, 12), note="changed", part=1)
    assert not java.delete_kinds(table)
    table.check(*everyone)


@pytest.mark.parametrize("version", [2, 3])
def test_everyone_reads_limnos_marked_rows(create, everyone, native, java, version):
    table = create(native, COLUMNS, partition_by=["part"], options=MERGE_ON_READ, version=version)
    table.write(native, rows(range(30)))
    table.delete(native, between(3, 9))
    table.update(native, between(8, 12), note="changed")
    table.delete(native, [("note", "IS", None)])
    assert java.delete_kinds(table) == marks(version)
    table.check(*everyone)
    native.optimize(table, "--full")
    assert native.info(table)["delete_files"] == 0
    table.check(*everyone)
    table.check_history(native, java)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_spark_and_limno_mark_rows_of_the_same_files(create, native, java, spark, file_format, version):
    table = create(
        java, COLUMNS, partition_by=["part"], options=MERGE_ON_READ, version=version, file_format=file_format
    )
    table.write(java, rows(range(40)))
    for turn, engine in enumerate([spark, native, spark, native]):
        table.delete(engine, between(turn * 7, turn * 7 + 3))
    assert java.delete_kinds(table) == marks(version, file_format)
    assert native.count(table) == 24
    table.check(spark)
    table.check_history(native, java)


def test_position_files_of_a_whole_partition_become_deletion_vectors(create, native, java, spark, duckdb):
    table = create(java, COLUMNS, options=MERGE_ON_READ | {"write.delete.granularity": "partition"})
    for start in 0, 20:
        table.write(java, rows(range(start, start + 20)))
    table.delete(spark, between(15, 25))
    native.alter(table, ("set", "format-version", "3"))
    table.delete(native, between(2, 4))
    assert java.delete_kinds(table) == marks(2) | marks(3)
    table.check(native, java, spark, duckdb)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_upserts_alternate(create, first, second, native, java, file_format, version):
    table = create(first, COLUMNS, ["id", "part"], ["part"], version=version, file_format=file_format)
    table.write(first, rows(range(30)))
    table.write(second, rows(range(20, 40), "second"))
    table.write(first, rows(range(15, 25), "third"), ["-D", "+U"] * 5)
    table.write(second, rows(range(10, 18), "fourth"), ["+I", "-D"] * 4)
    assert ("EQUALITY_DELETES", file_format.upper()) in java.delete_kinds(table)
    table.check_history(native, java)
    native.optimize(table, "--full")
    assert not java.delete_kinds(table)
    table.check(native, java)


def test_spark_and_duckdb_read_upserts_that_repeat_a_key(create, native, java, spark, duckdb):
    table = create(native, COLUMNS, ["id"])
    table.write(native, rows(range(20)))
    table.write(native, rows([1, 2, 3, 30], "second") + rows([2, 30], "third"))
    table.write(native, rows([3, 4, 4, 31, 31], "fourth"), ["-D", "-D", "+I", "+I", "-D"])
    table.check(native, java, spark, duckdb)


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_equality_deletes_match_on_every_type(create, native, java, file_format):
    columns = columns_of(ATOMIC_TYPES + NANO_TYPES)
    table = create(java, columns, version=3, file_format=file_format)
    for number, name in enumerate(list(columns)[1:]):
        table.write(java, sample_rows(columns, range(number * 10, number * 10 + 10)))
        table.delete_equal(java, [name], sample_rows(columns, [number]))
    table.delete_equal(java, list(columns)[1:], table.rows[::2])
    assert table.rows
    table.check_history(native)


def test_equality_deletes_reach_only_older_rows_and_outlive_their_column(create, native, java, spark):
    table = create(java, COLUMNS)
    table.write(java, rows(range(60)))
    table.delete_equal(java, ["id"], rows(range(10, 50)))
    table.delete_equal(java, ["part", "note"], [[0, 1, None]])
    table.write(native, rows([10, 15]))
    spark.alter(table, ("rename", "id", "key"))
    table.reshape({"key": INT, "part": INT, "note": STRING})
    table.check(native, java)
    native.alter(table, ("drop", "note"))
    table.reshape({"key": INT, "part": INT}, lambda row: row[:2])
    assert len(table.check(native)) == 20
    native.optimize(table, "--full")
    table.check(native, java, spark)


def test_an_unpartitioned_equality_delete_reaches_every_partition(create, native, java, spark):
    table = create(java, COLUMNS, partition_by=["part"])
    table.write(java, rows(range(20)))
    spark.execute(table, "ALTER TABLE {t} DROP PARTITION FIELD part")
    table.delete_equal(java, ["id"], rows(range(5, 10)))
    table.check(native, java)
    native.optimize(table, "--full")
    table.check(native, java)


@pytest.mark.parametrize("version", [2, 3])
def test_minor_optimizing_turns_equality_deletes_into_marks(create, everyone, native, java, version):
    """The first file is too large to count as a fragment, so it stays."""
    options = {"self-optimizing.target-size": "40000", "self-optimizing.minor.trigger.file-count": "4"}
    table = create(java, COLUMNS, options=options, version=version)
    draw = random.Random(1).randbytes
    table.write(java, [[id, 0, draw(40).hex()] for id in range(1000)])
    (segment,) = java.files(table)
    for start in range(0, 30, 10):
        table.delete_equal(java, ["id"], rows(range(start, start + 5)))
        table.write(java, rows(range(start, start + 3), "again"))
    native.optimize(table)
    assert java.delete_kinds(table) == marks(version)
    assert segment["path"] in [file["path"] for file in java.files(table)]
    assert len(java.files(table)) == 2
    table.check(*everyone)


@pytest.mark.parametrize("mode", ["copy-on-write", "merge-on-read"])
@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_row_lineage_survives_limnos_rewrites(create, native, java, spark, file_format, mode):
    table = create(java, COLUMNS, options=dict.fromkeys(MERGE_ON_READ, mode), version=3, file_format=file_format)
    table.write(java, rows(range(10)))
    table.write(native, rows(range(10, 20)))
    expected = {id: (id, 1 + id // 10) for id in range(20)}
    assert lineage(native, table) == expected
    table.update(spark, between(2, 3), note="by spark")
    table.update(native, between(12, 13), note="by limno")
    table.delete(native, between(9, 10))
    expected |= {2: (2, 3), 3: (3, 3), 12: (12, 4), 13: (13, 4)}
    del expected[9], expected[10]
    assert lineage(native, table) == lineage(spark, table) == expected
    native.optimize(table, "--full")
    next_id, sequence = table.metadata()["next-row-id"], table.metadata()["last-sequence-number"] + 1
    table.write(native, rows([20]))
    assert lineage(native, table) == lineage(spark, table) == expected | {20: (next_id, sequence)}


def test_an_upgrade_gives_old_rows_ids(create, native, java, spark, editor):
    table = create(java, COLUMNS, version=1)
    table.write(java, rows(range(10)))
    editor.alter(table, ("set", "format-version", "3"))
    table.write(editor, rows(range(10, 15)))
    before = lineage(spark, table)
    assert sorted(row_id for row_id, _ in before.values()) == list(range(15))
    assert lineage(native, table) == before
    native.optimize(table, "--full")
    assert lineage(spark, table) == before


@pytest.mark.parametrize("version", [2, 3])
def test_spark_and_limno_take_turns(create, everyone, native, java, spark, version):
    table = create(spark, COLUMNS, partition_by=["bucket(2, id)"], options=MERGE_ON_READ, version=version)
    for turn, (one, other) in enumerate([(spark, native), (native, spark)]):
        start = turn * 100
        table.write(one, rows(range(start, start + 50)))
        table.update(other, between(10, start + 20), note=f"turn {turn}")
        table.delete(one, between(start + 15, start + 25))
        other.compact(table)
        table.delete(other, between(start + 40, start + 42))
        table.check(one)
    spark.call(table, "rewrite_position_delete_files", "options => map('rewrite-all', 'true')")
    spark.call(table, "rewrite_manifests")
    table.write(native, rows([500]))
    table.check(*everyone)
    table.check_history(native, java)


def test_others_read_sorted_upserts_by_a_key_inside_a_row(warehouse, native, spark):
    table = Table(warehouse / "db" / "nested_key", {}, [], [], {})
    definition = ["--schema", "v INT, who ROW<note STRING, id INT>", "--primary-key", "who.id", "--sort-by", "v DESC"]
    native.run("create", table.path, "--format", "iceberg", *definition)
    source = warehouse / "nested_key.jsonl"
    for rows in [(1, 10), (2, 20), (3, 30)], [(1, 11), (2, 21), (1, 12)]:
        source.write_text("".join(json.dumps({"v": v, "who": {"id": id, "note": "n"}}) + "\n" for id, v in rows))
        native.run("write", table.path, source)
    assert rows_of(spark.sql(table, "SELECT who.id, v FROM {t} ORDER BY 1")) == [[1, 12], [2, 21], [3, 30]]
