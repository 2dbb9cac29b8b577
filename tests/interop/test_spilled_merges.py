"""Merge engines give the same rows however little memory there is, though most depend on the order of all versions."""

import random

import pyarrow as pa
import pytest

from tests.interop.column_types import INT, STRING
from tests.interop.engines import rows_of

COLUMNS = {"id": INT, "at": INT, "total": INT, "trail": STRING, "latest": STRING}
OPTIONS = {
    "merge-engine": "aggregation",
    "bucket": "1",
    "write-only": "true",
    "sequence.field": "at",
    "fields.total.aggregate-function": "sum",
    "fields.trail.aggregate-function": "listagg",
}


def random_rows(chance, ids):
    return [
        [
            id,
            chance.randrange(50),
            chance.randrange(9),
            chance.choice("abc"),
            chance.choice([None, chance.randbytes(20).hex()]),
        ]
        for id in ids
    ]


def merged(rows):
    states = {}
    for id, at, total, trail, latest in sorted(rows, key=lambda row: row[:2]):
        old = states.get(id)
        states[id] = [id, at, total, trail, latest]
        if old:
            states[id][2:] = old[2] + total, f"{old[3]},{trail}", latest or old[4]
    return list(states.values())


def write_in_batches(native, table, rows):
    schema = pa.schema({name: type.arrow for name, type in COLUMNS.items()})
    file = table.path.parents[1] / "input.arrow"
    with pa.ipc.new_file(file, schema) as writer:
        writer.write_table(pa.table(list(zip(*rows, strict=True)), schema), max_chunksize=2000)
    native.run("write", table.path, file)


@pytest.mark.parametrize("keys", [40, 20_000])
def test_a_spilling_writer_keeps_every_version(create, native, keys):
    chance = random.Random(keys)
    table = create(native, COLUMNS, ["id"], options=OPTIONS | {"write-buffer-size": "64 kb"})
    rows = random_rows(chance, chance.choices(range(keys), k=135_000))
    write_in_batches(native, table, rows)
    assert native.read(table) == merged(rows)


def test_a_key_with_very_many_rows_is_merged_before_it_spills(create, native):
    table = create(native, COLUMNS, ["id"], options=OPTIONS | {"write-buffer-size": "1 mb"})
    rows = [[at % 2, at, 1, "ab"[at % 3 % 2], None] for at in range(60_000)]
    write_in_batches(native, table, rows)
    assert native.read(table) == merged(rows)


def test_a_spilling_scan_keeps_every_version(create, native, monkeypatch, tmp_path):
    chance = random.Random(0)
    table = create(native, COLUMNS, ["id"], options=OPTIONS)
    rows = []
    for _ in range(8):
        commit = random_rows(chance, chance.sample(range(16_000), 12_000))
        write_in_batches(native, table, commit)
        rows += commit
    expected = merged(rows)
    with monkeypatch.context() as patch:
        patch.setenv("TMPDIR", str(tmp_path / "input.arrow"))
        assert (
            b"cannot spill"
            in native.run("scan", table.path, "--memory", "8MiB", "--output", "none", check=False).stderr
        )
    assert sorted(rows_of(native.scan(table, "--memory", "8MiB"))) == expected
    trails = native.scan(table, "--memory", "8MiB", "--columns", "id,trail", "--where", "total > 30")
    assert sorted(rows_of(trails)) == [[row[0], row[3]] for row in expected if row[2] > 30]
    native.run("optimize", table.path, "--full", "--memory", "8MiB")
    assert sorted(native.read(table)) == expected
