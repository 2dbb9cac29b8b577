"""Refs, time travel, incremental reads, metadata tables, expiry and cleaning."""

import os
import shutil

import pytest

from tests.interop.column_types import INT, STRING, with_sorted_maps
from tests.interop.engines import rows_of
from tests.interop.iceberg.model import local

COLUMNS = {"id": INT, "part": INT, "note": STRING}
FILE_COLUMNS = (
    "content,file_path,file_format,spec_id,partition,record_count,file_size_in_bytes,value_counts,null_value_counts,"
    "lower_bounds,upper_bounds,equality_ids"
)
METADATA_TABLES = {
    "snapshots": "committed_at,snapshot_id,parent_id,operation,manifest_list,summary",
    "history": "made_current_at,snapshot_id,parent_id,is_current_ancestor",
    "refs": "name,type,snapshot_id,max_reference_age_in_ms,min_snapshots_to_keep,max_snapshot_age_in_ms",
    "metadata_log_entries": "timestamp,latest_snapshot_id,latest_schema_id,latest_sequence_number",
    "manifests": "content,path,length,partition_spec_id,added_snapshot_id,added_data_files_count,"
    "existing_data_files_count,deleted_data_files_count,added_delete_files_count,partition_summaries",
    "files": FILE_COLUMNS,
    "data_files": FILE_COLUMNS,
    "delete_files": FILE_COLUMNS,
    "entries": "status,snapshot_id,sequence_number,file_sequence_number",
    "partitions": "partition,spec_id,record_count,file_count,total_data_file_size_in_bytes,last_updated_snapshot_id,"
    "position_delete_record_count,position_delete_file_count,equality_delete_record_count,equality_delete_file_count",
}


def rows(ids):
    return [[id, id % 2, f"note {id}"] for id in ids]


def unordered(data):
    """Rows as text, with the entries of each map sorted."""
    return sorted(repr(list(map(with_sorted_maps, row, data.schema.types))) for row in rows_of(data))


def stored_files(table):
    """Without Hadoop's checksums, and the versions of the table's metadata."""
    return {str(file) for file in table.path.rglob("[!.]*") if file.suffix in (".parquet", ".avro", ".puffin")}


@pytest.fixture
def busy_table(create, native, java, spark):
    table = create(java, COLUMNS, partition_by=["part"], options={"write.delete.mode": "merge-on-read"})
    table.write(java, rows(range(10)))
    table.write(native, rows(range(10, 20)))
    native.run("tag", table.path, "early")
    native.compact(table)
    table.delete(spark, [("id", "<", 3)])
    native.run("branch", table.path, "side")
    native.write(table, rows([100]), flags=["--branch", "side"])
    table.delete(native, [("id", "=", 7)])
    table.delete_equal(java, ["id"], rows([12]))
    return table


def test_everyone_travels_in_time(create, everyone, native, java):
    table = create(native, COLUMNS)
    for engine, start in (native, 0), (java, 10), (native, 20):
        table.write(engine, rows(range(start, start + 5)))
    table.check_history(*everyone)
    for entry in table.metadata()["snapshot-log"]:
        actual = rows_of(native.scan(table, "--as-of", entry["timestamp-ms"]))
        assert sorted(actual) == table.history[entry["snapshot-id"]]


def test_a_snapshot_has_the_schema_of_its_time(create, native, java, spark):
    table = create(java, COLUMNS)
    table.write(native, rows(range(3)))
    snapshot = table.snapshot_id()
    native.alter(table, ("drop", "note"), ("add", "extra", "INT"))
    for engine in native, spark:
        assert sorted(engine.read(table, snapshot=snapshot)) == table.rows


def test_tags_and_branches_are_shared(create, native, java, spark, editor):
    table = create(java, COLUMNS)
    table.write(java, rows([1]))
    if editor is native:
        native.run("tag", table.path, "start")
        native.run("branch", table.path, "side")
    else:
        spark.execute(table, "ALTER TABLE {t} CREATE TAG start", "ALTER TABLE {t} CREATE BRANCH side")
    native.write(table, rows([2]), flags=["--branch", "side"])
    spark.execute(table, "INSERT INTO {t}.branch_side VALUES (3, 1, 'note 3')")
    native.write(table, rows([4]), flags=["--branch", "side"])
    table.check(native, java)
    for flag, name, ids in ("--tag", "start", [1]), ("--branch", "side", [1, 2, 3, 4]):
        assert (
            sorted(rows_of(native.scan(table, flag, name)))
            == sorted(spark.read(table, snapshot=f"'{name}'"))
            == rows(ids)
        )
    spark.call(table, "fast_forward", "branch => 'main'", "to => 'side'")
    table.commit(rows([1, 2, 3, 4]))
    table.check(native)


