"""`limno write --merge-schema`."""

import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FORMATS = ["paimon", "iceberg"]


@pytest.fixture
def merge(limno, save):
    def merge(*rows):
        limno("write", "t", save("in.jsonl", "\n".join(map(json.dumps, rows))), "--merge-schema")

    return merge


def types(data):
    return {field.name: str(field.type) for field in data.schema}


@pytest.mark.parametrize("format", FORMATS)
def test_columns_and_nested_fields_are_added(limno, merge, scan, format):
    schema = "order_id INT, who ROW<name STRING>, items ARRAY<ROW<n INT>>, tags MAP<STRING, INT>"
    limno("create", "t", "--format", format, "--schema", schema)
    merge({"Order ID": 1, "who": {"name": "a"}, "items": [{"n": 1}]})
    new = {"who": {"name": "b", "age": 7}, "items": [{"n": 2**40, "tag": "x"}], "note": {"lines": [1.5]}}
    merge({"order_id": 2, "tags": {"k": 1}} | new)
    data = scan().sort_by("order_id")
    assert data.to_pylist() == [
        {
            "order_id": 1,
            "who": {"name": "a", "age": None},
            "items": [{"n": 1, "tag": None}],
            "tags": None,
            "note": None,
        },
        {"order_id": 2, "tags": [("k", 1)]} | new,
    ]
    assert types(data)["order_id"] == "int32"


@pytest.mark.parametrize(
    ("format", "type", "old", "new", "wider"),
    [
        *((format, "INT", "1", "3000000000", "BIGINT") for format in FORMATS),
        *((format, "FLOAT", "0.5", "1e+300", "DOUBLE") for format in FORMATS),
        *((format, "DECIMAL(4, 2)", "1.25", "-1234.50", "DECIMAL(6, 2)") for format in FORMATS),
        ("paimon", "DECIMAL(4, 2)", "1.250", "0.125", "DECIMAL(5, 3)"),
        ("paimon", "INT", "1.0", "2.5", "DOUBLE"),
        ("paimon", "VARCHAR(3)", "oak", "birch", "STRING"),
        ("paimon", "DATE", "2024-03-01T00:00:00", "2024-03-01T14:30:00", "TIMESTAMP(6)"),
        ("paimon", "TIMESTAMP(0)", "2024-03-01T14:30:00", "2024-03-01T14:30:00.000001", "TIMESTAMP(6)"),
    ],
)
def test_text_widens_a_column_when_a_value_needs_it(limno, format, type, old, new, wider):
    limno("create", "t", "--format", format, "--schema", f"x {type}")
    for value, expected in [(old, type), (new, wider)]:
        limno("write", "t", "-", "--merge-schema", stdin=f"x\n{value}\n".encode())
        assert expected in limno("info", "t").stdout.decode()
    assert sorted(limno("scan", "t", "--output", "csv").stdout.decode().split()) == sorted(["x", old, new])


@pytest.mark.parametrize("format", FORMATS)
def test_typed_files_widen_by_their_types(limno, scan, format):
    schema = "id INT, n INT, d DECIMAL(4, 2), whole INT, at TIMESTAMP(6)"
    limno("create", "t", "--format", format, "--schema", schema)
    data = pa.table(
        {
            "id": pa.array([1], pa.int8()),
            "n": [2],
            "d": pa.array([Decimal("1.50")], pa.decimal128(20, 2)),
            "whole": [3.0],
            "at": pa.array([datetime.fromisoformat("2024-03-01")], pa.timestamp("ns")),
            "new": pa.array([0.5], pa.float32()),
        }
    )
    pq.write_table(data, "in.parquet")
    limno("write", "t", "in.parquet", "--merge-schema")
    assert list(types(scan()).values()) == ["int32", "int64", "decimal128(20, 2)", "int32", "timestamp[us]", "float"]
    assert scan().to_pylist() == data.to_pylist()


@pytest.mark.parametrize(
    ("format", "type", "bad", "message"),
    [
        *((format, "BIGINT", "2.5", 'line 3, column "x": "2.5" has 1 decimal place') for format in FORMATS),
        *((format, "INT", "oak", 'line 3, column "x": "oak" is not a number') for format in FORMATS),
        *((format, "INT NOT NULL", "", 'line 3, column "x": the value is null') for format in FORMATS),
        ("iceberg", "INT", "2.5", 'line 3, column "x": "2.5" has 1 decimal place'),
        ("iceberg", "DECIMAL(4, 2)", "0.125", 'line 3, column "x": "0.125" has 3 decimal places'),
        ("paimon", "DECIMAL(38, 2)", "0.125", 'line 3, column "x": "0.125" has 3 decimal places'),
    ],
)
def test_what_cannot_be_widened_changes_nothing(limno, scan, save, refused, format, type, bad, message):
    limno("create", "t", "--format", format, "--schema", f"n INT, x {type}")
    before = scan()
    assert message in refused("write", "t", save("in.csv", f"n,x,new\n3000000000,1,a\n2,{bad},b\n"), "--merge-schema")
    assert scan() == before


def test_keys_keep_their_types(limno, merge, scan, save, refused):
    limno("create", "t", "--schema", "id INT, n INT", "--primary-key", "id")
    merge({"id": 1, "n": 1}, {"id": 2, "n": 2})
    merge({"id": 1, "n": 2**40, "new": True})
    assert 'column "id": "3000000000"' in refused("write", "t", save("in.csv", "id\n3000000000\n"), "--merge-schema")
    assert scan().to_pylist() == [{"id": 1, "n": 2**40, "new": True}, {"id": 2, "n": 2, "new": None}]


def test_a_variant_column_takes_any_shape_as_it_is(limno, merge):
    limno("create", "t", "--schema", "v VARIANT")
    merge({"v": {"a": 1}, "n": 1}, {"v": "12", "n": 2})
    assert limno("scan", "t", "--ordered", "--output", "jsonl").stdout == b'{"v":{"a":1},"n":1}\n{"v":"12","n":2}\n'
