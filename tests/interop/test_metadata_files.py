"""Limno's snapshots and manifests, as other readers see them."""

from pathlib import Path

import fastavro
import pyarrow as pa
import pytest
from pypaimon_rust.datafusion import PaimonCatalog

from tests.interop.column_types import INT, STRING
from tests.interop.engines import rows_of

EMPTY_ROW = bytes(12)


def avro_records(table, name):
    with (table.path / "manifest" / name).open("rb") as file:
        return list(fastavro.reader(file))


def manifests(table):
    snapshot = table.snapshot()
    return avro_records(table, snapshot["baseManifestList"]) + avro_records(table, snapshot["deltaManifestList"])


def read_with_rust(table):
    catalog = PaimonCatalog({"warehouse": str(table.path.parents[1])})
    builder = catalog.get_table((table.path.parent.stem, table.path.name)).new_read_builder()
    return rows_of(pa.Table.from_batches(builder.new_read().read(builder.new_scan().plan().splits())))


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "primary-key"])
def test_an_unpartitioned_table_has_valid_empty_rows(create, native, java, primary_key):
    table = create(native, {"id": INT, "note": STRING}, primary_key)
    table.write(native, [[1, "a"], [2, None]])
    table.write(native, [[2, "b"], [3, "c"]])
    table.check(java)
    assert table.comparable(read_with_rust(table)) == table.comparable(table.rows)
    entries = []
    for manifest in manifests(table):
        statistics = manifest["_PARTITION_STATS"]
        assert statistics["_MIN_VALUES"] == statistics["_MAX_VALUES"] == EMPTY_ROW
        assert manifest["_FILE_SIZE"] == (table.path / "manifest" / manifest["_FILE_NAME"]).stat().st_size
        entries += avro_records(table, manifest["_FILE_NAME"])
    assert [entry["_PARTITION"] for entry in entries] == [EMPTY_ROW] * 2
    assert {entry["_FILE"]["_FILE_NAME"]: entry["_FILE"]["_FILE_SIZE"] for entry in entries} == {
        file.name: file.stat().st_size for file in table.data_files()
    }


def test_java_reads_the_manifests_that_limno_merged(create, native, java):
    columns = {"part": INT, "id": INT, "note": STRING}
    table = create(native, columns, ["part", "id"], ["part"], {"bucket": "1"})
    for commit in range(40):
        engine = java if commit % 9 == 2 else native
        table.write(engine, [[commit % 3, id, f"commit {commit}"] for id in range(commit, commit + 5)])
    assert len(manifests(table)) < 30
    table.check_history(java)
    for part in range(3):
        table.check(java, where=[("part", "=", part)])
    java.compact(table)
    table.check(native, java)


def test_javas_expiry_keeps_exactly_the_live_files_of_limno(create, native, java):
    table = create(native, {"id": INT, "note": STRING}, ["id"], options={"bucket": "2"})
    for commit in range(3):
        table.write(native, [[id, f"commit {commit}"] for id in range(commit, commit + 10)])
        native.compact(table)
    java.alter(table, ("set", "snapshot.num-retained.min", "1"), ("set", "snapshot.num-retained.max", "1"))
    table.write(java, [[0, "last"]])
    assert table.data_files() == sorted(Path(file["path"]) for file in java.files(table))
    table.check(native, java)
