"""The timed cases and their targets."""

from dataclasses import dataclass
from typing import Literal

from bench.contestants import FLOOR, JAVA, LIMNO, Contestant
from bench.datasets import (
    APPEND,
    DEEP,
    DELETION_VECTORS,
    LOAD,
    MANY_RUNS,
    ONE_BUCKET,
    UNCOMPACTED,
    UPDATES,
    History,
    Layout,
)


@dataclass(frozen=True)
class Case:
    """`row` is the name that --only takes. `writers` made the table that the case starts from; None is an empty one."""

    row: str
    title: str
    op: Literal["scan", "count", "write", "compact"]
    layout: Layout
    history: History
    min_speed_up: float = 2
    max_floor_ratio: float | None = None
    writers: tuple[Contestant | None, ...] = (JAVA, LIMNO)

    def admits(self, contestant: Contestant) -> bool:
        if contestant is FLOOR:
            return self.op != "count" or self.layout is UNCOMPACTED
        return self.op != "compact" or contestant.compacts


CASES = (
    Case("merge", "Merge 4M rows + 4 x 400k updates", "scan", UNCOMPACTED, UPDATES, max_floor_ratio=1.15),
    Case("merge-deep", "Merge 8 runs of 1M rows", "scan", UNCOMPACTED, DEEP, max_floor_ratio=1.3),
    Case("merge-deep", "Merge 300 runs of 20k rows", "scan", UNCOMPACTED, MANY_RUNS, max_floor_ratio=2),
    Case("write", "Write 4M rows", "write", ONE_BUCKET, LOAD, max_floor_ratio=1, writers=(None,)),
    Case("compact", "Compact the merge table", "compact", UNCOMPACTED, UPDATES, max_floor_ratio=1),
    Case("append", "Scan an append table", "scan", APPEND, LOAD, min_speed_up=1, max_floor_ratio=1.05),
    Case("count", "Count an append table", "count", APPEND, LOAD),
    Case("count", "Count with deletion vectors", "count", DELETION_VECTORS, UPDATES, writers=(JAVA,)),
    Case("count", "Count the merge table", "count", UNCOMPACTED, UPDATES),
)
