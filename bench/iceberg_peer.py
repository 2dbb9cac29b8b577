"""Serves the operations of contestants.py with Spark, DuckDB or pyiceberg: `python -m bench.iceberg_peer NAME`."""

import json
import os
import shutil
import sqlite3  # noqa: F401  # pyiceberg needs it, and it fails to load once pyarrow has picked an older libstdc++
import sys
import time
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable

from bench.checksum import MODULUS, checksum
from bench.contestants import CACHE, DUCKDB, SPARK
from bench.formats import newest_metadata
from bench.serve import THREADS, Request, serve
from tests.interop.iceberg.duck import connect
from tests.java.spark import start_spark


def _total(request: Request, batches: Iterable[pa.RecordBatch]) -> int:
    return int(sum(map(checksum if request.get("checksum") else len, batches)) % MODULUS)


class Spark:
    def __init__(self) -> None:
        self.session = start_spark(CACHE, THREADS, SPARK.options)

    def cpu_time(self) -> float:
        """That of the JVM, which is this process's only child, and its own."""
        child = Path(f"/proc/self/task/{os.getpid()}/children").read_text().strip()
        user, system = Path(f"/proc/{child}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + time.process_time()

    def load(self, request: Request) -> int:
        self.session.catalog.clearCache()
        rows = self.session.read.parquet(request["file"]).cache()
        rows.createOrReplaceTempView("input")
        return rows.count()

    def write(self, request: Request) -> int:
        """Merges if the table has a key."""
        table = self._name(request)
        if request.get("key"):
            equal = " AND ".join(f"t.{column} = input.{column}" for column in request["key"])
            actions = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            self.session.sql(f"MERGE INTO {table} t USING input ON {equal} {actions}")
        else:
            self.session.table("input").writeTo(table).append()
        return 0

    def scan(self, request: Request) -> int:
        rows = self.session.table(self._name(request))
        if request.get("checksum"):
            return _total(request, rows.toArrow().to_batches())
        return int(rows._jdf.queryExecution().toRdd().count())  # DataFrame.count would decode no column.

    def compact(self, request: Request) -> int:
        return self._rewrite(request, "rewrite-all", "true")

    def minor(self, request: Request) -> int:
        """Spark's only way to be rid of equality deletes is to rewrite the files that they apply to."""
        return self._rewrite(request, "delete-file-threshold", "1")

    def _rewrite(self, request: Request, option: str, value: str) -> int:
        self.session.sql(
            f"CALL system.rewrite_data_files(table => '{self._name(request)}', options => map('{option}', '{value}'))"
        )
        return 0

    @staticmethod
    def _name(request: Request) -> str:
        return ".".join(f"`{part}`" for part in Path(request["table"]).relative_to(CACHE).parts)


class DuckDB:
    def __init__(self) -> None:
        self.connection = connect()
        self.connection.execute(f"SET threads = {THREADS}")
        for key, value in DUCKDB.options.items():
            self.connection.execute(f"SET {key} = {value}")

    def load(self, request: Request) -> int:
        self.connection.register("input", pq.read_table(request["file"]))
        return 0

    def write(self, request: Request) -> int:
        """Without a REST catalog DuckDB can only make a new table, which here takes the place of the empty one."""
        table = Path(request["table"])
        shutil.rmtree(table / "metadata")
        self.connection.execute(f"COPY input TO '{table}' (FORMAT iceberg)")
        written = next(table.glob("metadata/*.metadata.json"))
        # Java, which checks the rows, needs what DuckDB omits.
        omitted = {
            "last-sequence-number": 1,
            "sort-orders": [{"order-id": 0, "fields": []}],
            "default-sort-order-id": 0,
        }
        metadata = json.loads(written.read_text()) | omitted
        (table / "metadata/v1.metadata.json").write_text(json.dumps(metadata))
        written.unlink()
        (table / "metadata/version-hint.text").write_text("1")
        return 0

    def scan(self, request: Request) -> int:
        return _total(
            request, self.connection.execute(f"FROM iceberg_scan('{request['table']}')").to_arrow_reader(65536)
        )


class PyIceberg:
    input: pa.Table

    def __init__(self) -> None:
        self.catalog = SqlCatalog("bench", uri="sqlite:///:memory:")
        self.catalog.create_namespace("db")

    def load(self, request: Request) -> int:
        self.input = pq.read_table(request["file"])
        return len(self.input)

    def write(self, request: Request) -> int:
        """pyiceberg commits only through a catalog. Its metadata file then gets the name that others look for."""
        metadata = newest_metadata(Path(request["table"]))
        table = self.catalog.register_table("db.table", str(metadata))
        table.append(self.input)
        self.catalog.drop_table("db.table")
        Path(table.metadata_location).rename(metadata.with_name("v2.metadata.json"))
        return len(self.input)

    def scan(self, request: Request) -> int:
        return _total(request, self._open(request).scan().to_arrow_batch_reader())

    def plan(self, request: Request) -> int:
        where = f"id < {request['ids_below']}" if request.get("ids_below") else "TRUE"
        return len(list(self._open(request).scan(where).plan_files()))

    @staticmethod
    def _open(request: Request) -> StaticTable:
        return StaticTable.from_metadata(str(newest_metadata(Path(request["table"]))))


if __name__ == "__main__":
    if sys.argv[1] == SPARK.name:
        spark = Spark()
        serve(spark, spark.cpu_time)
    else:
        serve(DuckDB() if sys.argv[1] == DUCKDB.name else PyIceberg())
