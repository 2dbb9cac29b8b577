"""The timed cases and their targets."""

from dataclasses import dataclass
from typing import Literal

from bench.contestants import FLOOR, JAVA, JAVA_ICEBERG, LIMNO, SPARK, Contestant
from bench.datasets import (
    AGGREGATION,
    APPEND,
    COMPACTED,
    DEEP,
    DELETION_VECTORS,
    ICEBERG_APPEND,
    ICEBERG_KEYED,
    ICEBERG_KEYED_V3,
    LARGE,
    LOAD,
    LOOKUP_CHANGELOG,
    MANY_RUNS,
    ONE_BUCKET,
    PARTIAL_UPDATE,
    SPARSE,
    TRICKLE,
    UNCOMPACTED,
    UPDATES,
    UPSERTS,
    History,
    Layout,
)


@dataclass(frozen=True)
class Case:
    """`row` is the name that --only takes. `writers` made the table that the case starts from; None is an empty one.

    Without `min_speed_up`, a case is only reported.
    """

    row: str
    title: str
    op: Literal["scan", "count", "write", "compact", "minor", "plan", "find", "upsert", "trickle"]
    layout: Layout
    history: History
    min_speed_up: float | None = 2
    max_floor_ratio: float | None = None
    writers: tuple[Contestant | None, ...] = (JAVA, LIMNO)
    planned_share: float = 1
    keys_to_find: int = 0
    on_tmpfs: bool = False
    max_rounds: int | None = None

    def admits(self, contestant: Contestant) -> bool:
        if contestant is FLOOR and self.op == "count":
            return self.layout is UNCOMPACTED
        return self.op in contestant.ops and self.layout.format.name in contestant.formats


BOTH = (JAVA_ICEBERG, LIMNO)
TRICKLE_ROWS = 10
MAX_SLOWDOWN = 1.5

CASES = (
    Case("merge", "Merge 4M rows + 4 x 400k updates", "scan", UNCOMPACTED, UPDATES, max_floor_ratio=1.15),
    Case("merge-deep", "Merge 8 runs of 1M rows", "scan", UNCOMPACTED, DEEP, max_floor_ratio=1.3),
    Case("merge-deep", "Merge 300 runs of 20k rows", "scan", UNCOMPACTED, MANY_RUNS, max_floor_ratio=2),
    Case("merge-rules", "Merge 8 runs of 1M partial updates", "scan", PARTIAL_UPDATE, SPARSE, max_floor_ratio=1.8),
    Case("merge-rules", "Aggregate 8 runs of 1M rows", "scan", AGGREGATION, DEEP, max_floor_ratio=1.8),
    Case("write", "Write 4M rows", "write", ONE_BUCKET, LOAD, max_floor_ratio=1, writers=(None,)),
    Case("compact", "Compact the merge table", "compact", UNCOMPACTED, UPDATES, max_floor_ratio=1),
    Case("append", "Scan an append table", "scan", APPEND, LOAD, min_speed_up=1, max_floor_ratio=1.05),
    Case("count", "Count an append table", "count", APPEND, LOAD),
    Case("count", "Count with deletion vectors", "count", DELETION_VECTORS, UPDATES, writers=(JAVA,)),
    Case("count", "Count the merge table", "count", UNCOMPACTED, UPDATES),
    Case("lookup", "Look up 1 key in 40M rows", "find", COMPACTED, LARGE, keys_to_find=1),
    Case("lookup", "Look up 1,000 keys in 40M rows", "find", COMPACTED, LARGE, keys_to_find=1000, max_rounds=3),
    Case(
        "changelog",
        "Upsert 4 x 400k rows with a changelog",
        "upsert",
        LOOKUP_CHANGELOG,
        UPDATES,
        writers=(JAVA,),
        max_rounds=3,
    ),
    Case(
        "commit",
        "1,000 commits on tmpfs",
        "trickle",
        UNCOMPACTED,
        TRICKLE,
        writers=(None,),
        on_tmpfs=True,
        max_rounds=3,
    ),
    Case("commit", "1,000 commits on disk", "trickle", UNCOMPACTED, TRICKLE, None, writers=(None,), max_rounds=1),
    Case("deletes", "Iceberg: 4M rows + 20 x 40k equality deletes", "scan", ICEBERG_KEYED, UPSERTS, 2, 1.3, BOTH),
    Case("deletes", "Iceberg: 4M rows + 4 x 400k position deletes", "scan", ICEBERG_KEYED, UPDATES, 2, 1.3, (SPARK,)),
    Case("deletes", "Iceberg: the same as deletion vectors", "scan", ICEBERG_KEYED_V3, UPDATES, 1, 1.3, (SPARK,)),
    Case("optimize", "Iceberg: optimize equality deletes, minor", "minor", ICEBERG_KEYED, UPSERTS, 5, 1.1, BOTH),
    Case("optimize", "Iceberg: optimize equality deletes, full", "compact", ICEBERG_KEYED, UPSERTS, 5, 1.1, BOTH),
    Case("iceberg-write", "Iceberg: write 4M rows", "write", ICEBERG_APPEND, LOAD, 1, 1, (None,)),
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
