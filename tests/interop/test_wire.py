"""One engine plans and the other reads; one writes and the other commits."""

import random

import pytest

from tests.interop.column_types import INT, STRING
from tests.interop.wire_peer import wire_peer

COLUMNS = {"id": INT, "part": STRING, "value": INT}
KEY = ["id", "part"]
COMPACTING = {"bucket": "2", "num-sorted-run.compaction-trigger": "2"}
TABLES = {
    "append": ([], {"file-index.bitmap.columns": "value", "file-index.in-manifest-threshold": "0"}),
    "bucketed append": ([], {"bucket": "2", "bucket-key": "id"}),
    "overlapping": (KEY, {"bucket": "2", "write-only": "true", "file-index.bitmap.columns": "value"}),
    "compacted": (KEY, COMPACTING),
    "dynamic": (KEY, {"dynamic-bucket.target-row-num": "5"}),
    "vectors": (KEY, {"bucket": "2", "deletion-vectors.enabled": "true"}),
    "vectors beside data": (
        KEY,
        {"bucket": "1", "deletion-vectors.enabled": "true", "index-file-in-data-file-dir": "true"},
    ),
    "changelog": (KEY, COMPACTING | {"changelog-producer": "lookup"}),
    "external": (
        KEY,
        {"bucket": "1", "deletion-vectors.enabled": "true", "data-file.external-paths.strategy": "round-robin"},
    ),
}


@pytest.fixture(params=TABLES)
def table(request, create, java, tmp_path):
    key, options = TABLES[request.param]
    if request.param == "external":
        options = options | {
            "data-file.external-paths": f"file://{tmp_path}/far",
            "index-file-in-data-file-dir": "true",
        }
    return create(java, COLUMNS, key, ["part"], options)


class Pair:
    """Stands for an engine in `Table.write`: one function writes messages into a file, and the other commits them."""

    def __init__(self, prepare, commit):
        self.prepare = prepare
        self.commit = commit

    def write(self, table, rows, kinds, _overwrite):
        self.commit(table, self.prepare(table, rows, kinds, str(table.path.parents[1] / "messages")))


def limno_prepares(table, rows, kinds, file):
    text = " ".join(f"{kind}({id}, '{part}', {value})" for kind, (id, part, value) in zip(kinds, rows, strict=True))
    return wire_peer("write", table.path, text, file)


def write_history(table, engine):
    """After a large commit come small ones, so that older files stay and get deletion vectors."""
    dice = random.Random(1)
    for ids in (range(300), *(dice.sample(range(20), 8) for _ in range(3))):
        rows = [[id, ["a b", "😀="][id // 2 % 2], dice.randrange(10**9)] for id in ids]
        deleting = table.primary_key and table.rows
        table.write(engine, rows, ["-D" if deleting and dice.random() < 0.3 else "+I" for _ in rows])


def lines(rows):
    return sorted(f"{id}, '{part}', {value}" for id, part, value in rows)


def check_plans_cross_over(table, java, directory, rows):
    splits = wire_peer("plan", table.path, directory)
    assert sorted(java.peer.call("Wire.read", timeout=300, table=table.path, splits=splits)) == sorted(rows)
    for envelope in (False, True):
        splits = java.peer.call("Wire.plan", timeout=300, table=table.path, directory=directory, envelope=envelope)
        assert wire_peer("read", table.path, "", *splits) == lines(rows)
    value = rows[-1][2]
    assert wire_peer("read", table.path, f"value = {value}", *splits) == lines(row for row in rows if row[2] == value)


def test_limno_writes_and_java_commits(table, java, native, tmp_path):
    def commit(table, file):
        java.peer.call("Wire.commit", timeout=300, table=table.path, files=[file])

    write_history(table, Pair(limno_prepares, commit))
    table.check(java, native)
    check_plans_cross_over(table, java, tmp_path, table.rows)


def test_java_writes_and_limno_commits(table, java, native, tmp_path):
    def prepare(table, rows, kinds, file):
        return java.peer.call("Wire.write", timeout=300, table=table.path, rows=rows, kinds=kinds, file=file)

    write_history(table, Pair(prepare, lambda table, file: wire_peer("commit", table.path, file)))
    table.check(java, native)
    check_plans_cross_over(table, java, tmp_path, table.rows)
    if "deletion-vectors.enabled" in table.options:
        assert list(tmp_path.glob("**/index-*-[0-9]*"))


def test_splits_say_that_they_are_of_the_fallback_branch(create, java, native, tmp_path):
    table = create(native, COLUMNS, KEY, ["part"], {"bucket": "1"})
    native.run("branch", table.path, "recent")
    native.write(table, [[1, "both", 1]])
    native.write(table, [[2, "both", 2], [3, "only there", 3]], flags=["--branch", "recent"])
    java.alter(table, ["set", "scan.fallback-branch", "recent"])
    table.rows = [[1, "both", 1], [3, "only there", 3]]
    table.check(java, native)
    check_plans_cross_over(table, java, tmp_path, table.rows)


def test_differences_between_tags_cross_over(create, java, native, tmp_path):
    table = create(native, COLUMNS, KEY, ["part"], {"bucket": "1"})
    table.write(native, [[1, "a", 1], [2, "a", 2]])
    native.run("tag", table.path, "before")
    changed = [[2, "a", 20], [3, "b", 30]]
    table.write(native, changed)
    native.run("tag", table.path, "after")
    splits = wire_peer("between", table.path, tmp_path, "before", "after")
    assert sorted(java.peer.call("Wire.readChanges", timeout=300, table=table.path, splits=splits)) == changed
    between = {"incremental-between": "before,after"}
    splits = java.peer.call(
        "Wire.plan", timeout=300, table=table.path, options=between, directory=tmp_path, envelope=True
    )
    assert wire_peer("read", table.path, "", *splits) == lines(changed)
