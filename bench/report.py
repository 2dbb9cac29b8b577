"""Results as Markdown tables, and docs/performance.md."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from bench.cases import MAX_SLOWDOWN
from bench.chart import chart
from bench.contestants import CONTESTANTS, FLOOR, LIMNO, PEERS, ROOT
from bench.formats import ICEBERG, PAIMON
from bench.memory import MAX_PEAK_RATIO
from bench.results import MemoryUse, Race, Results
from tests.java.peer import jar_version

DOCS = ROOT / "docs"
MIN_SCALING_SHARE = 0.9


def publish(results: Results) -> None:
    """Rewrites the page and the chart. Rows that were not measured keep their stored figures."""
    DOCS.mkdir(exist_ok=True)
    stored = DOCS / "performance.json"
    if stored.exists():
        results.keep_unmeasured(Results.read(stored))
    results.write(stored)
    machines = {race.machine for race in results.races} | {use.machine for use in results.memory}
    page = (Path(__file__).parent / "performance.template.md").read_text()
    page = page.format(
        machines="; ".join(sorted(machines)),
        java=jar_version("paimon-bundle"),
        rust=version("pypaimon-rust"),
        python=version("pypaimon"),
        iceberg=jar_version("iceberg-spark-runtime"),
        spark=version("pyspark"),
        duckdb=version("duckdb"),
        pyiceberg=version("pyiceberg"),
        settings=_table(
            ["Peer", "Options"],
            (
                [peer.title, ", ".join(f"`{key}={value}`" for key, value in peer.options.items())]
                for peer in PEERS
                if peer.options
            ),
        ),
        summary=summary(results),
        details=details(results.races),
    )
    (DOCS / "performance.md").write_text(page)
    (DOCS / "performance.svg").write_text(chart(results.races))


def summary(results: Results) -> str:
    """Every ratio against its target."""
    sections = {
        "Speed": _speed(results.races),
        "Size of what is written": _sizes(results.races),
        "The last 100 commits over the second 100": _slowdowns(results.races),
        "Gain from more cores": _scaling(results.races),
        "Memory limit": _memory(results.memory),
    }
    return "\n\n".join(f"### {title}\n\n{table}" for title, table in sections.items() if table)


def details(races: Sequence[Race]) -> str:
    """Wall time, CPU time and peak memory of every contestant, in a table for each format."""
    tables = (_details([race for race in races if race.case.layout.format is each]) for each in (PAIMON, ICEBERG))
    return "\n\n".join(filter(None, tables))


def _details(races: Sequence[Race]) -> str:
    names = [name for name in CONTESTANTS if any(name in race.timings or name in race.dropouts for race in races)]
    return _table(
        ["Work", "Files by", "Threads", *(CONTESTANTS[name].title for name in names)],
        ([*_label(race), *(describe(race, name) for name in names)] for race in races),
    )


def describe(race: Race, name: str) -> str:
    timing = race.timings.get(name)
    if timing is None:
        return race.dropouts.get(name, "")
    once = " (once)" if timing.rounds == 1 else ""
    return f"{_seconds(timing.wall)}, {_seconds(timing.cpu)} CPU, {timing.peak_memory >> 20} MiB{once}"


def _speed(races: Sequence[Race]) -> str:
    rows = (
        [
            *_label(race),
            _seconds(race.timings[LIMNO.name].wall),
            f"{CONTESTANTS[peer].title}, {_seconds(race.timings[peer].wall)}" if (peer := race.fastest_peer) else "",
            _at_least(race.speed_up, race.case.min_speed_up),
            _at_most(race.against_floor("cpu"), race.case.max_floor_ratio),
        ]
        for race in races
        if LIMNO.name in race.timings
    )
    return _table(
        ["Work", "Files by", "Threads", "Limno", "Fastest peer", "Speed-up", "CPU time over the floor's"], rows
    )


def _sizes(races: Sequence[Race]) -> str:
    rows = (
        [
            *_label(race),
            *(
                f"{race.timings[name].bytes_written / 1e6:.1f} MB" if name in race.timings else ""
                for name in CONTESTANTS
            ),
            _at_most(race.against_floor("bytes_written"), 1),
        ]
        for race in races
        if race.case.op == "write"
    )
    titles = [contestant.title for contestant in CONTESTANTS.values()]
    return _table(["Work", "Files by", "Threads", *titles, "Limno over the floor"], rows)


def _slowdowns(races: Sequence[Race]) -> str:
    def cell(race: Race, name: str) -> str:
        target = MAX_SLOWDOWN if name == LIMNO.name and race.case.on_tmpfs else None
        return _at_most(race.timings[name].slowdown, target) if name in race.timings else ""

    rows = ([*_label(race), *(cell(race, name) for name in CONTESTANTS)] for race in races if race.case.op == "trickle")
    return _table(["Work", "Files by", "Threads", *(contestant.title for contestant in CONTESTANTS.values())], rows)


def _scaling(races: Sequence[Race]) -> str:
    comparable = [race for race in races if race.case.op != "count" and race.against_floor("wall")]
    alone = {(race.title, race.writer): race for race in comparable if race.threads == 1}
    rows = []
    for race in comparable:
        if race.threads > 1 and (one := alone.get((race.title, race.writer))):
            limno, floor = (one.timings[each.name].wall / race.timings[each.name].wall for each in (LIMNO, FLOOR))
            rows.append([*_label(race), f"{limno:.2f}x", f"{floor:.2f}x", _at_least(limno / floor, MIN_SCALING_SHARE)])
    return _table(["Work", "Files by", "Threads", "Limno", "Floor", "Limno's gain over the floor's"], rows)


def _memory(uses: Sequence[MemoryUse]) -> str:
    rows = (
        [
            use.command,
            f"{use.limit >> 20} MiB",
            _seconds(use.wall),
            f"{use.peak_memory >> 20} MiB",
            _at_most(use.peak_memory / use.limit, MAX_PEAK_RATIO),
        ]
        for use in uses
    )
    return _table(["Command", "`--memory`", "Time", "Peak", "Peak over the limit"], rows)


def _label(race: Race) -> list[str]:
    return [race.title, race.writer, str(race.threads)]


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def _at_least(ratio: float | None, target: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.2f}x" if target is None else _verdict(ratio, ratio >= target, f"≥ {target:g}")


def _at_most(ratio: float | None, target: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.2f}x" if target is None else _verdict(ratio, ratio <= target, f"≤ {target:g}")


def _verdict(ratio: float, met: bool, target: str) -> str:
    return f"{ratio:.2f}x ({'meets' if met else '**misses**'} {target})"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    """A table that also lines up on a terminal, less its empty columns; nothing if there are no rows."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    padded = [
        [title.ljust(width), "-" * width, *(cell.ljust(width) for cell in cells)]
        for (title, *cells), width in zip(columns, widths, strict=True)
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded, strict=True))
