"""The commands, their flags and their exit codes."""

import json
import random
import re
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.conftest import PROGRAM
from tools.options_page import page

COMMANDS = ["create", "write", "scan", "count", "info", "history", "optimize", "tables", "options", "demo"]
COMMANDS += ["delete", "update", "alter", "tag", "branch", "rollback", "expire", "clean"]


@pytest.fixture
def orders(limno, save):
    """Three commits, which leave the orders 1 (paid) and 3 (open)."""
    flags = ["--create", "--primary-key", "id", "--option", "bucket=1"]
    limno("write", "t", save("1.csv", "id,status\n1,open\n2,open\n3,open\n"), *flags)
    limno("write", "t", save("2.csv", "id,status\n1,paid\n"), *flags)
    limno("write", "t", save("3.csv", "op,id\n-D,2\n"), "--row-kind", "op")


@pytest.mark.usefixtures("orders")
def test_queries_and_time_travel(limno, scan):
    assert scan().to_pydict() == {"id": [1, 3], "status": ["paid", "open"]}
    assert scan("t", "--columns", "status, id", "--where", "id > 1").to_pylist() == [{"status": "open", "id": 3}]
    assert scan("t", "--limit", 1).num_rows == 1
    assert scan("t", "--limit", 0).num_rows == 0
    assert limno("count", "t", "--where", "status = 'open'", "--snapshot", 2).stdout == b"2\n"
    history = json.loads(limno("history", "t", "--json").stdout)
    assert [snapshot["snapshot_id"] for snapshot in history] == [1, 2, 3]
    assert scan("t", "--as-of", history[0]["committed_at"])["status"].to_pylist() == ["open"] * 3


@pytest.mark.usefixtures("orders")
def test_optimize_changes_files_and_no_rows(limno, scan):
    def info():
        found = json.loads(limno("info", "t", "--json").stdout)
        return found["snapshot_id"], found["data_files"], found["delete_files"], found["health"] == 100

    rows = scan()
    assert info() == (3, 3, 0, False)
    assert re.search(rb"full +3 ", limno("optimize", "t", "--full", "--dry-run").stdout)
    assert info() == (3, 3, 0, False)
    assert b"Compacted 3 files" in limno("optimize", "t", "--full").stdout
    assert info() == (4, 1, 0, True)
    assert limno("optimize", "t", "--full").stdout == b"Nothing to compact\n"
    assert scan() == rows
    assert re.search(r"id +BIGINT NOT NULL +primary key", limno("info", "t").stdout.decode())


