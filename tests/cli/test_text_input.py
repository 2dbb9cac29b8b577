"""CSV and JSON Lines as people save them."""

import csv
import gzip
import io
import json
import random
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

SCHEMA = "order_id INT NOT NULL, name STRING, total DECIMAL(10, 2), day DATE"
HEADER = "order_id,name,total,day\n"
BODY = '1,Zoë 🙂,1234.50,2024-03-01\n2,"b, ""c""",7.25,2024-12-25\n3,,,\n'
CLEAN = HEADER + BODY
ROWS = [
    {"order_id": 1, "name": "Zoë 🙂", "total": Decimal("1234.50"), "day": date(2024, 3, 1)},
    {"order_id": 2, "name": 'b, "c"', "total": Decimal("7.25"), "day": date(2024, 12, 25)},
    {"order_id": 3, "name": None, "total": None, "day": None},
]
JSON = "".join(json.dumps(row, default=str) + "\n" for row in ROWS)


def separated(by):
    return CLEAN.replace(",", by).replace(f'b{by} "', 'b, "')


SAME_ROWS = {
    "clean.csv": CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "no-last-line-break.csv": CLEAN[:-1],
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "utf-16-le.txt": ("\ufeff" + separated("\t")).encode("utf-16-le"),
    "utf-16-be.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons.csv": separated(";"),
    "bars.CSV": separated("|"),
    "tabs.tsv": separated("\t"),
    "padded.csv": separated(", "),
    "german.csv": separated(";")
    .replace("1234.50", "1.234,50")
    .replace("7.25", "7,25")
    .replace("2024-03-01", "1.3.2024"),
    "month-name.csv": CLEAN.replace("2024-03-01", "1 Mar 2024"),
    "header-spelling.csv": "Order ID , NAME,Total ,Day\n" + BODY,
    "empty-rows.csv": "\n" + HEADER + "\n,,,\n  \n" + BODY + ",,,\n,\n\n",
    "last-column-empty.csv": CLEAN.replace("\n", ",\n"),
    "title.csv": "Orders of 2024\n\n" + CLEAN,
    "padded-title.csv": "Orders,,,\nBy hand,,,\n" + CLEAN,
    "details.csv": "Exported,2024-12-31\nBy,Zoë\n\n" + CLEAN,
    "excel-hint.csv": "sep=;\n" + separated(";"),
    "mysql-nulls.csv": CLEAN.replace("3,,,", r"3,\N,\N,NULL"),
    "packed.csv.gz": gzip.compress(HEADER.encode()) + gzip.compress(BODY.encode()),
    "packed.csv.zst": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "clean.jsonl": JSON,
    "no-extension": JSON,
    "blank-lines.ndjson": "\n" + JSON.replace("\n", "\r\n \r\n"),
    "utf-16.json": JSON.encode("utf-16"),
    "sparse.jsonl": '{"day":"2024-03-01","total":1.2345e3,"name":"Zoë 🙂","order_id":"1"}\n'
    + JSON.splitlines()[1]
    + '\n{ "order_id" : 3.0 }',
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_spellings_of_a_file_give_the_same_rows(limno, save, scan, name):
    limno("write", "t", save(name, SAME_ROWS[name]), "--create", "--schema", SCHEMA)
    assert scan().to_pylist() == ROWS


BAD_FILES = {
    "places.csv": (
        HEADER + '1,"two\nlines",1,\n\n,,,\n2,b,12.345,\n',
        'line 6, column "total": "12.345" has 3 decimal places',
    ),
    "null.csv": ("Title\r\n\r\n" + HEADER + ",a,,\r\n", 'line 4, column "order_id": the value is null'),
    "date.csv": (HEADER + "1,a,1,01/02/2024\n", "the day or the month may come first"),
    "totals.csv": (CLEAN + "Total,,1241.75,\n", 'line 5, column "order_id": "Total" is not a number'),
    "short.csv": (CLEAN + "4,d\n", "line 5: the header has 4 columns separated by ',', but this row has 2: 4,d"),
    "quote.csv": (CLEAN + '4,"d,1,\n5,e,1,\n', "line 5: a quote is opened and never closed"),
    "latin.csv": ((HEADER + "1,Zoë,1,\n").encode("latin-1"), r'line 2, column "name": "Zo\xeb" is not UTF-8'),
    "zeros.csv": (CLEAN.encode("utf-16-le"), "it is not UTF-8 text"),
    "twice.csv": ("order_id,name,name\n1,a,b\n", 'line 1: the header names the column "name" twice'),
    "unnamed.csv": (",order_id\n0,1\n", 'line 2: "0" is in column 1, which has no name'),
    "slip.csv": ("order_id,totl\n1,2\n", 'no column "totl"; did you mean "total"?'),
    "missing.csv": ("name\na\n", 'column "order_id" is missing'),
    "empty.csv": ("", "is empty"),
    "cut.csv.gz": (gzip.compress(CLEAN.encode())[:-12], "Truncated"),
    "sheet.xlsx": (b"PK\x03\x04\x14\0", "save the sheet as CSV"),
    "text.parquet": (CLEAN, "Parquet magic bytes not found"),
    "value.jsonl": (JSON + '\n{"order_id": [4]}\n', 'line 5, column "order_id": "[4]" is not a number'),
    "comma.jsonl": ('{"order_id": 1,}\n', "line 1: the JSON is not valid at character 16"),
    "surrogate.jsonl": (r'{"order_id": 1, "name": "\ud83d"}', "line 1: the JSON is not valid"),
    "cut.jsonl": (JSON + '{"order_id": 4', "line 4: the JSON object does not end on its line"),
    "key.jsonl": (JSON + '{"order_id": 4, "x": 1}', 'line 4: in the table, there is no column "x"'),
    "twice.jsonl": ('{"order_id": 1, "order_id": 2}', 'line 1: the key "order_id" is given twice'),
    "array.json": (json.dumps(ROWS, default=str), "one JSON object on each line"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_leaves_no_table(save, refused, name):
    contents, cause = BAD_FILES[name]
    message = refused("write", "t", save(name, contents), "--create", "--schema", SCHEMA)
    assert f"error: {name}" in message
    assert cause in message
    assert not Path("t").exists()


def test_skipped_titles_are_reported(limno, save):
    result = limno("write", "t", save("a.csv", "Orders\n\n" + CLEAN), "--create")
    assert result.stderr.decode() == "note: a.csv line 3 is the header; skipped 1 title row above it\n"


def test_text_is_kept_as_it_is(limno, save, scan):
    limno("write", "t", save("a.csv", 'id,text\n1, a \n2,""\n3,\n4,NULL\n5,"\\N"\n6,5" disk\n7,a;b\n'), "--create")
    assert scan()["text"].to_pylist() == [" a ", "", None, "NULL", "\\N", '5" disk', "a;b"]


def test_a_lone_column_is_not_taken_for_a_title(limno, save, scan):
    limno("write", "t", save("a.csv", "tags\na\nb;c\nd\ne;f\n"), "--create")
    assert scan().to_pydict() == {"tags": ["a", "b;c", "d", "e;f"]}


@pytest.mark.parametrize(("order", "days"), [("dmy", "01/02/2024 3-11-2024"), ("mdy", "02/01/2024 11-3-2024")])
def test_date_order_settles_dates_and_leaves_text_alone(limno, save, scan, order, days):
    save("a.csv", "day,code\n{},1/2/3\n{},x\n".format(*days.split()))
    limno("write", "t", "a.csv", "--create", "--date-order", order)
    assert scan().to_pydict() == {"day": [date(2024, 2, 1), date(2024, 11, 3)], "code": ["1/2/3", "x"]}


def test_flags_override_what_is_detected(limno, save, scan):
    save("a.json", "order_id:name:extra\n1:a,b:x\n")
    flags = ["--input-format", "csv", "--delimiter", ":", "--ignore-extra-columns"]
    limno("write", "t", "a.json", "--create", "--schema", "order_id INT, name STRING", *flags)
    assert scan().to_pylist() == [{"order_id": 1, "name": "a,b"}]


def awkward_rows(seed):
    dice = random.Random(seed)
    parts = ['"', '""', ",", "\n", "\r\n", "\r", "\\", " ", "🙂", "é", "plain words", '",', ',"']
    rows = [(i, "".join(dice.choices(parts, k=dice.randrange(1, 30)))) for i in range(40_000)]
    rows[20_000] = (20_000, 'long\n"' * 500_000)
    return rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_csv_rows_and_line_numbers_survive_block_boundaries(limno, save, scan, refused, encoding):
    rows = awkward_rows(1)
    text = io.StringIO()
    csv.writer(text).writerows([("id", "text"), *rows])
    limno("write", "t", save("a.csv", text.getvalue().encode(encoding)), "--create", "--threads", 3)
    assert list(zip(*scan().to_pydict().values(), strict=True)) == rows

    lines = len(text.getvalue().encode().splitlines())
    message = refused("write", "t", save("b.csv", (text.getvalue() + "x,y").encode(encoding)))
    assert f'b.csv line {lines + 1}, column "id": "x" is not a number' in message


def test_json_rows_survive_block_boundaries(limno, save, scan):
    rows = [{"id": i, "text": text, "texts": [text[:9]]} for i, text in awkward_rows(2)]
    limno("write", "t", save("a.jsonl", "\n".join(map(json.dumps, rows))), "--create", "--threads", 3)
    assert scan().to_pylist() == rows


def types(limno):
    return {column["name"]: column["type"] for column in json.loads(limno("info", "t", "--json").stdout)["columns"]}


def test_types_come_from_every_row_of_every_file(limno, save):
    save("a.csv", "id,late,zip,ok,day,at,none\n" + "1,2,10115,true,1.3.2024,2024-03-01 14:30,\n" * 60_000)
    save("b.csv", "ID,late,zip,new\n2,2.5,01067,2024-03-01T14:30:00Z\n")
    result = limno("create", "t", "--like", "*.csv", "--primary-key", "id")
    assert types(limno) == {
        "id": "BIGINT NOT NULL",
        "late": "DOUBLE",
        "zip": "STRING",
        "ok": "BOOLEAN",
        "day": "DATE",
        "at": "TIMESTAMP(6)",
        "none": "STRING",
        "new": "TIMESTAMP(6) WITH LOCAL TIME ZONE",
    }
    assert 'column "zip" is STRING, as b.csv line 2 has "01067"' in result.stderr.decode()


def test_json_gives_nested_types(limno, save, scan):
    rows = [
        {"code": "12", "tags": [], "at": {"x": 1}, "mixed": 1, "counts": {f"k{i}": i for i in range(2)}},
        {"code": "13", "tags": [[1.5], None], "at": {"y": ["2024-03-01"]}, "mixed": {"a": 1}},
        *({"counts": {f"k{i}": i}} for i in range(1500)),
    ]
    limno("write", "t", save("a.jsonl", "\n".join(map(json.dumps, rows))), "--create")
    assert types(limno) == {
        "code": "STRING",
        "tags": "ARRAY<ARRAY<DOUBLE>>",
        "at": "ROW<`x` BIGINT, `y` ARRAY<DATE>>",
        "mixed": "STRING",
        "counts": "MAP<STRING, STRING>",
    }
    assert scan().to_pylist()[1] == {
        "code": "13",
        "tags": [[1.5], None],
        "at": {"x": None, "y": [date(2024, 3, 1)]},
        "mixed": '{"a": 1}',
        "counts": None,
    }


def test_deep_json_stays_text(limno, save):
    line = '{"a":' + "[" * 100_000 + "]" * 100_000 + "}"
    limno("write", "t", save("a.jsonl", line), "--create")
    assert types(limno) == {"a": "ARRAY<" * 16 + "STRING" + ">" * 16}


def test_a_file_without_a_header_makes_no_table(save, refused):
    assert "add a header row" in refused("write", "t", save("a.csv", BODY.replace(",,,", ",c,1,")), "--create")
