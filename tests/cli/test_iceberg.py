"""The commands and flags that Iceberg tables add."""

import datetime
import io
import json
import os
import re
import shlex
import shutil
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def run(limno):
    return lambda line: limno(*shlex.split(line)).stdout.decode()


@pytest.fixture
def rows(run):
    return lambda flags="t": sorted(run(f"scan {flags} --output csv").splitlines()[1:])


@pytest.fixture
def ids(run, save):
    """The snapshots of three appends, which write the ids 1 to 4."""
    for lines in ["1,open\n2,open", "3,open", "4,paid"]:
        save("in.csv", f"id,status\n{lines}\n")
        run("write t in.csv --create --format iceberg")
    return [snapshot["snapshot_id"] for snapshot in json.loads(run("history t --json"))]


def test_create_takes_transforms_and_a_sort_order(run, save):
    save("in.csv", "id,at\n1,2024-03-01 10:00:00\n1,2024-03-02 10:00:00\n")
    flags = "--format iceberg --schema 'id SMALLINT, at TIMESTAMP(3)'"
    flags += " --partition-by 'day(at),bucket(16,id)' --sort-by 'at DESC,id'"
    run(f"create t {flags}")
    run(f"write t in.csv --create {flags.replace('day(', 'days(').replace('DESC', 'desc nulls last')}")
    info = json.loads(run("info t --json"))
    assert (info["format"], info["partition_by"], info["partitions"]) == ("iceberg", ["day(at)", "bucket(16, id)"], 2)
    assert info["sort_by"] == ["at DESC", "id"]
    assert re.search(r"Sorted by +at DESC, id\n", run("info t"))


def test_a_key_makes_writes_upserts(run, save, rows):
    save("1.csv", "id,v\n1,a\n2,a\n")
    save("2.csv", "op,id,v\n+U,1,b\n-D,2,\n")
    run("write t 1.csv --create --format iceberg --primary-key id")
    run("write t 2.csv --row-kind op")
    assert rows() == ["1,b"]


def test_delete_and_update(run, rows, ids):
    assert run("delete t --where 'id = 1'").startswith("Deleted 1 row from t")
    assert run("delete t --where 'id = 1'").endswith("nothing to commit\n")
    assert run("""update t --set "status='a, b'" id=-7 --where 'id = 2'""").startswith("Updated 1 row of t")
    run("update t --set status=NULL --set id=9 --where 'id = 3'")
    assert rows() == ['-7,"a, b"', "4,paid", "9,"]
    # The first delete carries row 2 over to a new file, which is no change.
    changes = ["+I,-7", "+I,9", "-D,1", "-D,2", "-D,3"]
    assert rows(f"t --changes --since {ids[2]} --columns _row_kind,id") == changes


@pytest.mark.usefixtures("ids")
def test_alter_applies_its_flags_in_order_in_one_commit(run, rows):
    before = len(list(Path("t/metadata").iterdir()))
    run(
        """alter t --set format-version=3 --rename status=old --add "status STRING DEFAULT 'new'" --rename old=older """
        "--add 'r ROW<a INT>' --add 'r.b INT' --drop r.a --retype 'r.b BIGINT' --move 'status FIRST' --drop older "
        "--partition-by 'bucket(4, id)' --sort-by id --set owner=me --set team=us --unset owner"
    )
    assert len(list(Path("t/metadata").iterdir())) == before + 1
    info = json.loads(run("info t --json"))
    assert [tuple(column.values()) for column in info["columns"]] == [
        ("status", "STRING"),
        ("id", "BIGINT"),
        ("r", "ROW<`b` BIGINT>"),
    ]
    assert (info["partition_by"], info["sort_by"]) == (["bucket(4, id)"], ["id"])
    assert (info["options"].get("owner"), info["options"]["team"]) == (None, "us")
    assert rows("t --where 'id = 4'") == ["new,4,"]
    run("alter t --partition-by '' --sort-by ''")
    info = json.loads(run("info t --json"))
    assert info["partition_by"] == info["sort_by"] == []


def test_tags_branches_and_rollback(run, ids):
    run(f"tag t first --snapshot {ids[0]} --max-age 7d")
    assert json.loads(run("tag t --json")) == [{"name": "first", "snapshot_id": ids[0], "max_age_millis": 604_800_000}]
    assert re.search(f"first +{ids[0]} +7d", run("tag t"))
    run("branch t audit")
    run("write t in.csv --branch audit")
    assert [run(f"count t {flags}") for flags in ["--tag first", "", "--branch audit"]] == ["2\n", "4\n", "5\n"]
    run("branch t audit --fast-forward")
    assert run("count t") == "5\n"
    run("branch t audit --drop")
    run("tag t first --drop")
    run(f"rollback t --snapshot {ids[1]}")
    assert json.loads(run("tag t --json")) == []
    assert [(ref["name"], ref["snapshot_id"]) for ref in json.loads(run("branch t --json"))] == [("main", ids[1])]


