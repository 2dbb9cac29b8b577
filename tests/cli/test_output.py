"""What `scan` prints, as other programs and `write` read it."""

import csv
import io
import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest

TEXTS = ['a,"b"\r\n\\N', "", " ", "null", "\\N", "\x00\x1b;|\t🙂", "[1]"]
# SQL type, Arrow type and values. Short columns are filled up with nulls, and the last row is all null.
COLUMNS = {
    "flag": ("BOOLEAN", pa.bool_(), [True, False]),
    "tiny": ("TINYINT", pa.int8(), [-128]),
    "big": ("BIGINT", pa.int64(), [-(2**63), 2**63 - 1]),
    "narrow": ("FLOAT", pa.float32(), [0.1, float("-inf"), 3.4028235e38]),
    "wide": ("DOUBLE", pa.float64(), [0.1 + 0.2, float("nan"), -0.0, 5e-324]),
    "exact": ("DECIMAL(38, 10)", pa.decimal128(38, 10), [Decimal("9" * 28 + "." + "9" * 10), Decimal("-0.5")]),
    'odd, "name"': ("STRING", pa.string(), TEXTS),
    "bytes": ("BYTES", pa.binary(), [b"\x00\xff", b"", b"\\x41"]),
    "day": ("DATE", pa.date32(), [date(1, 1, 1), date(9999, 12, 31)]),
    "clock": ("TIME(3)", pa.time32("ms"), [time(23, 59, 59, 999_000)]),
    "nanos": ("TIMESTAMP(9)", pa.timestamp("ns"), [-1, 10**18 + 1]),
    "instant": ("TIMESTAMP(6) WITH LOCAL TIME ZONE", pa.timestamp("us", "UTC"), [datetime(2024, 3, 1, tzinfo=UTC)]),
    "texts": ("ARRAY<STRING>", pa.list_(pa.string()), [[*TEXTS, None], []]),
    "by_day": ("MAP<DATE, ARRAY<DOUBLE>>", pa.map_(pa.date32(), pa.list_(pa.float64())), [[(0, [float("inf")])], []]),
    "by_text": ("MAP<STRING, BYTES>", pa.map_(pa.string(), pa.binary()), [[(text, b"\x01") for text in TEXTS]]),
    "row": (
        "ROW<a INT, b ROW<c STRING>>",
        pa.struct({"a": pa.int32(), "b": pa.struct({"c": pa.string()})}),
        [{"a": 1, "b": {"c": '"'}}, {}, {"b": {}}],
    ),
}
SCHEMA = ", ".join(f"`{name}` {sql}" for name, (sql, _, _) in COLUMNS.items())
DATA = pa.table(
    {name: pa.array(values + [None] * (8 - len(values)), kind) for name, (_, kind, values) in COLUMNS.items()}
)


def spelt(rows):
    """Compares NaN and -0.0 too."""
    rows = rows.set_column(rows.column_names.index("nanos"), "nanos", rows["nanos"].cast(pa.int64()))
    return [repr(row) for row in rows.to_pylist()]


@pytest.fixture
def every_type(limno):
    with pa.ipc.new_file("a.arrow", DATA.schema) as writer:
        writer.write_table(DATA)
    limno("write", "t", "a.arrow", "--create", "--schema", SCHEMA)


@pytest.mark.usefixtures("every_type")
@pytest.mark.parametrize("output", ["csv", "jsonl", "parquet", "arrow"])
def test_write_reads_back_what_scan_prints(limno, scan, output):
    printed = limno("scan", "t", "--ordered", "--output", output).stdout
    limno("write", "copy", "-", "--create", "--schema", SCHEMA, stdin=printed)
    assert spelt(scan("copy")) == spelt(DATA)


@pytest.mark.usefixtures("every_type")
def test_other_readers_agree(limno):
    def printed(output):
        return limno("scan", "t", "--ordered", "--output", output).stdout

    def no_bare_words(word):
        pytest.fail(f"{word} is not JSON")

    assert spelt(pa.parquet.read_table(io.BytesIO(printed("parquet")))) == spelt(DATA)
    objects = [
        json.loads(line, parse_float=Decimal, parse_constant=no_bare_words) for line in printed("jsonl").splitlines()
    ]
    cells = list(csv.DictReader(io.StringIO(printed("csv").decode(), newline="")))
    assert [row['odd, "name"'] for row in objects] == [*TEXTS, None]
    assert [row['odd, "name"'] for row in cells] == [*TEXTS, ""]
    assert objects[0]["exact"] == Decimal(cells[0]["exact"]) == DATA["exact"][0].as_py()
    assert objects[0]["row"] == json.loads(cells[0]["row"]) == {"a": 1, "b": {"c": '"'}}
    assert objects[0]["by_day"] == {"1970-01-01": ["Infinity"]}


def test_a_lone_text_column_reads_back(limno, save, scan):
    texts = ["a;b", None, "", "c;d", "e|f", " "]
    limno("write", "t", save("a.jsonl", "\n".join(json.dumps({"s": text}) for text in texts)), "--create")
    limno("write", "copy", "-", "--create", stdin=limno("scan", "t", "--output", "csv").stdout)
    assert scan("copy")["s"].to_pylist() == texts


def test_many_rows_keep_their_order(limno, save):
    lines = "".join(f'{{"id":{i},"tags":[{{"x":{i}}}]}}\n' for i in range(150_000))
    limno("write", "t", save("a.jsonl", lines), "--create")
    assert limno("scan", "t", "--ordered", "--output", "jsonl", "--threads", 4).stdout == lines.encode()


def test_a_table_lines_up_and_escapes_control_characters(limno, save):
    rows = [{"n": 1, "text": "東京", "z": "a"}, {"n": 200, "text": "\x1b[2J\n\x9b\u202e"}]
    limno("write", "t", save("a.jsonl", "\n".join(map(json.dumps, rows))), "--create")
    assert limno("scan", "t", "--ordered").stdout.decode().splitlines() == [
        "  n  text                   z",
        "───  ─────────────────────  ────",
        "  1  東京                   a",
        r"200  \x1b[2J\n\u009b\u202e  NULL",
    ]


def test_an_empty_table_prints_its_columns(limno, scan):
    limno("create", "t", "--schema", "id INT, name STRING")
    printed = {kind: limno("scan", "t", "--output", kind).stdout for kind in ["csv", "jsonl", "none", "parquet"]}
    assert pa.parquet.read_table(io.BytesIO(printed.pop("parquet"))).schema == scan().schema
    assert printed == {"csv": b"id,name\n", "jsonl": b"", "none": b""}
