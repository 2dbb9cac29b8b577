"""The memory limit: the command line writes, merges and compacts ten times as much data as it may hold."""

import subprocess
import sys
import time

import numpy as np

from bench.contestants import LIMNO, PROGRAMS, Worker
from bench.datasets import UNCOMPACTED, Dataset, History
from bench.measure import expect
from bench.results import MemoryUse, this_machine
from bench.shapes import Shape

DATA_FACTOR = 10
MAX_PEAK_RATIO = 1.5
HISTORY = History("memory", (1, 0.1))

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
    table = dataset.scratch_copy(dataset.empty_table(UNCOMPACTED))

    def run(title: str, command: str, *arguments: object) -> MemoryUse:
        line = [PROGRAMS / "limno", command, table, *arguments, "--memory", f"{limit >> 20}MiB"]
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-S", "-c", PRINT_PEAK_KIB, *map(str, line)])
        return MemoryUse(title, round(time.perf_counter() - start, 2), 1024 * int(peak), limit, this_machine())

    try:
        uses = [
            run(f"`write` {dataset.keys:,} rows", "write", base),
            run("`write` updates to a tenth of them", "write", updates),
            run("`scan --output none`", "scan", "--output", "none"),
            run("`optimize --full`", "optimize", "--full"),
        ]
        with Worker(LIMNO) as limno:
            checksum = limno.run("scan", table, checksum=True)["value"]
        expect("the checksum after optimizing", checksum, dataset.expected(HISTORY).checksum)
        return uses
    finally:
        dataset.remove_scratch()
