"""Both engines order keys alike and send each key to the same bucket."""

import random
from itertools import product

import pyarrow as pa
import pytest

from tests.interop.column_types import (
    ATOMIC_TYPES,
    BIGINT,
    BYTES,
    DATE,
    INT,
    STRING,
    decimal,
    nanos,
    scaled,
    timestamp,
)

BUCKETS = 16
NOON = nanos("2024-03-01 12:00:00")
NUMBERS = range(-500, 500)
KEYS = {
    "narrow-decimal": ([decimal(10, 2)], [[scaled(n * 37, 2)] for n in NUMBERS]),
    "wide-decimal": ([decimal(38, 18)], [[scaled(n**5, 18)] for n in NUMBERS]),
    "timestamp-3": ([timestamp(3)], [[n * 1001 * 10**6] for n in NUMBERS]),
    "timestamp-6": ([timestamp(6)], [[NOON + n * 7_000] for n in NUMBERS]),
    "timestamp-9": ([timestamp(9)], [[n * 70_001] for n in NUMBERS]),
    "date": ([DATE], [[n * 30] for n in NUMBERS]),
    # The last two letters sort one way in UTF-8, and the other way in UTF-16.
    "string": ([STRING], [["aé\uffee😀"[n % 4] * (n % 11) + str(n) if n else ""] for n in NUMBERS]),
    "composite": (
        [STRING, decimal(38, 18), BIGINT],
        [["a prefix that all keys share" + "/" * (n % 3), scaled(n % 5 - 2, 18), n] for n in NUMBERS],
    ),
}


def keyed_table(create, engine, key_types, options):
    key = {f"k{number}": type for number, type in enumerate(key_types)}
    return create(engine, key | {"note": STRING}, key, options=options)


def placement(java, table, names):
    """The values of the named columns in each bucket."""
    buckets = {file["bucket"] for file in java.files(table)}
    return {
        bucket: sorted(repr(table.cells(row, names)) for row in java.read_bucket(table, bucket)) for bucket in buckets
    }


@pytest.mark.parametrize(("key_types", "keys"), KEYS.values(), ids=KEYS)
def test_limno_upserts_into_javas_buckets(create, native, java, key_types, keys):
    table = keyed_table(create, java, key_types, {"bucket": str(BUCKETS)})
    table.write(java, [[*key, "old"] for key in keys])
    before = placement(java, table, table.primary_key)
    table.write(native, [[*key, "new"] for key in reversed(keys)])
    assert placement(java, table, table.primary_key) == before
    assert len(table.check(native, java)) == 1000
    for key in keys[::250]:
        where = [(name, "=", value) for name, value in zip(table.primary_key, key, strict=True)]
        assert table.check(native, java, where=where) == [[*key, "new"]]
    assert java.lookup(table, table.rows) == table.rows
    native.compact(table)
    assert java.lookup(table, table.rows) == table.rows


@pytest.mark.parametrize("type", ATOMIC_TYPES, ids=str)
def test_every_key_type_hashes_and_sorts_as_in_java(create, native, java, type):
    table = keyed_table(create, java, [type, INT], {"bucket": "3"})
    keys = list(product(type.samples, range(-2, 3)))
    table.write(java, [[*key, "old"] for key in keys])
    table.write(native, [[*key, "new"] for key in keys[::2]])
    table.check(native, java)


@pytest.mark.parametrize("type", [INT, BIGINT], ids=str)
def test_mod_buckets_agree(create, native, java, type):
    table = keyed_table(create, java, [type], {"bucket": "7", "bucket-function.type": "mod"})
    keys = sorted({*type.samples, *range(-20, 20)})
    table.write(java, [[key, "old"] for key in keys])
    table.write(native, [[key, "new"] for key in keys])
    table.check(native, java)
    table.check(native, java, where=[("k0", "=", -3)])


def test_hive_hashes_every_type_as_in_java(create, native, java):
    """Each row has a value in one column of the bucket key, and nulls in the others."""
    types = [type for type in ATOMIC_TYPES if not pa.types.is_timestamp(type.arrow)]
    values = {f"c{number}": type for number, type in enumerate(types)}
    cells = [(at, value) for at, type in enumerate(types) for value in type.samples]
    rows = [[id, *(value if i == at else None for i in range(len(types)))] for id, (at, value) in enumerate(cells)]
    options = {"bucket": "13", "bucket-key": ",".join(values), "bucket-function.type": "hive"}
    placements = []
    for engine in (native, java):
        table = create(engine, {"id": INT} | values, options=options)
        table.write(engine, rows)
        placements.append(placement(java, table, ["id"]))
    assert placements[0] == placements[1]


@pytest.mark.parametrize(
    "options",
    [
        {"bucket-key": "amount,at"},
        {"bucket-key": "data,name,id"},
        {"bucket-key": "id", "bucket-function.type": "mod"},
        {"bucket-key": "data,name,amount,id", "bucket-function.type": "hive"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_append_rows_land_in_javas_buckets(create, native, java, options):
    """Bucket keys may be null."""
    values = {"amount": decimal(38, 18), "at": timestamp(6), "name": STRING, "data": BYTES}
    rng = random.Random(1)
    rows = [[id, *(rng.choice([None, *type.samples]) for type in values.values())] for id in NUMBERS]
    placements = []
    for engine in (native, java):
        table = create(engine, {"id": BIGINT} | values, options={"bucket": str(BUCKETS)} | options)
        table.write(engine, rows)
        placements.append(placement(java, table, ["id"]))
    assert placements[0] == placements[1]


@pytest.mark.parametrize("name", ["string", "wide-decimal", "composite"])
def test_keys_stay_in_their_dynamic_buckets(create, first, second, java, name):
    key_types, keys = KEYS[name]
    table = keyed_table(create, first, key_types, {"dynamic-bucket.target-row-num": "50"})
    table.write(first, [[*key, "old"] for key in keys[:500]])
    before = placement(java, table, table.primary_key)
    assert len(before) == 10
    table.write(second, [[*key, "new"] for key in random.Random(1).sample(keys[:500], 500)])
    assert placement(java, table, table.primary_key) == before
    assert len(table.check(first, second)) == 500
    table.write(second, [[*key, "added"] for key in keys[480:620]])
    table.write(first, [[*key, "last"] for key in keys[:700]])
    table.check(first, second)
