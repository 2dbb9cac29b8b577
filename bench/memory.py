"""The memory limit: the command line works on far more rows, and equality deletes, than it may hold."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.checksum import MODULUS, checksum
from bench.contestants import LIMNO, PROGRAMS, Worker
from bench.datasets import ICEBERG_KEYED, LOAD, UNCOMPACTED, Dataset, History
from bench.formats import ICEBERG, PAIMON
from bench.measure import expect
from bench.results import MemoryUse, this_machine
from bench.shapes import Shape

DATA_FACTOR = 10
MAX_PEAK_RATIO = 1.5
HISTORY = History("memory", (1, 0.1))
DELETES_PER_MIB = 50_000_000 / 512
DELETES_PER_ROW = 50
DELETE_COMMITS = 20  # enough files for minor optimizing to be due

# A child's peak starts from that of the process that spawned it, so a small process in between does the spawning.
PRINT_PEAK_KIB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def rows_for(shape: Shape, limit: int) -> int:
    """How many rows take DATA_FACTOR times `limit` bytes as Arrow arrays."""
    sample = shape.rows(np.arange(10_000), np.random.default_rng(0))
    return int(DATA_FACTOR * limit * len(sample) // sample.nbytes)


def measure_memory(dataset: Dataset, limit: int) -> list[MemoryUse]:
    base, updates = dataset.inputs(HISTORY)
    table = dataset.scratch_copy(dataset.empty_table(UNCOMPACTED), PAIMON)
    run = partial(_run, table, limit)
    try:
        uses = [
            run(f"`write` {dataset.keys:,} rows", "write", base),
            run("`write` updates to a tenth of them", "write", updates),
            run("`scan --output none`", "scan", "--output", "none"),
            run("`optimize --full`", "optimize", "--full"),
        ]
        _check(table, dataset.expected(HISTORY).checksum)
        return uses
    finally:
        dataset.remove_scratch()


def measure_deletes(seed: int, limit: int) -> list[MemoryUse]:
    """An Iceberg table loses its odd ids to equality deletes, of which only one in a hundred finds a row."""
    deletes = round(DELETES_PER_MIB * (limit >> 20))
    dataset = Dataset("standard", deletes // DELETES_PER_ROW, seed, reuse_limno_tables=True)
    (base,) = dataset.inputs(LOAD)
    kept = (rows.filter(rows["id"].to_numpy() % 2 == 0) for rows in pq.ParquetFile(base).iter_batches())
    expected = sum(map(checksum, kept)) % MODULUS
    table = dataset.scratch_copy(dataset.empty_table(ICEBERG_KEYED), ICEBERG)
    run = partial(_run, table, limit)
    try:
        run("", "write", base)
        for ids in np.array_split(np.random.default_rng(seed).permutation(deletes) * 2 + 1, DELETE_COMMITS):
            file = table.with_name("deletes.parquet")
            pq.write_table(pa.table({"id": ids, "kind": pa.repeat("-D", len(ids))}), file)
            run("", "write", file, "--row-kind", "kind")
        uses = [run(f"Iceberg: `scan --output none` under {deletes:,} equality deletes", "scan", "--output", "none")]
        for flags in [], ["--full"]:
            copy = table.with_name(f"optimized{len(flags)}")
            ICEBERG.copy(table, copy)
            uses.append(_run(copy, limit, f"Iceberg: `{' '.join(['optimize', *flags])}` of them", "optimize", *flags))
            _check(copy, expected)
            with Worker(ICEBERG.java) as java:
                left = [delete["content"] for file in java.run("files", copy) for delete in file["deletes"]]
            expect("the number of equality deletes after optimizing", left.count("EQUALITY_DELETES"), 0)
        return uses
    finally:
        dataset.remove_scratch()


def _run(table: Path, limit: int, title: str, command: str, *arguments: object) -> MemoryUse:
    line = [PROGRAMS / "limno", command, table, *arguments, "--memory", f"{limit >> 20}MiB"]
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-S", "-c", PRINT_PEAK_KIB, *map(str, line)])
    return MemoryUse(title, round(time.perf_counter() - start, 2), 1024 * int(peak), limit, this_machine())


def _check(table: Path, expected: int) -> None:
    with Worker(LIMNO) as limno:
        expect("the checksum after optimizing", limno.run("scan", table, checksum=True)["value"], expected)
