"""Generates input files, their expected results and the tables made from them, cached under build/bench."""

import json
import os
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from bench.checksum import MODULUS, row_hashes
from bench.contestants import JAVA, LIMNO, ROOT, Contestant, Worker
from bench.shapes import SHAPES

CACHE = ROOT / "build/bench"
ROW_GROUP_ROWS = 2**18


@dataclass(frozen=True)
class History:
    """Commits of distinct random keys in random order, each given as a share of the key space."""

    name: str
    commits: tuple[float, ...]


@dataclass(frozen=True)
class Layout:
    name: str
    options: dict[str, str]
    keyed: bool = True


LOAD = History("load", (1,))
UPDATES = History("updates", (1, *[0.1] * 4))
DEEP = History("deep", (0.25,) * 8)
MANY_RUNS = History("many_runs", (0.005,) * 300)

APPEND = Layout("append", {}, keyed=False)
ONE_BUCKET = Layout("keyed", {"bucket": "1"})
UNCOMPACTED = Layout("uncompacted", {"bucket": "1", "write-only": "true"})
DELETION_VECTORS = Layout("deletion_vectors", {"bucket": "1", "deletion-vectors.enabled": "true"})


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

    def empty_table(self, layout: Layout) -> Path:
        table = self.directory / "empty.db" / layout.name
        if not (table / "schema/schema-0").exists():
            primary_key = self.shape.primary_key if layout.keyed else []
            with Worker(JAVA) as java:
                java.call(
                    "create", table=table, columns=self.shape.columns, primary_key=primary_key, options=layout.options
                )
        return table

    def table(self, layout: Layout, history: History, writer: Contestant) -> Path:
        table = self.directory / f"{writer.name}.db" / f"{layout.name}_{history.name}"
        if not table.exists():
            inputs = self.inputs(history)
            print(f"{writer.title} writes {table.relative_to(ROOT)}", file=sys.stderr)
            unfinished = self.scratch_copy(self.empty_table(layout))
            with Worker(writer) as worker:
                for file in inputs:
                    worker.run("load", unfinished, file=file)
                    worker.run("write", unfinished)
            table.parent.mkdir(exist_ok=True)
            unfinished.rename(table)
            os.sync()  # so that writing back does not run during a measurement
        return table

    def scratch_copy(self, table: Path) -> Path:
        """A copy that may be changed, valid until the next call. Data files are immutable, so they are linked."""
        self.remove_scratch()
        copy = self.directory / "scratch.db/copy"
        shutil.copytree(table, copy, copy_function=_link_or_copy)
        return copy

    def remove_scratch(self) -> None:
        shutil.rmtree(self.directory / "scratch.db", ignore_errors=True)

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
            file = directory / f"{commit:03}.parquet"
            with pq.ParquetWriter(file, self.shape.schema, compression="none", use_dictionary=False) as writer:
                for start in range(0, len(keys), ROW_GROUP_ROWS):
                    group = keys[start : start + ROW_GROUP_ROWS]
                    rows = self.shape.rows(group, random)
                    writer.write_batch(rows)
                    newest[group] = row_hashes(rows)
                    stored_checksum += int(newest[group].sum())
        return Expected(int(live.sum()), int(newest.sum()), stored_rows, stored_checksum % MODULUS)


def _link_or_copy(source: str, destination: str) -> None:
    if source.endswith(".parquet"):
        os.link(source, destination)
    else:
        shutil.copy(source, destination)
