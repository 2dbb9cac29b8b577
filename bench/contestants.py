"""Who competes, and with which settings.

Each contestant is a process that answers these requests on a "table" directory:

    load     reads the Parquet "file" into memory, untimed
    write    writes what was loaded and commits it
    scan     decodes every value; its value is the row count, or the checksum if "checksum" is set
    count    COUNT(*)
    compact  compacts fully and commits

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
CORES = sorted(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Contestant:
    name: str
    title: str
    command: Callable[[], list[str]]
    options: dict[str, str] = field(default_factory=dict)
    compacts: bool = True


def _python_peer(name: str) -> list[str]:
    return [sys.executable, "-m", "bench.python_peer", name]


LIMNO = Contestant("limno", "Limno", lambda: [str(PROGRAMS / "bench_limno")])
FLOOR = Contestant("floor", "Floor", lambda: [str(PROGRAMS / "bench_floor")])
RUST = Contestant(
    "pypaimon-rust", "pypaimon-rust", lambda: _python_peer("pypaimon-rust"), {"read.batch-size": "8192"}, compacts=False
)
JAVA = Contestant(
    "java",
    "Java Paimon",
    lambda: java_command("-XX:+UseParallelGC", "-Xms2g", "-XX:MaxRAMPercentage=50"),
    {"read.batch-size": "4096", "write-buffer-size": "2gb"},
)
PYTHON = Contestant(
    "pypaimon", "pypaimon", lambda: _python_peer("pypaimon"), {"read.batch-size": "65536"}, compacts=False
)
PEERS = (RUST, JAVA, PYTHON)
CONTESTANTS = {contestant.name: contestant for contestant in (LIMNO, FLOOR, *PEERS)}


class Worker(Peer):
    """A contestant's process, pinned to as many cores as it has threads."""

    def __init__(self, contestant: Contestant, threads: int = len(CORES)) -> None:
        super().__init__(["taskset", "--cpu-list", ",".join(map(str, CORES[:threads])), *contestant.command()])
        self.contestant = contestant
        self.threads = threads
        self._proc = Path(f"/proc/{self.process.pid}")

    def run(self, op: str, table: Path, timeout: float | None = None, **arguments: object) -> Any:
        return self.call(op, timeout, table=table, threads=self.threads, options=self.contestant.options, **arguments)

    def reset_peak_memory(self) -> None:
        (self._proc / "clear_refs").write_text("5")

    def peak_memory(self) -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", (self._proc / "status").read_text())[0])
