"""What a run measured, and its stored form."""

import json
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from bench.cases import CASES, Case
from bench.contestants import CORES, FLOOR, LIMNO, PEERS


@dataclass(frozen=True)
class Timing:
    """Medians over `rounds` runs, in seconds and bytes. `slowdown` is the last tenth of the commits over the second."""

    wall: float
    cpu: float
    peak_memory: int
    bytes_written: int
    rounds: int
    slowdown: float | None = None


@dataclass
class Race:
    """One case on one table at one thread count. `dropouts` says why a peer has no timing."""

    title: str
    writer: str
    threads: int
    machine: str
    timings: dict[str, Timing] = field(default_factory=dict)
    dropouts: dict[str, str] = field(default_factory=dict)

    @property
    def case(self) -> Case:
        return next(case for case in CASES if case.title == self.title)

    @property
    def fastest_peer(self) -> str | None:
        finished = [peer.name for peer in PEERS if peer.name in self.timings]
        return min(finished, key=lambda name: self.timings[name].wall, default=None)

    @property
    def speed_up(self) -> float | None:
        if self.fastest_peer is None or LIMNO.name not in self.timings:
            return None
        return self.timings[self.fastest_peer].wall / self.timings[LIMNO.name].wall

    def against_floor(self, measure: str) -> float | None:
        """Limno's figure over the floor's, for one field of Timing."""
        if not {LIMNO.name, FLOOR.name} <= self.timings.keys():
            return None
        return float(getattr(self.timings[LIMNO.name], measure) / getattr(self.timings[FLOOR.name], measure))


@dataclass(frozen=True)
class MemoryUse:
    """One command run under a memory limit."""

    command: str
    wall: float
    peak_memory: int
    limit: int
    machine: str


@dataclass
class Results:
    races: list[Race] = field(default_factory=list)
    memory: list[MemoryUse] = field(default_factory=list)

    @classmethod
    def read(cls, file: Path) -> Self:
        stored = json.loads(file.read_text())
        for race in stored["races"]:
            race["timings"] = {name: Timing(**timing) for name, timing in race["timings"].items()}
        return cls([Race(**race) for race in stored["races"]], [MemoryUse(**use) for use in stored["memory"]])

    def write(self, file: Path) -> None:
        races, memory = (",\n".join(json.dumps(asdict(entry)) for entry in part) for part in (self.races, self.memory))
        file.write_text(f'{{"races": [\n{races}\n], "memory": [\n{memory}\n]}}\n')

    def keep_unmeasured(self, earlier: Self) -> None:
        """Takes from `earlier` what this run did not measure."""
        races = {(race.title, race.writer, race.threads): race for race in (*earlier.races, *self.races)}
        self.races = [
            race
            for case in CASES
            for writer in case.writers
            for _, race in sorted(races.items())
            if (race.title, race.writer) == (case.title, writer.title if writer else "")
        ]
        self.memory = list({use.command: use for use in (*earlier.memory, *self.memory)}.values())


def this_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gibibytes = int(Path("/proc/meminfo").read_text().split()[1]) / 2**20
    return f"{next(iter(models), platform.machine())}, {len(CORES)} cores, {gibibytes:.0f} GiB, {platform.system()}"
