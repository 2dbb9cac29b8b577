"""Serves the operations of contestants.py with pypaimon or pypaimon-rust: `python -m bench.paimon_peer NAME`."""

import sqlite3  # noqa: F401  # pypaimon needs it, and it fails to load once pyarrow has picked an older libstdc++
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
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

    @abstractmethod
    def with_ids(self, builder: Any, ids: list[Any]) -> Any: ...

    @abstractmethod
    def trickle(self, request: Request) -> int: ...

    def commits(self, request: Request) -> Iterable[tuple[int, pa.Table]]:
        size = request["commit_rows"]
        return enumerate((self.input.slice(start, size) for start in range(0, len(self.input), size)), 1)

    def find(self, request: Request) -> int:
        ids = self.input["id"].combine_chunks()
        builder = self.with_ids(self.read_builder(request), ids.to_pylist())
        term = checksum if request.get("checksum") else len
        splits = builder.new_scan().plan().splits()
        return self.total(builder, splits, lambda rows: term(rows.filter(pc.is_in(rows["id"], ids))))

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

    def with_ids(self, builder: Any, ids: list[Any]) -> Any:
        return builder.with_filter({"method": "in", "field": "id", "literals": ids})

    def trickle(self, request: Request) -> int:
        builder = self.open(request).new_stream_write_builder()
        writer, committer = builder.new_write(), builder.new_commit()
        for identifier, rows in self.commits(request):
            for batch in rows.to_batches():
                writer.write_arrow(batch)
            committer.commit(identifier, writer.prepare_commit(True, identifier))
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

    def with_ids(self, builder: Any, ids: list[Any]) -> Any:
        return builder.with_filter(builder.new_predicate_builder().is_in("id", ids))

    def trickle(self, request: Request) -> int:
        builder = self.open(request).new_stream_write_builder()
        writer, committer = builder.new_write(), builder.new_commit()
        for identifier, rows in self.commits(request):
            writer.write_arrow(rows)
            committer.commit(writer.prepare_commit(identifier), identifier)
        return len(self.input)


if __name__ == "__main__":
    serve(Rust() if sys.argv[1] == "pypaimon-rust" else Python())
