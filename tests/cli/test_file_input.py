"""Parquet, ORC and Arrow files from pyarrow, and the ways of naming files."""

import gzip
import io
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

COUNT = 100_000
DATA = pa.table(
    {
        "id": range(COUNT),
        "name": [None if i % 7 == 0 else f"n{i % 100}" for i in range(COUNT)],
        "total": pa.array([Decimal(i) / 100 for i in range(COUNT)], pa.decimal128(10, 2)),
        "tags": [[{"x": i}] * (i % 3) for i in range(COUNT)],
    }
)


def encode(kind, data=DATA):
    sink = io.BytesIO()
    if kind == "parquet":
        pa.parquet.write_table(data, sink, row_group_size=30_000)
    elif kind == "orc":
        pa.orc.write_table(data, sink)
    else:
        with (pa.ipc.new_file if kind == "arrow" else pa.ipc.new_stream)(sink, data.schema) as writer:
            writer.write_table(data, max_chunksize=70_000)
    return sink.getvalue()


@pytest.mark.parametrize("kind", ["parquet", "orc", "arrow", "arrows"])
def test_typed_files_load_by_name_from_a_pipe_and_compressed(limno, save, scan, kind):
    contents = encode(kind)
    limno("write", "t", save(f"a.{kind}", contents), "--create")
    limno("write", "t", "-", stdin=contents)
    limno("write", "t", save(f"a.{kind}.gz", gzip.compress(contents, 1)))
    rows = scan()
    assert rows.equals(pa.concat_tables([DATA] * 3).cast(rows.schema))
    assert rows.schema.types[:3] == DATA.schema.types[:3]


@pytest.mark.parametrize("kind", ["parquet", "orc", "arrow", "arrows"])
def test_a_cut_file_commits_nothing(limno, save, refused, kind):
    limno("create", "t", "--like", save(f"a.{kind}", encode(kind)))
    assert f"error: b.{kind}: " in refused("write", "t", f"a.{kind}", save(f"b.{kind}", encode(kind)[:-999]))
    assert limno("count", "t").stdout == b"0\n"


def test_a_bad_value_names_its_row(save, refused):
    schema = "id SMALLINT, name STRING, total DOUBLE, tags ARRAY<ROW<x INT>>"
    message = refused("write", "t", save("a.parquet", encode("parquet")), "--create", "--schema", schema)
    assert 'a.parquet row 32769, column "id": "32768" is out of range' in message


def test_dictionaries_and_differing_widths_become_one_type(limno, save, scan):
    first = pa.table({"n": pa.array([1] * 40_000, pa.int8()), "s": pa.array(["a", "b"] * 20_000).dictionary_encode()})
    save("in/1.parquet", encode("parquet", first))
    save("in/2.arrow", encode("arrow", pa.table({"s": pa.nulls(1), "n": [2**40]})))
    limno("write", "t", "in", "--create")
    assert scan().to_pydict() == {"n": [1] * 40_000 + [2**40], "s": ["a", "b"] * 20_000 + [None]}


@pytest.mark.parametrize("values", [pa.array([1, None], pa.timestamp("ns")), pa.array([datetime(9999, 12, 31)])])
def test_int96_timestamps_keep_nanoseconds_and_far_years(limno, scan, values):
    pa.parquet.write_table(pa.table({"at": values}), "a.parquet", use_deprecated_int96_timestamps=True)
    limno("write", "t", "a.parquet", "--create")
    assert scan()["at"].combine_chunks().equals(values)


def test_folders_and_globs_load_in_order_of_name(limno, save, scan):
    for name, value in [("in/b.csv", 2), ("in/a/z.csv", 1), ("in/c [1].csv", 3), ("more/2.csv", 5), ("more/1.csv", 4)]:
        save(name, f"id,last\n{value},{value}\n0,{value}\n")
    for name in ["in/_SUCCESS", "in/.b.csv.crc", "in/README.md"]:
        save(name, "no data")
    save("in/empty.jsonl", "")
    result = limno("write", "t", "in", "more/*.csv", "--create", "--primary-key", "id")
    assert scan()["last"].to_pylist() == [5, 1, 2, 3, 4, 5]
    assert result.stderr.decode() == "note: skipped in/README.md, which is not named like a data file\n"
    limno("write", "t", "in/c [1].csv")
    assert scan()["last"][0].as_py() == 3


def test_partition_folders_give_columns(limno, scan):
    data = pa.table({"id": [1, 2], "day": [date(2024, 3, 1)] * 2, "city": ["a/b+c d", None]})
    pa.parquet.write_to_dataset(data, "in", partition_cols=["day", "city"])
    limno("write", "t", "in", "--create")
    assert scan().sort_by("id").equals(data)


def test_paths_without_data_are_refused(limno, save, refused):
    limno("write", "t", save("a.csv", "id\n1\n"), "--create")
    Path("empty").mkdir()
    assert "b.csv: there is no such file" in refused("write", "t", "a.csv", "b.csv")
    assert "*.tsv: no file matches" in refused("write", "t", "*.tsv")
    assert "empty: the folder has no data files" in refused("write", "t", "empty")
    assert "t is a table" in refused("write", "t", "t")
    assert "standard input is empty" in refused("write", "t", "-", "--overwrite")
    assert limno("count", "t").stdout == b"1\n"


def test_input_larger_than_memory_is_checked_before_the_table_is_made(limno, scan, refused):
    rows = ("id,name\n" + "".join(f"{i},name {i}\n" for i in range(400_000))).encode()
    flags = ["-", "--create", "--primary-key", "id", "--memory", "16MiB"]
    assert 'standard input line 400002, column "id"' in refused("write", "t", *flags, stdin=rows + b",x\n")
    assert not Path("t").exists()
    limno("write", "t", *flags, stdin=rows)
    assert scan()["id"].to_pylist() == list(range(400_000))