def test_incremental_scans_metadata_tables_and_hidden_columns(run, rows, ids):
    assert rows(f"t --since {ids[0]}") == ["3,open", "4,paid"]
    assert rows("t$snapshots --columns snapshot_id") == sorted(map(str, ids))
    assert run("count t --metadata files --where 'record_count = 1'") == "2\n"
    assert rows("t --columns id,_pos --where 'id < 4'") == ["1,0", "2,1", "3,0"]
    assert len(run("scan t$entries --output jsonl").splitlines()) == 3


def test_a_dollar_in_a_name(run, save):
    save("in.csv", "id\n1\n2\n")
    run("write a$files in.csv --create --format iceberg")
    run("write db.t in.csv --create --format iceberg --catalog house")
    assert [run(f"count {table}") for table in ["a$files", "a$files$files", "db.t$files --catalog house"]] == [
        "2\n",
        "1\n",
        "1\n",
    ]
    assert run("tables --catalog house") == "db.t\n"


def test_a_moved_table_is_read_only_when_asked(run, refused, ids):
    shutil.move("t", "moved")
    assert "--relocate" in refused("count", "moved")
    assert run("count moved --relocate") == "4\n"
    assert json.loads(run("info moved --relocate --json"))["snapshot_id"] == ids[2]
    assert str(ids[0]) in run("history moved --relocate")
    refused("optimize", "moved", "--full")


@pytest.mark.parametrize("flags", ["--full --verify", "--cluster-by id,status --curve hilbert", "--full --manifests"])
def test_optimize(run, rows, ids, flags):
    run("alter t --set self-optimizing.target-size=8192 --set self-optimizing.minor.trigger.file-count=3")
    before, info = rows(), json.loads(run("info t --json"))
    assert info["health"] < 100
    assert info["health_reasons"][0] in run("info t")
    assert re.search(r"whole table +full +3 .*B +\w", run(f"optimize t {flags} --dry-run"))
    assert json.loads(run("info t --json"))["snapshot_id"] == ids[2]
    assert run(f"optimize t {flags}").startswith("Compacted 3 files")
    info = json.loads(run("info t --json"))
    assert (rows(), info["data_files"], info["health"], info["health_reasons"]) == (before, 1, 100, [])


@pytest.mark.usefixtures("ids")
def test_expire_and_clean_remove_what_their_dry_runs_list(run, save, rows):
    def files():
        return {path.resolve() for path in Path("t").rglob("*") if path.is_file()}

    run("optimize t --full")
    save("t/data/fresh.parquet", "x")
    os.utime(save("t/data/stray.parquet", "x"), (1e9, 1e9))
    for command, summary in [("expire t --keep-last 1 --older-than 0", "3 snapshots"), ("clean t", "1 stray file")]:
        before = files()
        listed = {Path(line) for line in run(f"{command} --dry-run").splitlines() if line.startswith("/")}
        assert files() == before
        assert run(command).startswith(f"Removed {summary}")
        assert before - files() == listed
    assert listed == {Path("t/data/stray.parquet").resolve()}
    assert len(rows()) == 4


@pytest.mark.parametrize("output", ["csv", "jsonl", "arrow", "parquet"])
def test_uuids_and_microseconds_come_out_and_go_back_in(limno, run, save, scan, output):
    key = uuid.UUID("f79c3e09-677c-4bbd-a479-3f349cb785e7")
    for table in "tu":
        run(f"create {table} --format iceberg --schema 'id UUID, at TIME(6), more ARRAY<UUID>'")
    limno("write", "t", save("in.csv", f'id,at,more\n{key},23:59:59.999999,"[""{key}""]"\n,00:00:00,\n'))
    printed = limno("scan", "t", "--output", output).stdout
    limno("write", "u", save(f"out.{output}", printed))
    assert scan("u").schema.types[:2] == [pa.uuid(), pa.time64("us")]
    assert scan("u").to_pydict() == {
        "id": [key, None],
        "at": [datetime.time.max, datetime.time.min],
        "more": [[key], None],
    }
    assert re.search(f"{key} +23:59:59.999999", run("scan u"))
    if output == "parquet":
        stored = pq.ParquetFile(io.BytesIO(printed))
        assert stored.schema.column(0).logical_type.type == "UUID"
        assert stored.schema_arrow.types[1] == pa.time64("us")


@pytest.mark.usefixtures("ids")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("update t --set status=paid --where true", "single quotes"),
        ("update t --set stauts=NULL --where true", 'did you mean "status"?'),
        ("alter t --drop status --drop status", "status"),
        ("scan t$snapshot", "snapshots"),
        ("scan u$files", "no table at u"),
        ("scan t --since 5", "5"),
        ("write t in.csv --branch never", "never"),
        ("tag t never --drop", "never"),
        ("rollback t --snapshot 5", "5"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(refused, command, cause):
    before = sorted(Path().rglob("*"))
    assert cause in refused(*command.split())
    assert sorted(Path().rglob("*")) == before
