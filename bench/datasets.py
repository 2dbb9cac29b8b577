"""Generates input files, their expected results and the tables made from them, cached under build/bench."""

import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.checksum import MODULUS, row_hashes
from bench.contestants import CACHE, LIMNO, ROOT, Contestant, Worker
from bench.formats import ICEBERG, PAIMON, Format
from bench.merge_rules import functions_of, merged_checksum
from bench.shapes import SHAPES

ROW_GROUP_ROWS = 2**18
KEYS_PER_LISTED_FILE = 40
LISTED_DAYS = 200
TMPFS = Path("/dev/shm") / f"limno-bench-{os.getpid()}"


@dataclass(frozen=True)
class History:
    """Commits of distinct random keys in random order, each given as a share of the key space.

    If `disjoint`, each commit has a key space of its own, above the one before.
    """

    name: str
    commits: tuple[float, ...]
    nulls_in_updates: float = 0
    disjoint: bool = False


@dataclass(frozen=True)
class Layout:
    name: str
    options: dict[str, str]
    keyed: bool = True
    format: Format = PAIMON
    compacted: bool = False


LOAD = History("load", (1,))
UPDATES = History("updates", (1, *[0.1] * 4))
DEEP = History("deep", (0.25,) * 8)
MANY_RUNS = History("many_runs", (0.005,) * 300)
UPSERTS = History("upserts", (1, *[0.01] * 20))
SPARSE = History("sparse", DEEP.commits, nulls_in_updates=0.5)
LARGE = History("large", (1,) * 10, disjoint=True)
TRICKLE = History("trickle", (0.0025,))

APPEND = Layout("append", {}, keyed=False)
ONE_BUCKET = Layout("keyed", {"bucket": "1"})
UNCOMPACTED = Layout("uncompacted", {"bucket": "1", "write-only": "true"})
DELETION_VECTORS = Layout("deletion_vectors", {"bucket": "1", "deletion-vectors.enabled": "true"})
PARTIAL_UPDATE = Layout("partial_update", {**UNCOMPACTED.options, "merge-engine": "partial-update"})
AGGREGATION = Layout("aggregation", {**UNCOMPACTED.options, "merge-engine": "aggregation"})
LOOKUP_CHANGELOG = Layout("lookup_changelog", {**DELETION_VECTORS.options, "changelog-producer": "lookup"})
COMPACTED = Layout("compacted", UNCOMPACTED.options, compacted=True)
ICEBERG_APPEND = Layout("iceberg_append", {}, keyed=False, format=ICEBERG)
ICEBERG_KEYED = Layout("iceberg_keyed", {"write.merge.mode": "merge-on-read"}, format=ICEBERG)
ICEBERG_KEYED_V3 = Layout("iceberg_keyed_v3", {**ICEBERG_KEYED.options, "format-version": "3"}, format=ICEBERG)


@dataclass(frozen=True)
class Expected:
    """What a table holds once a history is written: its live rows, and all versions."""

    rows: int
    checksum: int
    stored_rows: int
    stored_checksum: int


