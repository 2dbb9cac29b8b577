"""Postponed buckets, cross-partition upsert, rescaling and the input changelog, with both engines on one table."""

import random

import pytest

from tests.interop.column_types import BIGINT, INT, timestamp

COLUMNS = {"id": INT, "p": INT, "v": BIGINT}
POSTPONED = {"bucket": "-2", "postpone.batch-write-fixed-bucket": "false"}
ENGINES = {
    "deduplicate": {"changelog-producer": "input"},
    "vectors": {"deletion-vectors.enabled": "true"},
    "partial-update": {"merge-engine": "partial-update"},
    "aggregation": {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"},
    "first-row": {"merge-engine": "first-row"},
}


def ask(java, method, table, **arguments):
    return java.peer.call(f"BucketModes.{method}", timeout=300, table=table.path, **arguments)


def random_changes(rng, kinds=("+I", "+I", "+U", "-U", "-D"), count=80):
    rows = [[rng.randrange(50), rng.randrange(3), rng.choice([None, *range(9)])] for _ in range(count)]
    return rows, [rng.choice(kinds) for _ in rows]


def by_key(changes):
    """Only the order of each key's changes in one partition is defined."""
    return sorted(changes, key=lambda change: change[1][:2])


def paired(rows, kinds):
    return [[kind, row] for kind, row in zip(kinds, rows, strict=True)]


@pytest.mark.parametrize("options", [{"bucket": "3"}, {"dynamic-bucket.target-row-num": "10"}], ids=str)
def test_java_follows_the_input_changelog(create, native, java, options):
    table = create(native, COLUMNS, ["id", "p"], ["p"], options | {"changelog-producer": "input"})
    rng = random.Random(1)
    expected = []
    for engine in (native, java, native):
        rows, kinds = random_changes(rng)
        table.write(engine, rows, kinds)
        expected += paired(rows, kinds)
    table.write(native, [[1, 1, 1]], overwrite=True)
    assert by_key(ask(java, "changelog", table)) == by_key(expected)
    table.check(native, java)


@pytest.mark.parametrize("options", ENGINES.values(), ids=ENGINES)
def test_keys_cross_partitions_as_in_java(create, native, java, options):
    options = options | {"dynamic-bucket.target-row-num": "10"}
    shared, reference = (create(engine, COLUMNS, ["id"], ["p"], options) for engine in (native, java))
    rng = random.Random(2)
    for engine in (native, java, native, java):
        rows, kinds = random_changes(rng, ["+I"], 40) if "merge-engine" in options else random_changes(rng)
        ask(java, "upsertAcrossPartitions", reference, rows=rows, kinds=kinds)
        if engine is native:
            native.write(shared, rows, kinds)
        else:
            ask(java, "upsertAcrossPartitions", shared, rows=rows, kinds=kinds)
        shared.rows = java.read(reference)
        shared.check(native, java)
    assert len({row[0] for row in shared.rows}) == len(shared.rows) > 20
    if "changelog-producer" in options:
        # A key that returns to a partition may get another bucket there, so its changes have no order.
        assert sorted(ask(java, "changelog", shared), key=repr) == sorted(ask(java, "changelog", reference), key=repr)


@pytest.mark.parametrize(
    ("extra", "suffix"), [({}, ".avro"), ({"at": timestamp(9)}, ".parquet")], ids=["avro", "nanos"]
)
def test_java_reads_postponed_rows_in_order(create, native, java, extra, suffix):
    table = create(native, COLUMNS | extra, ["id"], options=POSTPONED)
    rng = random.Random(3)
    expected = []
    for _ in range(3):
        rows, kinds = random_changes(rng)
        rows = [row + [0] * len(extra) for row in rows]
        native.write(table, rows, kinds)
        expected += paired(rows, kinds)
    assert {(file.parent.name, file.suffix) for file in table.data_files()} == {("bucket-postpone", suffix)}
    assert ask(java, "postponed", table) == [{"writer": 0, "rows": expected}]
    assert java.read(table) == native.read(table) == []


@pytest.mark.parametrize("options", [{}, {"deletion-vectors.enabled": "true", "bucket-key": "id"}], ids=str)
def test_limno_places_javas_postponed_rows(create, native, java, options):
    table = create(java, COLUMNS, ["id", "p"], ["p"], POSTPONED | options | {"postpone.default-bucket-num": "3"})
    rng = random.Random(4)
    for _ in range(2):
        for engine in (java, native, java):
            table.write(engine, *random_changes(rng))
        native.run("optimize", table.path)
        table.check(native, java)
        table.check(java, where=[("id", "=", table.rows[0][0])])
    assert sorted(ask(java, "bucketCounts", table)) == [[0, 3], [1, 3], [2, 3]]
    assert ask(java, "postponed", table) == []


def test_java_reads_batches_of_a_postponed_table(create, native, java):
    table = create(java, COLUMNS, ["id", "p"], ["p"], {"bucket": "-2", "postpone.target-row-num-per-bucket": "10"})
    table.write(native, [[id, p, 0] for p, rows in enumerate([5, 30, 70]) for id in range(rows)])
    table.write(native, *random_changes(random.Random(5)))
    assert sorted(ask(java, "bucketCounts", table)) == [[0, 1], [1, 4], [2, 8]]
    table.check(native, java)
    table.check(java, where=[("id", "=", 60)])


@pytest.mark.parametrize(
    ("key", "options"),
    [(["id", "p"], {}), (["id", "p"], {"deletion-vectors.enabled": "true"}), ([], {"bucket-key": "id"})],
    ids=["keyed", "vectors", "append"],
)
def test_java_goes_on_with_a_rescaled_table(create, native, java, key, options):
    table = create(java, COLUMNS, key, ["p"], options | {"bucket": "2"})
    rng = random.Random(6)
    kinds = ["+I", "+I", "-D"] if key else ["+I"]
    for _ in range(2):
        table.write(java, *random_changes(rng, kinds))
    native.run("rescale", table.path, "--buckets", 5)
    assert table.snapshot()["commitKind"] == "OVERWRITE"
    assert sorted(ask(java, "bucketCounts", table)) == [[0, 5], [1, 5], [2, 5]]
    table.check(native, java)
    table.write(java, *random_changes(rng, kinds))
    table.check(native, java)


@pytest.mark.parametrize("ordered", ["true", "false"])
def test_bucketed_appends_keep_their_order(create, native, java, ordered):
    options = {"bucket": "3", "bucket-key": "id", "bucket-append-ordered": ordered}
    shared, reference = (create(engine, COLUMNS, options=options) for engine in (native, java))
    rng = random.Random(7)
    for engine in (native, java, native):
        rows, _ = random_changes(rng)
        shared.write(engine, rows)
        reference.write(java, rows)
    assert sorted(ask(java, "sequences", shared)) == sorted(ask(java, "sequences", reference))
    native.compact(shared)
    for bucket in range(3):
        assert java.read_bucket(shared, bucket) == java.read_bucket(reference, bucket)
