"""Serves the operations of contestants.py with pypaimon or pypaimon-rust: `python -m bench.paimon_peer NAME`."""

import sqlite3  # noqa: F401  # pypaimon needs it, and it fails to load once pyarrow has picked an older libstdc++
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pypaimon import CatalogFactory
from pypaimon_rust.datafusion import PaimonCatalog, SQLContext

from bench.checksum import MODULUS, checksum
from bench.serve import THREADS, Request, serve


def _catalog_options(request: Request) -> dict[str, str]:
    return {"warehouse": str(Path(request["table"]).parents[1])}


def _identifier(request: Request) -> str:
    table = Path(request["table"])
    return f"{table.parent.stem}.{table.name}"


class Library(ABC):
    """The two libraries share most of their interface."""

    input: pa.Table

    @abstractmethod
    def read_builder(self, request: Request) -> Any: ...

    @abstractmethod
    def batches(self, builder: Any, split: Any) -> Iterable[pa.RecordBatch]: ...

    @abstractmethod
    def count(self, request: Request) -> int: ...

    @abstractmethod
    def write(self, request: Request) -> int: ...

    def load(self, request: Request) -> int:
        self.input = pq.read_table(request["file"])
        return len(self.input)

    def scan(self, request: Request) -> int:
        builder = self.read_builder(request)
        return self.total(builder, builder.new_scan().plan().splits(), checksum if request.get("checksum") else len)

    def total(self, builder: Any, splits: list[Any], term: Callable[[pa.RecordBatch], int]) -> int:
        """Adds up `term` over all batches, reading the splits in parallel."""
        with ThreadPoolExecutor(THREADS) as pool:
            return sum(pool.map(lambda split: sum(map(term, self.batches(builder, split))), splits)) % MODULUS


class Rust(Library):
    def open(self, request: Request) -> Any:
        return PaimonCatalog(_catalog_options(request)).get_table(_identifier(request))

    def read_builder(self, request: Request) -> Any:
        return self.open(request).new_read_builder(request["options"])

    def batches(self, builder: Any, split: Any) -> Iterable[pa.RecordBatch]:
        yield from builder.new_read().read_arrow([split])

    def count(self, request: Request) -> int:
        sql = SQLContext()
        sql.register_catalog("paimon", _catalog_options(request), default_database="")
        return int(sql.sql(f"SELECT COUNT(*) FROM paimon.{_identifier(request)}")[0][0][0].as_py())

    def write(self, request: Request) -> int:
        builder = self.open(request).new_batch_write_builder()
        writer = builder.new_write()
        for batch in self.input.to_batches():
            writer.write_arrow(batch)
        builder.new_commit().commit(writer.prepare_commit())
        return len(self.input)


class Python(Library):
    def open(self, request: Request) -> Any:
        catalog = CatalogFactory.create(_catalog_options(request))
        return catalog.get_table(_identifier(request)).copy(request["options"])

    def read_builder(self, request: Request) -> Any:
        return self.open(request).new_read_builder()

    def batches(self, builder: Any, split: Any) -> Iterable[pa.RecordBatch]:
        yield from builder.new_read().to_arrow_batch_reader([split])

    def count(self, request: Request) -> int:
        builder = self.read_builder(request).with_projection(["id"])
        splits = builder.new_scan().plan().splits()
        unknown = [split for split in splits if split.merged_row_count() is None]
        return int(sum(split.merged_row_count() or 0 for split in splits)) + self.total(builder, unknown, len)

    def write(self, request: Request) -> int:
        builder = self.open(request).new_batch_write_builder()
        writer = builder.new_write()
        writer.write_arrow(self.input)
        builder.new_commit().commit(writer.prepare_commit())
        return len(self.input)


if __name__ == "__main__":
    serve(Rust() if sys.argv[1] == "pypaimon-rust" else Python())
