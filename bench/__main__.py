"""Times Limno against its peers and plain Arrow.

A run that changes nothing but --only, --threads and --files-by rewrites its rows of docs/performance.md.
Any other run only prints.
"""

import argparse
import sys
from collections.abc import Iterator

from bench.cases import CASES
from bench.contestants import CONTESTANTS, CORES, LIMNO, Worker
from bench.datasets import Dataset
from bench.measure import Runner
from bench.memory import measure_deletes, measure_memory, rows_for
from bench.report import describe, details, publish, summary
from bench.results import Race, Results
from bench.shapes import SHAPES

ROWS = [*dict.fromkeys(case.row for case in CASES), "memory", "memory-deletes"]
WRITERS = list(dict.fromkeys(writer.name for case in CASES for writer in case.writers if writer))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", action="extend", choices=ROWS, help="rows to run (default: all)")
    add("--contestants", nargs="+", choices=CONTESTANTS, default=list(CONTESTANTS), help="who runs (default: all)")
    add("--files-by", nargs="+", choices=WRITERS, default=WRITERS, help="default: all")
    add("--threads", nargs="+", type=int, choices=range(1, len(CORES) + 1), default=sorted({1, len(CORES)}))
    add("--rounds", type=int, default=5, help="timed runs of each contestant (default: %(default)s)")
    add("--rows", type=int, default=4_000_000, help="keys in a table; every commit scales with it (default: 4M)")
    add("--shape", choices=SHAPES, default="standard")
    add("--seed", type=int, default=1)
    add("--memory-mib", type=int, default=512, help="the limit of the memory rows (default: %(default)s)")
    add("--reuse-tables", action="store_true", help="keep the tables that Limno wrote in an earlier run")
    return parser


def _races(args: argparse.Namespace, rows: list[str]) -> Iterator[Race]:
    dataset = Dataset(args.shape, args.rows, args.seed, args.reuse_tables)
    contestants = [contestant for name, contestant in CONTESTANTS.items() if name in args.contestants]
    chosen = [
        (case, writer)
        for case in CASES
        for writer in case.writers
        if case.row in rows
        and (writer is None or writer.name in args.files_by)
        # The peers look keys up with a filter on one column.
        and not (case.op == "find" and len(dataset.shape.primary_key) > 1)
    ]
    for case, writer in chosen:
        counts = [threads for threads in args.threads if threads == 1 or writer is case.writers[0]]
        if not counts:
            continue
        with Worker(case.layout.format.java) as referee:
            runner = Runner(case, writer, dataset, referee)
            for threads in counts:
                yield runner.race(contestants, threads, min(args.rounds, case.max_rounds or args.rounds))


def _show_progress(race: Race) -> None:
    files = f", files by {race.writer}" if race.writer else ""
    print(f"{race.title}{files}, threads: {race.threads}", file=sys.stderr)
    for name in [*race.timings, *race.dropouts]:
        print(f"  {name:14}{describe(race, name)}", file=sys.stderr)


def main() -> None:
    parser = _parser()
    args = parser.parse_args()
    rows = args.only or ROWS
    standard = parser.parse_args([])
    publishes = vars(args) | {"only": None, "threads": standard.threads, "files_by": WRITERS} == vars(standard)
    results = Results([])
    for race in _races(args, rows):
        _show_progress(race)
        results.races.append(race)
        if publishes:  # so that a long run that is stopped keeps what it has
            publish(Results([race]))
    if "memory" in rows and LIMNO.name in args.contestants:
        limit = args.memory_mib << 20
        dataset = Dataset(args.shape, rows_for(SHAPES[args.shape], limit), args.seed, args.reuse_tables)
        results.memory = measure_memory(dataset, limit)
    if "memory-deletes" in rows and LIMNO.name in args.contestants:
        results.memory += measure_deletes(args.seed, args.memory_mib << 20)
    if args.rows != parser.get_default("rows"):
        print(f"Sizes in the titles are scaled by {args.rows / parser.get_default('rows'):g}.\n")
    print(details(results.races), summary(results), sep="\n\n")
    if publishes:
        publish(results)
        print("\nWrote docs/performance.md and docs/performance.svg.", file=sys.stderr)


main()
