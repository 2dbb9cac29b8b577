"""The timed cases and their targets."""

from dataclasses import dataclass
from typing import Literal

from bench.contestants import FLOOR, JAVA, JAVA_ICEBERG, LIMNO, SPARK, Contestant
from bench.datasets import (
    APPEND,
    DEEP,
    DELETION_VECTORS,
    ICEBERG_APPEND,
    ICEBERG_KEYED,
    ICEBERG_KEYED_V3,
    LOAD,
    MANY_RUNS,
    ONE_BUCKET,
    UNCOMPACTED,
    UPDATES,
    UPSERTS,
    History,
    Layout,
)


@dataclass(frozen=True)
class Case:
    """`row` is the name that --only takes. `writers` made the table that the case starts from; None is an empty one."""

    row: str
    title: str
    op: Literal["scan", "count", "write", "compact", "minor", "plan"]
    layout: Layout
    history: History
    min_speed_up: float = 2
    max_floor_ratio: float | None = None
    writers: tuple[Contestant | None, ...] = (JAVA, LIMNO)
    planned_share: float = 1

    def admits(self, contestant: Contestant) -> bool:
        if contestant is FLOOR and self.op == "count":
            return self.layout is UNCOMPACTED
        return self.op in contestant.ops and self.layout.format.name in contestant.formats


BOTH = (JAVA_ICEBERG, LIMNO)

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
    Case("deletes", "Iceberg: 4M rows + 20 x 40k equality deletes", "scan", ICEBERG_KEYED, UPSERTS, 2, 1.3, BOTH),
    Case("deletes", "Iceberg: 4M rows + 4 x 400k position deletes", "scan", ICEBERG_KEYED, UPDATES, 2, 1.3, (SPARK,)),
    Case("deletes", "Iceberg: the same as deletion vectors", "scan", ICEBERG_KEYED_V3, UPDATES, 2, 1.3, (SPARK,)),
    Case("optimize", "Iceberg: optimize equality deletes, minor", "minor", ICEBERG_KEYED, UPSERTS, 5, 1.1, BOTH),
    Case("optimize", "Iceberg: optimize equality deletes, full", "compact", ICEBERG_KEYED, UPSERTS, 5, 1.1, BOTH),
    Case("iceberg-write", "Iceberg: write 4M rows", "write", ICEBERG_APPEND, LOAD, 2, 1, (None,)),
    Case("iceberg-append", "Iceberg: scan an append table", "scan", ICEBERG_APPEND, LOAD, 1, 1.05, BOTH),
    Case("plan", "Iceberg: plan 100k files", "plan", ICEBERG_APPEND, LOAD, writers=(JAVA_ICEBERG,)),
    Case(
        "plan",
        "Iceberg: plan 1k of 100k files",
        "plan",
        ICEBERG_APPEND,
        LOAD,
        writers=(JAVA_ICEBERG,),
        planned_share=0.01,
    ),
)
