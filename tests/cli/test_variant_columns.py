"""VARIANT columns and extracts through the command line."""

import json
import re
import subprocess
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.conftest import PROGRAM
from tests.json_values import SHREDDINGS, parse, random_json, row_type, shredded_as


@pytest.fixture
def create(limno):
    def create(options=None, *flags, table="t"):
        flags = [*flags, *(word for item in (options or {}).items() for word in ("--option", "=".join(item)))]
        limno("create", table, "--schema", "id INT, v VARIANT", *flags)

    return create


@pytest.fixture
def write(limno):
    def write(texts):
        lines = "".join(f'{{"id": {key}, "v": {text}}}\n' for key, text in texts.items())
        limno("write", "t", "-", stdin=lines.encode())

    return write


@pytest.fixture
def rows(limno):
    def rows(*flags, table="t"):
        printed = limno("scan", table, "--output", "jsonl", *flags).stdout
        return sorted((list(parse(line).values()) for line in printed.splitlines()), key=lambda row: row[0])

    return rows


def test_csv_tells_null_from_jsons_null(limno, create, save):
    create()
    text = 'id,v\n1,null\n2,\n3,"""null"""\n4,"{""a"":[1.5,1e+30,""NaN""],""b"":{}}"\n'
    limno("write", "t", save("in.csv", text.replace('""NaN""', "NaN").replace("1.5", " 1.50")))
    assert limno("scan", "t", "--ordered", "--output", "csv").stdout.decode() == text
    assert limno("count", "t", "--where", "v IS NULL").stdout == b"1\n"


@pytest.mark.parametrize("output", ["csv", "jsonl", "arrow", "parquet"])
def test_each_output_loads_again(limno, create, write, rows, save, output):
    random = Random(output)
    texts = {key: random_json(random) for key in range(200)}
    create(SHREDDINGS["given"])
    write(texts)
    create(table="copy")
    limno("write", "copy", save(f"out.{output}", limno("scan", "t", "--output", output).stdout))
    assert rows(table="copy") == [[key, parse(text)] for key, text in texts.items()]


def test_arrow_has_the_canonical_extension(limno, create, write, scan):
    create()
    write({1: '{"k": 7}'})
    data = scan()
    assert data.schema.field("v").metadata[b"ARROW:extension:name"] == b"arrow.parquet.variant"
    assert data["v"].to_pylist() == [{"metadata": b"\x01\x01\x00\x01k", "value": b"\x02\x01\x00\x00\x02\x0c\x07"}]
    limno("write", "new", "-", "--create", stdin=limno("scan", "t", "--output", "arrow").stdout)
    assert limno("scan", "new", "--output", "jsonl").stdout == b'{"id":1,"v":{"k":7}}\n'


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("oak", '"oak" is not JSON'),
        ('"1, 2"', '"1, 2" is not JSON'),
        ('"[1, {""a"" 2}]"', "the JSON is not valid at: 2}"),
        ('"{""a"": 1, ""a"": 2}"', 'the key "a" is given twice'),
        ("1e999", "the number 1e999 is out of range"),
        ("[" * 1001 + "]" * 1001, "a variant may nest 1000 levels deep at most"),
    ],
    ids=range(6),
)
def test_bad_json_is_refused_by_line(limno, create, save, refused, cell, message):
    create()
    assert f'in.csv line 3, column "v": {message}' in refused("write", "t", save("in.csv", f"id,v\n1,2\n2,{cell}\n"))
    assert limno("count", "t").stdout == b"0\n"


def test_the_deepest_value_can_be_shredded(limno, create, write):
    create({"variant.inferShreddingSchema": "true", "variant.shredding.maxSchemaDepth": "1000"})
    text = "[" * 1000 + "]" * 1000
    write({1: text})
    assert limno("scan", "t", "--columns", "v", "--output", "csv").stdout.decode() == f"v\n{text}\n"


