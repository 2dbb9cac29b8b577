"""VARIANT columns, plain and shredded, written by each engine and read by both."""

import json
from random import Random

import pyarrow.parquet as pq
import pytest

from tests.interop.column_types import Type
from tests.json_values import SHREDDINGS, array_type, parse, random_json, row_type, shredded_as

ID = Type("INT", None, [])
VARIANT = Type("VARIANT", None, [])
PLAIN = {"id": ID, "v": VARIANT}
NESTED = {
    "id": ID,
    "r": Type(
        "ROW<inner_one VARIANT>", None, [], {"type": "ROW", "fields": [{"name": "inner_one", "type": "VARIANT"}]}
    ),
    "a": Type("ARRAY<VARIANT>", None, [], array_type("VARIANT")),
}


def write(engine, table, rows):
    """Each row is an id and JSON text."""
    if engine.name == "java":
        engine.peer.call("Variants.insert", table=table.path, rows=rows)
    else:
        lines = "".join(f'{{"id": {key}, "v": {text or "null"}}}\n' for key, text in rows)
        engine.run("write", table.path, "-", stdin=lines.encode())


def read(engine, table):
    if engine.name == "java":
        return {key: parse(text or "null") for key, text in engine.peer.call("Variants.read", table=table.path)}
    rows = map(parse, engine.run("scan", table.path, "--output", "jsonl").stdout.splitlines())
    return {row["id"]: row["v"] for row in rows}


def random_rows(random, keys, inferred):
    rows = [[key, None if key % 17 == 0 else random_json(random)] for key in keys]
    if not inferred:
        return rows
    # Java's inference fails on an empty key, and shreds nothing unless all values are objects.
    return [[key, text.replace('"":', '"e":')] for key, text in rows if text and text.startswith("{")]


def leaves(table):
    schemas = [pq.ParquetFile(path).schema for path in table.path.glob("bucket-*/*.parquet")]
    return [{column.path: column for column in schema if column.path.startswith("v.")} for schema in schemas]


@pytest.mark.parametrize("shredding", SHREDDINGS)
def test_engines_take_turns(first, second, create, shredding):
    random = Random(shredding)
    table = create(first, PLAIN, ["id"], options={"bucket": "1", **SHREDDINGS[shredding]})
    expected = {}
    for engine, keys in [(first, range(150)), (second, range(100, 200))]:
        rows = random_rows(random, keys, shredding == "inferred")
        write(engine, table, rows)
        expected |= {key: parse(text or "null") for key, text in rows}
    assert read(first, table) == expected == read(second, table)
    first.compact(table)
    assert read(first, table) == expected == read(second, table)
    assert [any("typed_value" in path for path in file) for file in leaves(table)] == [shredding != "plain"] * 3


@pytest.mark.parametrize("shredding", ["plain", "given"])
def test_both_engines_store_the_same_columns(native, java, create, shredding):
    def stored(engine):
        table = create(engine, PLAIN, options=SHREDDINGS[shredding])
        write(engine, table, [[1, '{"a": 1}']])
        return [(path, column.physical_type, str(column.logical_type)) for path, column in leaves(table)[0].items()]

    assert stored(native) == stored(java)


@pytest.mark.parametrize("shredding", SHREDDINGS)
def test_java_extracts_paths_from_limnos_files(native, java, create, shredding):
    table = create(native, PLAIN, options=SHREDDINGS[shredding])
    texts = ['{"a": 1, "c": {"b": true}, "list": [{"a": 5}], "z": "x"}', '{"a": 70000, "list": []}', "{}", "7"]
    write(native, table, list(enumerate(texts)))
    paths = [["$.a", "BIGINT"], ["$.c.b", "BOOLEAN"], ["$.list[0].a", "INT"], ["$.z", "STRING"]]
    assert sorted(java.peer.call("Variants.read", table=table.path, paths=paths)) == [
        [0, [1, True, 5, "x"]],
        [1, [70000, None, None, None]],
        [2, [None] * 4],
        [3, [None] * 4],
    ]


KINDS = row_type(
    bytes="BYTES",
    day="DATE",
    exact="DECIMAL(30, 2)",
    float="FLOAT",
    instant="TIMESTAMP(6) WITH LOCAL TIME ZONE",
    moment="TIMESTAMP(6)",
)


@pytest.mark.parametrize(
    "options", [{}, shredded_as(KINDS), SHREDDINGS["inferred"]], ids=["plain", "given", "inferred"]
)
def test_values_that_json_lacks_survive_a_copy(native, java, create, options):
    table = create(java, PLAIN, options=options)
    java.peer.call("Variants.insertOtherKinds", table=table.path)
    assert read(native, table)[1] == parse(
        r'{"bytes": "\\x00ff", "day": "1969-12-31", "exact": -12345678901234567890.5, "float": 0.1,'
        ' "instant": "1970-01-01T00:00:01.000001Z", "moment": "1969-12-31T23:59:59.999999",'
        ' "uuid": "00000000-0000-0001-0000-000000000002"}'
    )
    copy = create(native, PLAIN, options=options)
    native.run("write", copy.path, "-", stdin=native.run("scan", table.path, "--output", "arrow").stdout)
    assert read(java, copy) == read(java, table)
    assert [set(file) for file in leaves(copy)] == [set(file) for file in leaves(table)]


@pytest.mark.parametrize("shredding", ["plain", "inferred"])
def test_variants_in_rows_and_arrays(first, native, java, create, shredding):
    table = create(first, NESTED, options=SHREDDINGS[shredding])
    rows = [[1, ['{"a":1}'], ['"x"', None, "[2]"]], [2, None, []], [3, [None], None], [4, ['"y"'], ["{}"]]]
    lines = [
        {"id": 1, "r": {"inner_one": {"a": 1}}, "a": ["x", None, [2]]},
        {"id": 2, "r": None, "a": []},
        {"id": 3, "r": {"inner_one": None}, "a": None},
        {"id": 4, "r": {"inner_one": "y"}, "a": [{}]},
    ]
    if first is java:
        java.peer.call("Variants.insert", table=table.path, rows=rows)
    else:
        native.run("write", table.path, "-", stdin="\n".join(map(json.dumps, lines)).encode())
    assert java.peer.call("Variants.read", table=table.path) == rows
    printed = native.run("scan", table.path, "--ordered", "--output", "jsonl").stdout
    assert list(map(json.loads, printed.splitlines())) == lines
