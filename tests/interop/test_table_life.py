"""Each engine alters, tags, branches, rolls back and expires a table that the other one uses."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.interop.column_types import BIGINT, BYTES, DATE, INT, STRING, Type, array, decimal, row, timestamp
from tests.interop.engines import rows_of

COLUMNS = {"day": INT, "id": INT, "v": STRING}
KINDS = {
    "append": ([], {"file-index.bloom-filter.columns": "v", "file-index.in-manifest-threshold": "1"}),
    "dynamic": (["day", "id"], {"changelog-producer": "input"}),
    "vectors": (["day", "id"], {"bucket": "1", "deletion-vectors.enabled": "true", "changelog-producer": "lookup"}),
}


def life(java, op, table, **arguments):
    return java.peer.call(f"Life.{op}", timeout=60, table=table.path, **arguments)


def on_branch(engine, table, branch):
    if engine.name == "limno":
        return sorted(rows_of(engine.scan(table, "--branch", branch)))
    return sorted(engine.peer.call("read", timeout=60, table=table.path, options={"branch": branch})["rows"])


def numbers(table, kind):
    return sorted(int(file.name.split("-")[1]) for file in table.path.glob(f"{kind}/{kind}-*"))


def orphans(native, table):
    return native.run("clean", table.path, "--older-than", "0s", "--dry-run").stdout.decode().splitlines()[:-1]


def churn(table, engine, rounds):
    for n in rounds:
        table.write(engine, [[day, id, f"round {n}"] for day in (1, 2) for id in range(n, n + 9)], overwrite=n % 3 == 0)


def test_java_reads_and_writes_what_limno_alters(create, native, java, first):
    columns = {"id": INT, "seq": INT, "n": INT, "gone": STRING, "r": array(row(x=INT, y=STRING))}
    options = {"bucket": "2", "bucket-key": "id", "sequence.field": "seq", "merge-engine": "aggregation"}
    options |= {"fields.n.aggregate-function": "sum", "fields.gone.aggregate-function": "listagg"}
    table = create(first, columns, ["id"], options=options)
    table.write(first, [[1, 1, 10, "a", [[1, "y"]]], [2, 1, 20, "b", None]])
    native.alter(
        table,
        ("rename", "id", "key"),
        ("rename", "seq", "version"),
        ("rename", "n", "total"),
        ("retype", "total", "BIGINT"),
        ("drop", "gone"),
        ("add", "gone", "INT"),
        ("drop", "r.element.x"),
        ("add", "r.element.x", "STRING"),
        ("move", "gone", "FIRST"),
    )
    table.columns = {"gone": INT, "key": INT, "version": INT, "total": BIGINT, "r": array(row(y=STRING, x=STRING))}
    java.write(table, [[7, 1, 2, 2**40, None]], [], False)
    native.write(table, [[None, 2, 2, 1, None]])
    table.rows = [[7, 1, 2, 2**40 + 10, [["y", None]]], [None, 2, 2, 21, None]]
    table.check(native, java)
    java.alter(table, ("add", "last", "INT"))
    assert json.loads((table.path / "schema/schema-10").read_text())["highestFieldId"] == 9


def test_altering_keeps_all_else_in_a_schema_file(create, native, java):
    table = create(java, {"t": Type("TIME(6)", None, []), "s": STRING, "r": row(x=INT)}, options={"owner": "x"})
    life(java, "change", table, action="default", name="s", value="bare")
    native.alter(table, ("set", "write-only", "true"))
    before, after = (json.loads((table.path / f"schema/schema-{id}").read_text()) for id in (1, 2))
    before["options"]["write-only"] = "true"
    assert after == before | {"id": 2, "timeMillis": after["timeMillis"]}


def test_defaults_mean_the_same(create, native, java):
    defaults = {
        "s": (STRING, "'it''s'", "it's"),
        "d": (DATE, "'1970-01-03'", 2),
        "n": (decimal(5, 2), "-1.5", "-1.50"),
        "b": (BYTES, "'ab'", b"ab"),
        "at": (timestamp(3), "'1970-01-01 00:00:01.5'", 1_500_000_000),
    }
    table = create(native, {"id": INT, "theirs": STRING})
    life(java, "change", table, action="default", name="theirs", value="'quoted'")
    native.alter(table, *[("add", name, f"{type} DEFAULT {text}") for name, (type, text, _) in defaults.items()])
    table.columns |= {name: type for name, (type, _, _) in defaults.items()}
    java.write(table, [[1] + [None] * 6], [], False)
    native.write(table, [[1] + [None] * 6])
    of_one, of_other = native.read(table)
    assert of_one == of_other
    assert of_one[:4] == [1, "quoted", "it's", 2]
    assert None not in of_one


@pytest.mark.parametrize("kind", KINDS)
def test_expiry_leaves_what_java_needs_and_nothing_else(create, native, java, first, second, kind):
    table = create(first, COLUMNS, KINDS[kind][0], ["day"], KINDS[kind][1])
    churn(table, first, range(1, 3))
    first.tag(table, "early")
    tagged = sorted(table.rows)
    churn(table, second, range(3, 6))
    # Java's overwrite leaves its changelog files behind.
    strays = orphans(native, table)
    assert all("/changelog-" in path for path in strays)
    native.expire(table, 2)
    assert len(numbers(table, "snapshot")) == 2
    table.check(native, java)
    assert sorted(java.read_tag(table, "early")) == tagged
    assert life(java, "orphans", table) == orphans(native, table) == strays
    native.drop_tag(table, "early")
    assert life(java, "orphans", table) == orphans(native, table) == strays
    churn(table, java, [6])
    java.expire(table, 1)
    table.check(native, java)


def test_javas_expiry_spares_a_branch_of_limnos(create, native, java):
    table = create(native, COLUMNS, ["day", "id"], ["day"], {"bucket": "1"})
    churn(table, native, [1])
    native.run("branch", table.path, "side")
    start = sorted(table.rows)
    churn(table, java, [3, 6])
    java.expire(table, 1)
    assert on_branch(java, table, "side") == on_branch(native, table, "side") == start


@pytest.mark.parametrize("expired", [False, True])
def test_limno_moves_forward_to_a_branch_of_javas(create, native, java, expired):
    table = create(java, COLUMNS, ["day", "id"], ["day"], KINDS["vectors"][1])
    churn(table, java, [1])
    java.tag(table, "start")
    life(java, "change", table, action="branch", name="side", tag="start")
    for id in (1, 2):
        java.peer.call("insert", timeout=60, table=table.path, options={"branch": "side"}, rows=[[1, id, "side"]])
    if expired:
        native.run("expire", table.path, "--branch", "side", "--keep-last", 1, "--older-than", "0s")
    native.run("branch", table.path, "side", "--fast-forward")
    table.rows = on_branch(java, table, "side")
    native.run("branch", table.path, "side", "--drop")
    churn(table, java, [2])
    java.expire(table, 1)
    table.check(native, java)


def test_java_moves_forward_to_a_branch_of_limnos(create, native, java):
    table = create(native, COLUMNS, ["day", "id"], ["day"])
    churn(table, native, [1])
    native.run("branch", table.path, "side")
    native.write(table, [[1, 1, "side"]], flags=["--branch", "side"])
    life(java, "change", table, action="forward", name="side")
    table.rows = on_branch(native, table, "side")
    churn(table, native, [2])
    table.check(native, java)


def test_rollback_to_a_tag_whose_snapshot_has_expired(create, native, java, first, second):
    table = create(java, COLUMNS, ["day", "id"], ["day"], KINDS["dynamic"][1] | {"changelog.time-retained": "1 d"})
    churn(table, java, [1])
    second.tag(table, "safe")
    safe = table.rows
    churn(table, java, [2, 3, 4])
    second.tag(table, "later")
    second.expire(table, 2)
    if first is native:
        native.run("rollback", table.path, "--snapshot", 1)
    else:
        life(java, "change", table, action="rollback", snapshot=1)
    table.rows = safe
    churn(table, second, [5])
    table.check(native, java)
    assert numbers(table, "snapshot") == [1, 2]
    assert life(java, "tags", table) == {"safe": [1, 0]}
    native.run("clean", table.path, "--older-than", "0s")
    assert life(java, "orphans", table) == []
    table.check(java)


def test_tags_live_for_their_time(create, native, java):
    table = create(java, COLUMNS)
    churn(table, java, [1])
    for millis in (1, 3_600_500):
        life(java, "change", table, action="tag", name=f"java-{millis}", snapshot=1, millis=millis)
        native.run("tag", table.path, f"limno-{millis}", "--max-age", f"{millis}ms")
    time.sleep(0.01)
    life(java, "change", table, action="make tags")
    life(java, "change", table, action="tag", name="brief", snapshot=1, millis=1)
    time.sleep(0.01)
    assert "limno-1" not in life(java, "tags", table)
    native.run("expire", table.path)
    assert life(java, "tags", table) == {"java-3600500": [1, 3_600_500], "limno-3600500": [1, 3_600_500]}


@pytest.mark.parametrize(
    "options",
    [
        {"tag.num-retained-max": "2"},
        {"tag.creation-period": "hourly", "tag.period-formatter": "without_dashes", "tag.creation-delay": "20 min"},
        {"tag.creation-period": "two-hours", "sink.process-time-zone": "Asia/Kolkata"},
        {"tag.creation-period-duration": "45 min", "tag.automatic-completion": "true"},
    ],
)
def test_automatic_tags_are_javas(create, native, java, options):
    tags = []
    for engine in (java, native):
        table = create(
            java, COLUMNS, options=options | {"write-only": "true", "tag.automatic-creation": "process-time"}
        )
        for id, minutes in enumerate([0, 50, 75, 85, 200, 1500, 1510, 5000], 1):
            table.write(java, [[1, id, "v"]])
            snapshot = table.snapshot() | {"timeMillis": 1_704_888_000_000 + minutes * 60_000}
            (table.path / f"snapshot/snapshot-{id}").write_text(json.dumps(snapshot))
        if engine is java:
            life(java, "change", table, action="make tags")
        else:
            native.run("expire", table.path)
        tags.append(life(java, "tags", table))
    assert tags[0] == tags[1]
    assert len(tags[0]) > 1


@pytest.mark.parametrize("producer", ["none", "input"])
def test_changelogs_outlive_snapshots_as_in_java(create, native, java, first, producer):
    options = {"bucket": "1", "write-only": "true", "changelog-producer": producer, "snapshot.num-retained.min": "1"}
    table = create(java, COLUMNS, ["day", "id"], options=options)
    for id in range(5):
        table.write(java, [[1, id, "v"]])
    java.compact(table)
    for id in (5, 6):
        table.write(java, [[1, id, "v"]])
    native.alter(table, ("set", "changelog.num-retained.max", "5"), ("set", "snapshot.num-retained.max", "2"))
    if first is native:
        native.run("expire", table.path)
    else:
        life(java, "change", table, action="expire", options={"write-only": "false"})
    assert (numbers(table, "changelog"), numbers(table, "snapshot")) == ([4, 5, 6], [7, 8])
    native.run("clean", table.path, "--older-than", "0s")
    assert life(java, "stream", table, options={"scan.snapshot-id": "4"}) == [[1, id, "v"] for id in range(3, 7)]


@pytest.mark.parametrize(
    "formatter,texts",
    [
        (None, ["2020-1-2", "2020-01-02 3:04:05.678", "2020-01-02 03:04", "20200102", "2020-01-02T03:04:05", "19723"]),
        ("yyyyMMdd", ["20200102", "2020012", "202001020", "20200231", "20201301", "20200100", "2020-01-02"]),
        ("yyyyMMddHH", ["2020010203", "2020010224", "2020010225", "20200102"]),
        ("yyyy-MM", ["2020-01"]),
        ("yy/M/d['T'HH[:mm]]", ["20/1/2", "20/01/02T03", "20/1/2T03:04", "20/1/2T3", "2020/1/2"]),
        ("d MMM uuuu hh a", ["2 Jan 2020 03 PM", "2 Jan 2020 12 AM", "2 jan 2020 03 PM", "2 January 2020 03 PM"]),
        ("yyyyDDD", ["2020366", "2021366", "2020002"]),
    ],
)
def test_partitions_expire_by_the_times_that_java_reads(create, native, java, formatter, texts):
    times = java.peer.call("Life.partitionTimes", timeout=60, formatter=formatter, texts=texts)
    options = {"write-only": "true"} | ({"partition.timestamp-formatter": formatter} if formatter else {})
    table = create(native, {"p": STRING, "id": INT}, partition_by=["p"], options=options)
    table.write(native, [[text, id] for id, text in enumerate(texts)])
    for hour in (1, 4, 20_000):
        cut_off = datetime(2020, 1, 2, tzinfo=UTC) + timedelta(hours=hour)
        age = datetime.now(UTC) - cut_off
        native.alter(table, ("set", "partition.expiration-time", f"{int(age.total_seconds())} s"))
        native.run("expire", table.path)
        table.rows = [[text, id] for text, id in table.rows if times[id] is None or times[id] > cut_off.timestamp()]
        table.check(java)


def test_a_dropped_branch_takes_the_files_in_its_own_external_path(native, tmp_path):
    table, external, rows = tmp_path / "table", tmp_path / "external", tmp_path / "rows.csv"
    rows.write_text("v\n1\n")
    native.run("write", table, rows, "--create")
    native.run("branch", table, "far")
    for option in (f"data-file.external-paths=file://{external}", "data-file.external-paths.strategy=round-robin"):
        native.run("alter", table, "--branch", "far", "--set", option)
    native.run("write", table, rows, "--branch", "far")
    assert len(list(external.rglob("*.parquet"))) == 1
    native.run("branch", table, "far", "--drop")
    assert list(external.rglob("*.parquet")) == []
    assert native.run("scan", table, "--output", "csv").stdout == b"v\n1\n"


def test_the_sidecars_of_manifests_live_as_long_as_their_manifests(create, native, java):
    table = create(java, COLUMNS, [], ["day"], options={"manifest.sidecar.enabled": "true"})
    churn(table, java, [1, 2, 3, 4])
    sidecars = list(table.path.glob("manifest/*.sidecar"))
    assert sidecars
    assert orphans(native, table) == []
    native.run("optimize", table.path, "--full", "--manifests")
    churn(table, native, [5])
    native.run("expire", table.path, "--keep-last", 1, "--older-than", "0s")
    assert not all(file.exists() for file in sidecars)
    assert orphans(native, table) == []
    table.check(native, java)