def test_a_damaged_variant_is_refused_and_not_printed(limno, create, write, refused, tmp_path):
    create()
    write({1: "1"})
    (file,) = tmp_path.glob("t/bucket-0/*.parquet")
    pq.write_table(
        pa.table({"id": pa.array([1], pa.int32()), "v": [{"value": b"\x18\1", "metadata": b"\1\0\0"}]}), file
    )
    damaged = "a variant is damaged: it is cut short"
    assert f'row 1, column "v": {damaged}' in refused("write", "t", file)
    assert f'column "v": {damaged}' in refused("scan", "t")
    assert f"{file.name}: {damaged}" in refused("scan", "t", "--columns", "n", "--extract", "n INT = v")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--option", "file.format=orc"], "Paimon's orc files cannot store VARIANT"),
        (["--option", "file.format=avro"], "Paimon's avro files cannot store VARIANT"),
        (["--primary-key", "v"], 'column "v" has the nested type VARIANT'),
        (["--option", "variant.shreddingSchema={"], "option variant.shreddingSchema"),
        (["--option", "variant.shreddingSchema=" + json.dumps(row_type(v="TIME"))], "cannot be shredded as TIME"),
        (["--option", "variant.shredding.minFieldCardinalityRatio=2"], "not a number from 0 to 1"),
    ],
)
def test_impossible_tables_are_refused(refused, flags, message):
    assert message in refused("create", "t", "--schema", "id INT, v VARIANT", *flags)


def test_inference_keeps_to_its_limits(create, write, tmp_path):
    limits = {"maxSchemaWidth": "6", "maxSchemaDepth": "1", "minFieldCardinalityRatio": "0.3", "maxInferBufferRow": "4"}
    create({"variant.inferShreddingSchema": "true"} | {f"variant.shredding.{k}": v for k, v in limits.items()})
    sample = ['{"z": 1, "y": {"deep": 1}, "x": 1.5, "w": 1}'] * 2 + [
        '{"z": 2, "y": {}, "x": 2, "rare": 1}',
        '{"z": "?"}',
    ]
    write(dict(enumerate(sample + ['{"late": 1}'] * 20)))
    (file,) = tmp_path.glob("t/bucket-0/*.parquet")
    assert [column.path.removeprefix("v.typed_value.") for column in pq.ParquetFile(file).schema][3:] == [
        *("x.value", "x.typed_value", "y.value", "z.value", "z.typed_value")
    ]


def of_type(kind, convert=lambda value: value):
    return lambda value: convert(value) if isinstance(value, kind) else None


def whole(bits):
    return of_type(int | Decimal, lambda n: n if n == int(n) and -(2 ** (bits - 1)) <= n < 2 ** (bits - 1) else None)


CASTS = {
    "TINYINT": whole(8),
    "BIGINT": whole(64),
    "DOUBLE": of_type(int | Decimal, lambda n: Decimal(repr(float(n)))),
    "STRING": of_type(str),
    "BOOLEAN": of_type(tuple),
    "VARIANT": lambda value: value,
}
PATHS = [(), ("a",), ("b",), ("c",), ("c", "a"), ("c", "b"), ("a.b",), ("größe", "a"), ("value", "a"), (0,), ("list",)]
PATHS += [("list", 0), ("list", 1, "a"), ("list", 0, "b"), ("list", 0, "list", 0), ("list", "a"), ("a", 0)]
EXTRACTS = [(path, type) for path in PATHS for type in CASTS]


def extracted(value, path, type):
    for step in path:
        if not (isinstance(value, dict) and step in value) and not (
            isinstance(value, list) and step in range(len(value))
        ):
            return None
        value = value[step]
    return CASTS[type](value)


def flags_of(extracts):
    texts = [f"e{i} {type} = v" + "".join(f"[{step!r}]" for step in path) for i, (path, type) in enumerate(extracts)]
    return [word for text in texts for word in ("--extract", text)]


