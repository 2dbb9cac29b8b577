"""Who competes, and with which settings.

Each contestant is a process that answers these requests on a "table" directory:

    load     reads the Parquet "file" into memory, untimed
    write    writes what was loaded and commits it
    scan     decodes every value; its value is the row count, or the checksum if "checksum" is set
    count    COUNT(*)
    compact  compacts fully and commits
    minor    optimizes so that no equality delete applies any more, and commits
    plan     finds the data files that a scan needs, perhaps of the rows with "ids_below"; its value is their number
    find     reads the rows that have the ids of those that were loaded; its value is as a scan's
    trickle  writes what was loaded as a stream does, in commits of "commit_rows" rows
    upsert   the same, for a table with deletion vectors and a changelog, which each commit waits for

A timed reply holds "value", "wall" and "cpu", measured inside the process from before the table is opened.
"""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.java.peer import Peer, java_command

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = ROOT / "build/release/bin"
CACHE = ROOT / "build/bench"
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Contestant:
    name: str
    title: str
    command: Callable[[], list[str]]
    options: dict[str, str] = field(default_factory=dict)
    formats: tuple[str, ...] = ("paimon", "iceberg")
    ops: tuple[str, ...] = ("write", "scan", "count", "compact", "minor", "plan", "find", "trickle", "upsert")
    jvm: bool = False


def _python(module: str, name: str) -> Callable[[], list[str]]:
    return lambda: [sys.executable, "-m", f"bench.{module}", name]


def _java() -> list[str]:
    return java_command("-XX:+UseParallelGC", "-Xms2g", "-XX:MaxRAMPercentage=50")


LIMNO = Contestant("limno", "Limno", lambda: [str(PROGRAMS / "bench_limno")])
FLOOR = Contestant(
    "floor", "Floor", lambda: [str(PROGRAMS / "bench_floor")], ops=("write", "scan", "count", "compact", "minor")
)
RUST = Contestant(
    "pypaimon-rust",
    "pypaimon-rust",
    _python("paimon_peer", "pypaimon-rust"),
    {"read.batch-size": "8192"},
    ("paimon",),
    ("write", "scan", "count", "find", "trickle"),
)
JAVA = Contestant(
    "java",
    "Java Paimon",
    _java,
    {
        "read.batch-size": "4096",
        "write-buffer-size": "2gb",
        "lookup.cache-max-memory-size": "2gb",
        "lookup.cache-spill-compression": "none",
    },
    ("paimon",),
    jvm=True,
)
PYTHON = Contestant(
    "pypaimon",
    "pypaimon",
    _python("paimon_peer", "pypaimon"),
    {"read.batch-size": "65536"},
    ("paimon",),
    ("write", "scan", "count", "find", "trickle"),
)
DUCKDB = Contestant(
    "duckdb",
    "DuckDB",
    _python("iceberg_peer", "duckdb"),
    {"preserve_insertion_order": "false", "enable_external_file_cache": "false"},
    ("iceberg",),
    ("write", "scan"),
)
SPARK = Contestant(
    "spark",
    "Spark",
    _python("iceberg_peer", "spark"),
    {
        "spark.driver.memory": "8g",
        "spark.driver.maxResultSize": "0",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
    },
    ("iceberg",),
    ("write", "scan", "compact", "minor"),
    jvm=True,
)
JAVA_ICEBERG = Contestant("java-iceberg", "Java Iceberg", _java, {}, ("iceberg",), ("write", "plan"), jvm=True)
PYICEBERG = Contestant(
    "pyiceberg", "pyiceberg", _python("iceberg_peer", "pyiceberg"), {}, ("iceberg",), ("write", "scan", "plan")
)
# The first one that a case admits has no time limit, so it must be one that always ends.
PEERS = (RUST, JAVA, PYTHON, SPARK, DUCKDB, JAVA_ICEBERG, PYICEBERG)
CONTESTANTS = {contestant.name: contestant for contestant in (LIMNO, FLOOR, *PEERS)}


class Worker(Peer):
    """A contestant's process, pinned to as many cores as it has threads."""

    def __init__(self, contestant: Contestant, threads: int = len(CORES)) -> None:
        super().__init__(["taskset", "--cpu-list", ",".join(map(str, CORES[:threads])), *contestant.command()])
        self.contestant = contestant
        self.threads = threads

    def run(self, op: str, table: Path, timeout: float | None = None, **arguments: object) -> Any:
        arguments |= {"format": self.contestant.formats[0], "options": self.contestant.options}
        return self.call(op, timeout, table=table, threads=self.threads, **arguments)

    def reset_peak_memory(self) -> None:
        for process in self._processes():
            (process / "clear_refs").write_text("5")

    def peak_memory(self) -> int:
        peaks = (re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text())[0] for process in self._processes())
        return 1024 * sum(map(int, peaks))

    def _processes(self) -> list[Path]:
        """Spark's JVM is a child."""
        pid = self.process.pid
        return [Path(f"/proc/{each}") for each in (pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