@pytest.mark.usefixtures("orders")
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("write t 2.csv bad.csv --row-kind op", 'column "op" is missing'),
        ("write t bad.csv --row-kind op", 'bad.csv line 3, column "op": "gone" is not a row kind'),
        ("write t 1.csv --row-kind status", "which is a column of the table"),
        ("write t 1.csv --create --primary-key status", "its primary key is id, not status"),
        ("write t 1.csv --create --option bucket=2", "its option bucket is 1, not 2"),
        ("write u 1.csv", "add --create"),
        ("write u 1.csv --create --primary-key idd", 'did you mean "id"?'),
        ("write u 1.csv --create --option bucket=many", "bucket"),
        ("write u 3.csv --create --row-kind op", "add --primary-key"),
        ("create t --like 1.csv", "a table at t already"),
        ("create u --like 1.csv --format delta", "delta"),
        ("scan t --columns stauts", 'did you mean "status"?'),
        ("scan t --where id>'x'", '"x" is not a number'),
        ("scan t --snapshot 9", "snapshot 9"),
        ("count t --tag never", "never"),
        ("write t 1.csv --create --format iceberg", "its format is paimon, not iceberg"),
        ("scan t$nothing", "nothing"),
        ("options --format delta", "use paimon or iceberg"),
        ("info u", "no table at u"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(save, refused, command, cause):
    save("bad.csv", "op,id\n+I,7\ngone,1\n")
    before = sorted(Path().rglob("*"))
    assert cause in refused(*command.split())
    assert sorted(Path().rglob("*")) == before


def test_overwrite_replaces_the_partitions_that_it_touches(limno, save, scan):
    limno("write", "t", save("1.csv", "id,part\n1,a\n2,b\n"), "--create", "--partition-by", "part")
    limno("write", "t", save("2.csv", "id,part\n3,b\n"), "--overwrite")
    assert sorted(scan()["id"].to_pylist()) == [1, 3]


def test_a_catalog_maps_names_to_directories(limno, save):
    limno("write", "shop.orders", save("a.csv", "id\n1\n"), "--create", "--catalog", "house")
    limno("--catalog", "house", "create", "crm.people", "--schema", "name STRING")
    assert limno("tables", "--catalog", "house").stdout == b"crm.people\nshop.orders\n"
    assert limno("count", "house/shop.db/orders").stdout == b"1\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "Usage: limno"),
        ("scna t", 'did you mean "scan"?'),
        ("scan", "TABLE is required"),
        ("scan t --wher x", 'did you mean "--where"?'),
        ("scan t --where a = 1", "put a value with spaces in quotes"),
        ("scan t --limit -1", "less than 0"),
        ("scan t --output xml", "table, csv, jsonl"),
        ("scan t --snapshot 1 --tag a", "excludes"),
        ("scan t --as-of yesterday", "is not a time"),
        ("scan t --memory 512", "give a unit"),
        ("scan t --threads 0", "less than 1"),
        ("create t", "--schema or --like"),
        ("create t --schema a --option bucket", "KEY=VALUE"),
        ("write t a.csv --primary-key id", "requires --create"),
        ("delete t", "--where is required"),
        ("update t --where true", "--set is required"),
        ("alter t", "A change"),
        ("alter t --rename a", 'expected "="'),
        ("alter t --move a", "FIRST"),
        ("scan t --branch a --tag b", "excludes"),
        ("tag t --drop", "requires NAME"),
        ("rollback t", "--snapshot is required"),
        ("optimize t --curve hilbert", "requires --cluster-by"),
        ("optimize t --cluster-by a --curve peano", "neither zorder nor hilbert"),
        ("expire t --keep-last 0", "less than 1"),
        ("clean t --older-than 7", "needs a unit"),
        ("tables", "--catalog is required"),
    ],
)
def test_wrong_usage_exits_with_2(refused, command, cause):
    assert cause in refused(*command.split(), code=2)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_docs_have_every_flag(limno, command):
    text = limno(command, "--help").stdout.decode()
    docs = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    assert f"Examples:\n  limno {command}" in text
    assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in docs] == []


def test_options_are_listed_with_their_defaults(limno):
    assert re.search(r"^file\.format +parquet +\w", limno("options").stdout.decode(), re.MULTILINE)
    assert re.search(r"\nwrite\.delete\.mode +copy-on-write", limno("options", "--format", "iceberg").stdout.decode())


def test_the_demo_gets_its_counts_right_and_cleans_up(limno, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    text = limno("demo", "--rows", 10_000).stdout.decode()
    assert f"$ limno count orders\n{10_000 - 10_000 // 99}\n" in text
    assert list(tmp_path.iterdir()) == []


def test_the_quickstart_example(limno):
    printed = subprocess.check_output([PROGRAM.with_name("quickstart"), "t"], text=True).splitlines()
    assert printed[2:] == ["order 2: 120", "order 4: 480.25", "4 orders now, 3 at first"]
    assert limno("count", "t").stdout == b"4\n"


def test_the_options_page_is_current():
    assert (Path(__file__).parents[2] / "docs/options.md").read_text() == page(str(PROGRAM))


def test_a_changed_byte_in_a_data_file_is_found(limno, save, refused):
    rows = "".join(f"{id},{random.Random(id).getrandbits(63)}\n" for id in range(1000))
    limno("write", "t", save("rows.csv", "id,value\n" + rows), "--create")
    (file,) = Path("t/bucket-0").iterdir()
    assert pq.read_table(file, page_checksum_verification=True).num_rows == 1000
    damaged = bytearray(file.read_bytes())
    damaged[pq.read_metadata(file).row_group(0).column(1).data_page_offset + 4000] ^= 1
    file.write_bytes(damaged)
    assert re.search(f"{file.name}.*checksum", refused("scan", "t", "--output", "none"))