@pytest.mark.parametrize("engine", ["append", "deduplicate", "partial-update"])
def test_extracts_agree_with_a_model_over_files_of_each_shredding(limno, create, write, rows, engine):
    random = Random(engine)
    keyed = engine != "append"
    create({"write-only": "true"} | ({"merge-engine": engine} if keyed else {}), *(["--primary-key", "id"] * keyed))
    values = {}
    for turn, name in enumerate(["plain", "inferred", "scalar", "given"]):
        for option in SHREDDINGS[name].items():
            limno("alter", "t", "--set", "=".join(option))
        keys = random.sample(range(300), 120) if keyed else range(turn * 100, turn * 100 + 100)
        texts = {key: "null" if random.random() < 0.1 else random_json(random) for key in keys}
        write(texts)
        for key, text in texts.items():
            values[key] = values.get(key) if text == "null" and engine == "partial-update" else parse(text)

    def check():
        # Alone, each extract reads the fewest columns; together they share some.
        for some in [EXTRACTS, *([one] for one in random.sample(EXTRACTS, 4))]:
            columns = ",".join(["id", *(f"e{i}" for i in range(len(some)))])
            expected = [[key, *(extracted(values[key], *extract) for extract in some)] for key in sorted(values)]
            assert rows("--columns", columns, *flags_of(some), *["--ordered"] * (len(some) == 1)) == expected
        numbers = {key: extracted(value, ("a",), "BIGINT") for key, value in values.items()}
        kept = [[key, values[key], n] for key, n in sorted(numbers.items()) if key < 30 or (n is not None and n > 0)]
        query = ["--extract", "a BIGINT = v.a", "--where", "NOT (id >= 30 AND A <= 0)"]
        assert rows(*query) == kept
        assert int(limno("count", "t", *query).stdout) == len(kept)
        assert len(rows(*query, "--limit", len(kept) - 1)) == len(kept) - 1

    check()
    limno("optimize", "t", "--full")
    check()


def test_extracts_of_changes_and_of_files_from_before_the_column(limno, write, rows):
    limno("create", "t", "--schema", "id INT", "--primary-key", "id")
    limno("write", "t", "-", stdin=b"id\n1\n")
    limno("alter", "t", "--add", "v VARIANT")
    write({2: '{"n": 5}', 3: '{"n": 6}'})
    flags = ["--extract", "n INT = v.n", "--columns"]
    assert rows(*flags, "id,n") == [[1, None], [2, 5], [3, 6]]
    assert rows(*flags, "id,n,_row_kind", "--changes", "--where", "n = 6") == [[3, 6, "+I"]]


@pytest.mark.parametrize("options", [{}, shredded_as(row_type(at="STRING"))], ids=["plain", "shredded"])
def test_strings_become_the_times_that_they_spell(create, write, rows, options):
    create(options)
    write({1: '{"at": "2024-03-01 14:30:00+01:00"}', 2: '{"at": "2024-03-01"}', 3: '{"at": ""}', 4: '{"at": 5}'})
    assert rows("--columns", "id,t,d", "--extract", "t TIMESTAMPTZ = v.at", "--extract", "d DATE = v.at") == [
        [1, "2024-03-01T13:30:00Z", None],
        [2, "2024-03-01T00:00:00Z", "2024-03-01"],
        [3, None, None],
        [4, None, None],
    ]


@pytest.mark.parametrize(
    ("extract", "message"),
    [
        ("n INT = id.a", 'column "id" is INT, not VARIANT'),
        ("n INT = w.a", 'there is no column "w"'),
        ("ID INT = v.a", "a column or another extract has that name"),
        ("n INT NOT NULL = v.a", "cannot be NOT NULL"),
        ("n ARRAY<INT> = v.a", "use VARIANT for an object or an array"),
    ],
)
def test_impossible_extracts_are_refused(create, refused, extract, message):
    create()
    assert message in refused("scan", "t", "--extract", extract)


def test_the_time_series_example_reads_one_key_without_the_others(tmp_path):
    printed = subprocess.check_output([PROGRAM.with_name("time_series"), "t"], text=True)
    assert printed.splitlines()[:4] == [f"second {s}: {s * 1234 % 997}" for s in range(10_234, 11_000, 250)]
    one, none, every = map(int, re.findall(r"sensors?: (\d+) bytes", printed))
    assert 0 < one - none < (every - none) / 500
    (file,) = tmp_path.glob("t/bucket-0/*.parquet")
    assert pq.ParquetFile(file).metadata.num_columns > 4000
