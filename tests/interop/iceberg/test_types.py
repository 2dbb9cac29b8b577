"""Every column type, in every file format and format version, and the statistics that manifests keep of it."""

import json

import pytest

from tests.interop.column_types import DOUBLE, FLOAT, INT, SPECIAL_FLOATS, STRING, sample_rows
from tests.interop.iceberg.column_types import (
    ARRAY_OF_ROWS,
    ATOMIC_TYPES,
    FIXED,
    INSTANT,
    NANO_TYPES,
    NESTED_TYPES,
    ROW_WITH_MAP,
    SPARK_ATOMIC_TYPES,
    TIMESTAMP,
    UUID,
    columns_of,
)
from tests.interop.iceberg.model import Table

CODECS = {
    "parquet": ["zstd", "snappy", "gzip", "uncompressed"],
    "orc": ["zstd", "snappy", "zlib", "lz4", "none"],
    "avro": ["zstd", "snappy", "gzip", "uncompressed"],
}
# pyiceberg turns a null array of rows into an empty one, whoever wrote it.
PYICEBERG_TYPES = [type for type in ATOMIC_TYPES + NESTED_TYPES if type is not ARRAY_OF_ROWS]
METRICS = ["value_counts", "null_counts", "nan_counts", "lower_bounds", "upper_bounds"]


def metrics(java, table):
    """For each file in the order of its first id: the metrics by kind and field id."""
    files = [{kind: dict(file[kind] or []) for kind in METRICS} for file in java.files(table)]
    return sorted(files, key=lambda file: file["lower_bounds"].get(1))


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("file_format", CODECS)
def test_all_types_cross_over_and_survive_optimizing(create, first, second, native, java, file_format, version):
    columns = columns_of(ATOMIC_TYPES + NESTED_TYPES + NANO_TYPES * (version == 3))
    table = create(first, columns, version=version, file_format=file_format)
    table.write(first, sample_rows(columns, range(40)))
    table.check(second)
    table.write(second, sample_rows(columns, range(40, 60), shift=1))
    native.optimize(table, "--full")
    assert len(java.files(table)) == 1
    assert {file.suffix for file in table.data_files()} == {f".{file_format}"}
    assert table.metadata()["format-version"] == version
    table.check(native, java)


@pytest.mark.parametrize("file_format", CODECS)
def test_spark_shares_all_of_its_types(create, native, spark, file_format):
    columns = columns_of(SPARK_ATOMIC_TYPES + NESTED_TYPES)
    table = create(native, columns, file_format=file_format)
    table.write(native, sample_rows(columns, range(40)))
    table.write(spark, sample_rows(columns, range(40, 80)))
    table.check(native, spark)


def test_sparks_vectorized_reader_takes_limnos_parquet(create, native, spark):
    """It reads only flat columns. Enough rows make some of them outgrow their dictionaries."""
    columns = columns_of([INT, DOUBLE, STRING, TIMESTAMP])
    table = create(native, columns)
    table.write(native, [[id, id * 3, id / 7, f"name-{id}", id * 1000] for id in range(20_000)])
    table.check(spark)
    columns = columns_of(SPARK_ATOMIC_TYPES)
    table = create(native, columns)
    table.write(native, sample_rows(columns, range(500)))
    table.check(spark)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_pyiceberg_and_duckdb_read_all_types(create, native, pyiceberg, duckdb, version):
    for reader, types in (pyiceberg, PYICEBERG_TYPES), (duckdb, ATOMIC_TYPES + NESTED_TYPES):
        columns = columns_of(types + NANO_TYPES[:1] * (version == 3))
        table = create(native, columns, version=version)
        table.write(native, sample_rows(columns, range(40)))
        table.write(native, sample_rows(columns, range(40, 60)))
        table.check(reader)
        native.optimize(table, "--full")
        table.check(reader)


@pytest.mark.parametrize("version", [1, 2])
def test_limno_reads_all_types_from_pyiceberg(create, native, pyiceberg, version):
    columns = columns_of([type for type in PYICEBERG_TYPES if type is not FIXED])
    table = create(pyiceberg, columns, version=version)
    table.write(pyiceberg, sample_rows(columns, range(40)))
    table.write(pyiceberg, sample_rows(columns, range(40, 60)))
    table.delete(pyiceberg, [("id", "<", 7)])
    table.check_history(native)


def test_limno_reads_all_types_from_duckdb(create, native, duckdb):
    """DuckDB refuses to write a null row that has a map."""
    columns = columns_of([type for type in ATOMIC_TYPES + NESTED_TYPES if type is not ROW_WITH_MAP])
    table = create(duckdb, columns)
    table.write(duckdb, sample_rows(columns, range(40)))
    table.check(native)
    assert len(table.check(native, where=[("id", ">=", 30)])) == 10


@pytest.mark.parametrize(("file_format", "codec"), [(name, codec) for name in CODECS for codec in CODECS[name]])
def test_codecs_cross_over(create, native, java, file_format, codec):
    columns = columns_of([STRING, DOUBLE])
    table = create(java, columns, options={f"write.{file_format}.compression-codec": codec}, file_format=file_format)
    table.write(java, sample_rows(columns, range(100)))
    table.write(native, sample_rows(columns, range(100, 200)))
    table.check(native, java)