class Dataset:
    def __init__(self, shape: str, keys: int, seed: int, reuse_limno_tables: bool) -> None:
        self.shape = SHAPES[shape]
        self.keys = keys
        self.seed = seed
        self.directory = CACHE / f"{shape}-{keys}-{seed}"
        if not reuse_limno_tables:
            shutil.rmtree(self.directory / f"{LIMNO.name}.db", ignore_errors=True)

    def inputs(self, history: History) -> list[Path]:
        """One Parquet file for each commit."""
        self.expected(history)
        return sorted((self.directory / history.name).glob("*.parquet"))

    def expected(self, history: History) -> Expected:
        record = self.directory / history.name / "expected.json"
        if not record.exists():
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(asdict(self._generate(history, record.parent))))
        return Expected(**json.loads(record.read_text()))

    def expected_in(self, layout: Layout, history: History) -> Expected:
        """The same, under the table's merge engine."""
        if "merge-engine" not in layout.options:
            return self.expected(history)
        record = self.directory / history.name / f"{layout.name}.json"
        if not record.exists():
            batches = (rows for file in self.inputs(history) for rows in pq.ParquetFile(file).iter_batches())
            functions = functions_of(self.shape.schema, layout.options)
            record.write_text(str(merged_checksum(batches, self.shape.schema, functions, self.keys)))
        return replace(self.expected(history), checksum=int(record.read_text()))

    def updates(self, history: History) -> Path:
        """The rows of all commits but the first, which is that of LOAD, in one file."""
        file = self.directory / f"{history.name}_updates.parquet"
        pq.write_table(pa.concat_tables(map(pq.read_table, self.inputs(history)[1:])), file, compression="none")
        return file

    def some_rows(self, history: History, count: int) -> Path:
        """A file of `count` random rows of a disjoint history, from as many commits as can be."""
        inputs = self.inputs(history)
        heads = [next(pq.ParquetFile(file).iter_batches(-(-count // len(inputs)))) for file in inputs]
        order = np.random.default_rng(self.seed).permutation(sum(map(len, heads)))[:count]
        file = self.directory / f"{history.name}_{count}_rows.parquet"
        pq.write_table(pa.Table.from_batches(heads).take(order), file)
        return file

    def empty_table(self, layout: Layout) -> Path:
        table = self.directory / "empty.db" / layout.name
        if not table.exists():
            functions = functions_of(self.shape.schema, layout.options)
            options = layout.options | {f"fields.{name}.aggregate-function": each for name, each in functions.items()}
            layout.format.create(table, self.shape, self._key(layout), options)
        return table

    def table(self, layout: Layout, history: History, writer: Contestant) -> Path:
        table = self.directory / f"{writer.name}.db" / f"{layout.name}_{history.name}"
        if not _is_finished(table):
            inputs = self.inputs(history)
            print(f"{writer.title} writes {table.relative_to(ROOT)}", file=sys.stderr)
            layout.format.copy(self.empty_table(layout), table)
            with Worker(writer) as worker:
                for file in inputs:
                    worker.run("load", table, file=file)
                    worker.run("write", table, key=self._key(layout))
                if layout.compacted:
                    worker.run("compact", table)
            _finish(table)
        return table

    @property
    def listed_files(self) -> int:
        return self.keys // KEYS_PER_LISTED_FILE

    def listing(self) -> Path:
        """An Iceberg table of the standard shape that is metadata alone. File n holds the id n."""
        table = self.directory / f"{ICEBERG.java.name}.db/listing"
        if not _is_finished(table):
            ICEBERG.create(table, SHAPES["standard"], [], {}, "v9")
            with Worker(ICEBERG.java) as java:
                java.run("list-files", table, files=self.listed_files, days=LISTED_DAYS)
            _finish(table)
        return table

    def scratch_copy(self, table: Path, format: Format, on_tmpfs: bool = False) -> Path:
        """A copy that may be changed, valid until the next call."""
        self.remove_scratch()
        copy = (TMPFS if on_tmpfs else self.directory) / "scratch.db/copy"
        format.copy(table, copy)
        return copy

    def remove_scratch(self) -> None:
        shutil.rmtree(self.directory / "scratch.db", ignore_errors=True)
        shutil.rmtree(TMPFS, ignore_errors=True)

    def _key(self, layout: Layout) -> list[str]:
        return self.shape.primary_key if layout.keyed else []

    def _generate(self, history: History, directory: Path) -> Expected:
        print(f"Generating {directory.relative_to(ROOT)}", file=sys.stderr)
        random = np.random.default_rng(self.seed)
        newest = np.zeros(self.keys, np.uint64)
        live = np.zeros(self.keys, np.bool_)
        stored_rows = stored_checksum = 0
        for commit, share in enumerate(history.commits):
            keys = random.choice(self.keys, max(1, round(self.keys * share)), replace=False)
            live[keys] = True
            stored_rows += len(keys)
            first_key = commit * self.keys if history.disjoint else 0
            shape = (
                replace(self.shape, null_share=history.nulls_in_updates)
                if history.nulls_in_updates and commit
                else self.shape
            )
            file = directory / f"{commit:03}.parquet"
            with pq.ParquetWriter(file, self.shape.schema, compression="none", use_dictionary=False) as writer:
                for start in range(0, len(keys), ROW_GROUP_ROWS):
                    group = keys[start : start + ROW_GROUP_ROWS]
                    rows = shape.rows(group + first_key, random)
                    writer.write_batch(rows)
                    newest[group] = row_hashes(rows)
                    stored_checksum += int(newest[group].sum())
        if history.disjoint:
            return Expected(stored_rows, stored_checksum % MODULUS, stored_rows, stored_checksum % MODULUS)
        return Expected(int(live.sum()), int(newest.sum()), stored_rows, stored_checksum % MODULUS)


def _is_finished(table: Path) -> bool:
    """Removes what an interrupted run left. Iceberg tables cannot be built elsewhere and moved."""
    if table.with_suffix(".finished").exists():
        return True
    shutil.rmtree(table, ignore_errors=True)
    return False


def _finish(table: Path) -> None:
    table.with_suffix(".finished").touch()
    os.sync()  # so that writing back does not run during a measurement