def test_work_goes_on_after_a_rollback(create, native, java, spark, editor):
    table = create(java, COLUMNS)
    table.write(java, rows([1]))
    snapshot = table.snapshot_id()
    table.write(native, rows([2]))
    if editor is native:
        native.run("rollback", table.path, "--snapshot", snapshot)
    else:
        spark.call(table, "rollback_to_snapshot", f"snapshot_id => {snapshot}")
    table.commit(rows([1]))
    table.write(native, rows([3]))
    table.write(java, rows([4]))
    table.check_history(native, java)
    assert unordered(native.scan(table, "--metadata", "history")) == unordered(spark.sql(table, "FROM {t}.history"))


def test_changes_equal_sparks(create, native, java, spark):
    table = create(java, COLUMNS, partition_by=["part"])
    table.write(java, rows(range(4)))
    start = table.snapshot_id()
    table.write(native, rows(range(4, 8)))
    native.compact(table)
    table.write(spark, rows(range(8, 10)))
    assert sorted(rows_of(native.scan(table, "--since", start))) == rows(range(4, 10))
    table.delete(native, [("part", "=", 1)])
    kind = "IF(_change_type = 'INSERT', '+I', '-D')"
    # Spark fails unless all of its change columns are read.
    theirs = spark.sql(table, f"SELECT id, _commit_snapshot_id, {kind}, _change_ordinal FROM {{t}}.changes")
    theirs = theirs.drop_columns("_change_ordinal")
    assert len(theirs) == 15
    assert unordered(native.scan(table, "--changes").select(["id", "_snapshot_id", "_row_kind"])) == unordered(theirs)


def test_carried_over_rows_cancel_as_in_sparks_changelog_view(create, native, java, spark):
    table = create(java, COLUMNS, partition_by=["part"])
    table.write(native, rows([*range(8), 2, 4]))
    table.delete(spark, [("id", "=", 1)])
    table.update(native, [("id", "<", 3)], note="note 2")
    table.delete(native, [("id", "=", 4)])
    spark.call(table, "create_changelog_view", "changelog_view => 'changes'")
    kind = "IF(_change_type = 'INSERT', '+I', '-D')"
    theirs = spark.sql(table, f"SELECT id, note, _commit_snapshot_id, {kind} FROM changes")
    assert len(theirs) == 15
    ours = native.scan(table, "--changes").select(["id", "note", "_snapshot_id", "_row_kind"])
    assert unordered(ours) == unordered(theirs)


def test_metadata_tables_equal_sparks(busy_table, native, spark):
    for name, columns in METADATA_TABLES.items():
        theirs = spark.sql(busy_table, f"SELECT {columns} FROM {{t}}.{name}")
        assert len(theirs) > 0
        assert unordered(native.scan(busy_table, "--metadata", name, "--columns", columns)) == unordered(theirs), name


def test_expiry_leaves_what_sparks_leaves(busy_table, native, java, spark, tmp_path):
    table = busy_table
    native.compact(table)
    before = stored_files(table)
    shutil.copytree(table.path, tmp_path / "saved")
    spark.call(table, "expire_snapshots", "older_than => TIMESTAMP '2200-01-01 00:00:00'", "retain_last => 1")
    files, snapshots = stored_files(table), table.metadata()["snapshots"]
    assert files < before
    shutil.rmtree(table.path)
    shutil.copytree(tmp_path / "saved", table.path)
    native.run("expire", table.path, "--keep-last", 1, "--older-than", "0s")
    assert stored_files(table) == files
    assert table.metadata()["snapshots"] == snapshots
    table.check(native, java, spark)
    assert sorted(spark.read(table, snapshot="'early'")) == rows(range(20))
    assert sorted(spark.read(table, snapshot="'side'")) == rows([*range(3, 20), 100])


def test_cleaning_keeps_every_file_of_sparks(busy_table, native, java, spark):
    table = busy_table
    spark.call(table, "compute_table_stats")
    spark.call(table, "compute_partition_stats")
    stray = table.path / "data/part=0/stray.parquet"
    shutil.copy(local(java.files(table)[0]["path"]), stray)
    before = set(table.path.rglob("[!.]*"))
    for file in before:
        os.utime(file, (1e9, 1e9))
    native.run("clean", table.path)
    assert before - set(table.path.rglob("[!.]*")) == {stray}
    table.write(native, rows([50]))
    assert len(table.metadata()["statistics"]) == len(table.metadata()["partition-statistics"]) == 1
    table.check(spark)
