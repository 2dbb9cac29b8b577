"""Both engines write to and compact one table."""

import random

import pytest

from tests.interop.column_types import BIGINT, DATE, INT, STRING, timestamp

COLUMNS = {"day": DATE, "id": BIGINT, "version": INT, "at": timestamp(3), "note": STRING}
KEY = ["day", "id"]
LAYOUTS = {
    "append": {},
    "append-partitioned": {"partition_by": ["day"]},
    "append-bucket-key": {"partition_by": ["day"], "options": {"bucket": "3", "bucket-key": "id"}},
    "fixed-buckets": {"primary_key": KEY, "options": {"bucket": "3"}},
    "fixed-buckets-partitioned": {"primary_key": KEY, "partition_by": ["day"], "options": {"bucket": "2"}},
    "dynamic-buckets": {"primary_key": KEY, "options": {"dynamic-bucket.target-row-num": "25"}},
    "dynamic-buckets-partitioned": {
        "primary_key": KEY,
        "partition_by": ["day"],
        "options": {"dynamic-bucket.target-row-num": "10"},
    },
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def random_rows(rng, count=50, days=(19_000, 19_001, 19_002)):
    return [
        [
            rng.choice(days),
            rng.randrange(-10, 30),
            rng.choice([None, *range(4)]),
            rng.randrange(3) * 10**6,
            f"note {rng.random()}",
        ]
        for _ in range(count)
    ]


def write_changes(table, engine, rng):
    rows = random_rows(rng)
    kinds = rng.choices(["+I", "+U", "-U", "-D"], [4, 2, 1, 1], k=len(rows)) if table.primary_key else ()
    table.write(engine, rows, kinds)


@each_layout
def test_one_engine_writes_and_compacts_and_the_other_reads(create, first, second, java, layout):
    rng = random.Random(1)
    table = create(first, COLUMNS, **layout)
    table.check(second)
    for _ in range(3):
        write_changes(table, first, rng)
    table.check(second)
    first.compact(table)
    table.check(second)
    assert table.snapshot()["commitKind"] == "COMPACT"
    assert table.snapshot()["totalRecordCount"] == sum(file["rows"] for file in java.files(table)) == len(table.rows)


@each_layout
def test_engines_take_turns(create, first, second, native, layout):
    rng = random.Random(2)
    table = create(first, COLUMNS, **layout)
    for step in range(7):
        write_changes(table, (first, second)[step % 2], rng)
        if step in (1, 4):
            (first, second)[step // 4].compact(table)
    table.check(first, second)
    table.check(first, second, where=[("day", "=", 19_001), ("id", ">", 5), ("version", "<", 2)])
    assert native.count(table) == len(table.rows)
    table.check_history(first)


@each_layout
def test_overwrite_replaces_the_partitions_written(create, first, second, layout):
    rng = random.Random(3)
    table = create(second, COLUMNS, **layout)
    write_changes(table, second, rng)
    table.write(first, random_rows(rng, count=15, days=[19_001]), overwrite=True)
    assert table.snapshot()["commitKind"] == "OVERWRITE"
    table.check(second)
    write_changes(table, second, rng)
    table.check(first, second)


@pytest.mark.parametrize("fields", ["version", "at,version"])
def test_the_sequence_field_decides(create, first, second, fields):
    rng = random.Random(4)
    table = create(first, COLUMNS, KEY, options={"bucket": "2", "sequence.field": fields})
    for engine in (first, second, first):
        table.write(engine, random_rows(rng, count=150))
    table.check(first, second)
    first.compact(table)
    table.write(second, random_rows(rng, count=150))
    table.write(first, random_rows(rng), ["-D"] * 50)
    table.check(first, second)


def test_compaction_during_writes_leaves_levels_that_java_accepts(create, native, java):
    rng = random.Random(5)
    table = create(native, COLUMNS, KEY, options={"bucket": "1", "num-sorted-run.compaction-trigger": "3"})
    for _ in range(12):
        write_changes(table, native, rng)
        table.check(java)
    assert len(java.files(table)) <= 3
    for _ in range(4):
        write_changes(table, java, rng)
    table.check(native, java)


def test_one_table_mixes_file_formats(create, native, java):
    rng = random.Random(6)
    table = create(java, COLUMNS, KEY, options={"bucket": "1", "write-only": "true"})
    for file_format in ("orc", "avro", "parquet"):
        java.alter(table, ("set", "file.format", file_format))
        write_changes(table, java, rng)
        write_changes(table, native, rng)
    assert {file.suffix for file in table.data_files()} == {".orc", ".avro", ".parquet"}
    table.check(native, java)
    native.compact(table)
    table.check(native, java)


@pytest.mark.parametrize("bitmap64", ["false", "true"])
@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_limno_honours_javas_deletion_vectors(create, native, java, file_format, bitmap64):
    options = {"deletion-vectors.enabled": "true", "deletion-vectors.bitmap64": bitmap64}
    table = create(
        java, {"id": INT, "note": STRING}, ["id"], options={"bucket": "2", "file.format": file_format} | options
    )
    table.write(java, [[id, None if id % 7 == 0 else f"old {id**5}"] for id in range(20_000)])
    table.write(java, [[id, "new"] for id in [*range(0, 700, 7), *range(9_000, 9_300)]])
    table.write(java, [[id, None] for id in range(19_900, 20_000)], ["-D"] * 100)
    assert list(table.path.glob("index/index-*"))
    table.check(native)
    table.check(native, where=[("id", ">=", 9_200), ("id", "<", 9_400)])
    assert table.check(native, where=[("id", "<", 700), ("note", "IS", None)]) == []
    assert native.count(table) == len(table.rows)


@pytest.mark.parametrize(
    "option", ["metadata.iceberg.storage=table-location", "write.sequence-number-init-mode=snapshot"]
)
def test_tables_that_limno_would_leave_wrong_are_not_written(create, java, limno, tmp_path, option):
    key, value = option.split("=")
    table = create(java, {"id": BIGINT, "name": STRING}, ["id"], options={"bucket": "4", key: value})
    table.write(java, [[id, "old"] for id in range(20)])
    files = sorted(table.path.rglob("*"))
    (tmp_path / "rows.csv").write_text("id,name\n1,new\n")
    for command in (["write", table.path, tmp_path / "rows.csv"], ["optimize", table.path, "--full"]):
        result = limno(*command, check=False)
        assert result.returncode == 1
        assert option in result.stderr.decode()
    assert sorted(table.path.rglob("*")) == files
    assert all(limno("count", table.path, "--where", f"id = {id}").stdout == b"1\n" for id in range(20))
