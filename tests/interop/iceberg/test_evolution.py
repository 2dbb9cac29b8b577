"""Changed schemas, defaults, and tables in the states that other engines leave them in."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.interop.column_types import (
    BIGINT,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    array,
    decimal,
    map_of,
    row,
    sample_rows,
)
from tests.interop.engines import arrow_of
from tests.interop.iceberg.column_types import ATOMIC_TYPES, INSTANT, TIMESTAMP

FILE_FORMATS = ["parquet", "orc", "avro"]


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_columns_statistics_and_filters_resolve_by_id(create, native, java, editor, file_format):
    table = create(editor, {"a": INT, "b": INT, "c": INT}, file_format=file_format)
    table.write(editor, [[1, 2, 3]])
    editor.alter(table, ("rename", "a", "x"), ("drop", "b"), ("add", "b", "INT"))
    table.reshape({"x": INT, "c": INT, "b": INT}, lambda _: [1, 3, None])
    assert table.check(native, java, where=[("x", "=", 1)])
    assert table.check(native, java, where=[("b", "IS", None)])
    assert not table.check(native, java, where=[("b", "=", 2)])


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_promoted_types_keep_their_values_bounds_and_partitions(create, native, java, editor, file_format):
    columns = {"id": INT, "whole": INT, "real": FLOAT, "price": decimal(9, 2)}
    table = create(java, columns, partition_by=["whole", "bucket(2, id)"], file_format=file_format)
    table.write(java, sample_rows(columns, range(7)))
    table.write(native, sample_rows(columns, range(7, 14)))
    wider = {"id": BIGINT, "whole": BIGINT, "real": DOUBLE, "price": decimal(20, 2)}
    editor.alter(table, *(("retype", name, type) for name, type in wider.items()))
    table.reshape(wider)
    table.write(native, sample_rows(wider, range(14, 21)))
    for name, type in columns.items():
        table.check(native, java, where=[(name, ">=", type.samples[2])])
    native.optimize(table, "--full")
    table.check(native, java)


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_nested_fields_evolve(create, everyone, native, java, spark, editor, file_format):
    point = row(x=INT, y=STRING)
    table = create(java, {"one": point, "many": array(point), "named": map_of(STRING, point)}, file_format=file_format)
    for engine in native, java:
        table.write(engine, [[[1, "a"], [[2, "b"], None], [["k", [3, "c"]]]], [None, None, None]])
    for path in "one", "many.element", "named.value":
        editor.alter(table, ("rename", f"{path}.x", "z"), ("retype", f"{path}.z", "BIGINT"))
        editor.alter(table, ("drop", f"{path}.y"), ("add", f"{path}.y", "INT"))
    point = row(z=BIGINT, y=INT)
    changed = [[1, None], [[2, None], None], [["k", [3, None]]]]
    columns = {"one": point, "many": array(point), "named": map_of(STRING, point)}
    table.reshape(columns, lambda old: changed if old[0] else old)
    table.write(native, [[[2**40, 5], [[6, 7]], [["k", [8, 9]]]]])
    # pyiceberg reads a null array of rows as an empty one, whoever wrote it.
    readers = [engine for engine in everyone if engine.name != "pyiceberg"]
    table.check(*(readers if file_format == "parquet" else [native, java]))
    native.optimize(table, "--full")
    table.check(native, java)


@pytest.mark.parametrize("file_format", FILE_FORMATS)
def test_limno_reads_and_stores_javas_defaults(create, native, java, file_format):
    table = create(java, {"id": INT}, version=3, file_format=file_format)
    table.write(java, [[1], [2]])
    added = {f"c{number}": type for number, type in enumerate(ATOMIC_TYPES)}
    for name, type in added.items():
        java.add_column(table, name, type, type.samples[1])
    defaults = [type.samples[1] for type in added.values()]
    table.reshape(table.columns | added, lambda old: old + defaults)
    table.write(native, [[3] + [None] * len(added)])
    table.check(native)
    assert len(table.check(native, where=[("c1", "=", defaults[1])])) == 2
    only_ids = table.path.parents[1] / "ids.parquet"
    pq.write_table(pa.table({"id": [4]}), only_ids)
    native.run("write", table.path, only_ids)
    table.commit([*table.rows, [4, *defaults]])
    native.optimize(table, "--full")
    table.check(native)
    if file_format != "orc":  # Java refuses to read ORC files of a table with defaults.
        table.check(java)


def test_everyone_reads_limnos_defaults(create, everyone, native):
    table = create(native, {"id": INT}, version=3)
    table.write(native, [[1]])
    added = {
        "whole": BIGINT,
        "text": STRING,
        "price": decimal(9, 2),
        "since": DATE,
        "wall": TIMESTAMP,
        "moment": INSTANT,
    }
    literals = ["-1", "'a'", "-1.29", "'1969-12-31'", "'1969-12-31 23:59:58.999999'", "'1969-12-31 23:59:58.999999Z'"]
    for (name, type), literal in zip(added.items(), literals, strict=True):
        native.alter(table, ("add", name, f"{type} DEFAULT {literal}"))
    table.reshape(table.columns | added, lambda old: old + [type.samples[1] for type in added.values()])
    table.write(native, [[2] + [None] * len(added)])
    table.check(*everyone)


def test_a_snapshot_without_manifests_is_empty(create, everyone, native, java):
    table = create(java, {"id": INT, "note": STRING})
    assert native.read(table) == []
    table.write(java, [])
    assert table.snapshot()["summary"]["total-data-files"] == "0"
    assert (native.read(table), native.count(table)) == ([], 0)
    table.write(native, [[1, "a"]])
    table.delete(native, [("id", "=", 1)])
    table.check(*everyone)


def test_manifests_of_version_1_stay_readable_after_an_upgrade(create, everyone, native, java, editor):
    table = create(editor, {"id": INT, "part": INT}, partition_by=["part"], version=1)
    table.write(editor, [[id, id % 2] for id in range(10)])
    editor.alter(table, ("set", "format-version", "2"), ("set", "write.delete.mode", "merge-on-read"))
    table.check(native)
    table.delete(native, [("id", "<", 3)])
    table.check(*everyone)
    table.delete_equal(java, ["id"], [[5, 1]])
    table.check_history(native, java)


@pytest.mark.parametrize("importer", ["spark", "pyiceberg"])
def test_imported_files_are_read_through_the_name_mapping(create, native, spark, pyiceberg, tmp_path, importer):
    columns = {"id": INT, "note": STRING, "point": row(x=INT, y=array(STRING))}
    table = create(spark if importer == "spark" else pyiceberg, columns)
    rows = sample_rows(columns, range(10))
    file = tmp_path / "plain.parquet"
    pq.write_table(arrow_of(columns, rows).select(["point", "note", "id"]), file)
    if importer == "spark":
        spark.call(table, "add_files", f"source_table => '`parquet`.`{tmp_path}`'")
        native.alter(table, ("rename", "note", "remark"))
    else:
        pyiceberg.change(table, lambda handle: handle.add_files([str(file)]))
        pyiceberg.change(table, lambda handle: handle.update_schema().rename_column("note", "remark").commit())
    table.commit(rows)
    table.reshape({"id": INT, "remark": STRING, "point": columns["point"]})
    table.check(native, spark if importer == "spark" else pyiceberg)
    assert len(table.check(native, where=[("remark", "=", "a")])) == 1


def test_a_catalogs_table_is_not_changed_behind_its_back(create, native, pyiceberg):
    table = create(pyiceberg, {"id": INT})
    table.write(pyiceberg, [[1], [2]])
    files = sorted(table.path.rglob("*"))
    for address in table.path, table.pointer:
        assert native.run("delete", address, "--where", "id = 1", check=False).returncode == 1
    assert sorted(table.path.rglob("*")) == files
    table.check(native, pyiceberg)