@pytest.mark.parametrize("file_format", CODECS)
def test_special_floats_cross_over(create, first, second, file_format):
    table = create(first, {"narrow": FLOAT, "wide": DOUBLE}, file_format=file_format)
    table.write(first, [[value, value] for value in [*SPECIAL_FLOATS, 1.0]])
    table.check(second)
    table.check(second, where=[("narrow", "=", 1.0), ("wide", "=", 1.0)])


@pytest.mark.parametrize("mode", ["truncate(16)", "truncate(2)", "full", "counts"])
def test_statistics_equal_javas(create, native, java, mode):
    columns = columns_of(ATOMIC_TYPES + NANO_TYPES + NESTED_TYPES)
    options = {"write.metadata.metrics.default": mode, "write.metadata.metrics.column.id": "full"}
    ours, theirs = (create(java, columns, options=options, version=3) for _ in range(2))
    for ids in ([0], [1, 2], [3], [5, 6, 7], [8, 9], range(10, 40)):
        ours.write(native, sample_rows(columns, ids))
        theirs.write(java, sample_rows(columns, ids))
    for our_file, their_file in zip(metrics(java, ours), metrics(java, theirs), strict=True):
        for kind in METRICS:
            assert our_file[kind] == their_file[kind], kind


def test_statistics_of_special_floats_equal_javas(create, native, java):
    columns = {"id": INT, "narrow": FLOAT, "wide": DOUBLE}
    ours, theirs = (create(java, columns) for _ in range(2))
    nan = SPECIAL_FLOATS[-1]
    for id, values in enumerate([SPECIAL_FLOATS, [nan, None], [nan, 1.0], [0.0], [-0.0], [0.0, -0.0]]):
        for table, engine in (ours, native), (theirs, java):
            table.write(engine, [[id, value, value] for value in values])
    assert metrics(java, ours) == metrics(java, theirs)


@pytest.mark.parametrize("file_format", CODECS)
def test_filters_trust_the_others_statistics(create, first, second, java, file_format):
    # Java orders UUIDs as signed numbers, against the specification.
    columns = columns_of([type for type in ATOMIC_TYPES + NANO_TYPES if type is not UUID])
    table = create(first, columns, version=3, file_format=file_format)
    for id in range(0, 10, 2):
        table.write(first, sample_rows(columns, [id, id + 1]))
    for name, type in list(columns.items())[1:]:
        for op, value in [("<=", type.samples[0]), ("=", type.samples[1]), (">", type.samples[-2]), ("IS", None)]:
            table.check(second, where=[(name, op, value)])


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_each_skips_files_by_the_others_statistics(create, first, second, java, file_format):
    columns = columns_of([STRING])
    table = create(first, columns, file_format=file_format)
    for id in range(0, 8, 2):
        table.write(first, sample_rows(columns, [id, id + 1]))
    (needed,) = java.files(table, [("id", "=", 5)])
    for file in table.data_files():
        if not needed["path"].endswith(file.name):
            file.unlink()
    assert len(table.check(second, where=[("id", "=", 5)])) == 1


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_timestamps_read_the_same_in_every_zone(create, native, java, start_java, monkeypatch, file_format):
    abroad = type(java)(start_java("Europe/Berlin").peer)
    columns = columns_of([TIMESTAMP, INSTANT, *NANO_TYPES])
    table = create(java, columns, version=3, file_format=file_format)
    for id in range(7):
        table.write(abroad, sample_rows(columns, [id]))
    for zone in ["UTC", "Asia/Shanghai", "America/New_York"]:
        monkeypatch.setenv("TZ", zone)
        table.check(native)
        for name, column in list(columns.items())[1:]:
            table.check(native, where=[(name, ">=", column.samples[1]), (name, "<=", column.samples[4])])
        table.write(native, sample_rows(columns, range(7)))
    table.check(java, abroad)


@pytest.mark.parametrize("file_format", ["parquet", "avro"])
def test_variants_pass_both_ways(warehouse, native, spark, file_format):
    table = Table(warehouse / "db" / f"variants_{file_format}", {}, [], [], {})
    options = ["--option", "format-version=3", "--option", f"write.format.default={file_format}"]
    native.run("create", table.path, "--format", "iceberg", "--schema", "id INT, v VARIANT", *options)
    source = warehouse / "variants.jsonl"
    source.write_text('{"id": 1, "v": {"a": [1, "x"]}}\n{"id": 2, "v": null}\n')
    native.run("write", table.path, source)
    spark.execute(table, """INSERT INTO {t} SELECT 3, parse_json('{{"b": true}}')""")
    native.optimize(table, "--full")
    expected = [{"id": 1, "v": {"a": [1, "x"]}}, {"id": 2, "v": None}, {"id": 3, "v": {"b": True}}]
    theirs = spark.sql(table, "SELECT id, to_json(v) AS v FROM {t} ORDER BY id").to_pylist()
    assert [{**row, "v": row["v"] and json.loads(row["v"])} for row in theirs] == expected
    ours = map(json.loads, native.run("scan", table.path, "--output", "jsonl").stdout.splitlines())
    assert sorted(ours, key=lambda row: row["id"]) == expected
