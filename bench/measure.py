"""Runs one case: warms each contestant up, checks its result, then times the contestants in turn."""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import median

import pyarrow.parquet as pq

from bench.cases import TRICKLE_ROWS, Case
from bench.checksum import MODULUS, checksum
from bench.contestants import FLOOR, PEERS, Contestant, Worker
from bench.datasets import LOAD, Dataset
from bench.results import Race, Timing, this_machine
from tests.java.peer import PeerError

SLOW_PEER_FACTOR = 1.25
GIVE_UP_FACTOR = 1.5
GIVE_UP_MIN_SECONDS = 2
CHECKSUM_SECONDS = 3
FAR_BEHIND_FACTOR = 4
JIT_SECONDS = 4


class WrongResultError(Exception):
    pass


def expect(what: str, actual: int, expected: int) -> None:
    if actual % MODULUS != expected:  # Java's checksums are signed
        raise WrongResultError(f"{what} is {actual}, but should be {expected}")


class Runner:
    """Runs and checks one case on one table. `referee` is a Java peer that reads what the contestants wrote."""

    def __init__(self, case: Case, writer: Contestant | None, dataset: Dataset, referee: Worker) -> None:
        self.case = case
        self.writer = writer
        self.dataset = dataset
        self.referee = referee
        self.expected = dataset.expected_in(case.layout, case.history)
        self.writes = case.op in ("write", "compact", "minor", "upsert", "trickle")
        self.arguments: dict[str, object] = {}
        self.input = dataset.inputs(LOAD)[0] if case.op in ("write", "compact", "minor") else None
        if case.op == "upsert" and writer:
            self.table = dataset.table(case.layout, LOAD, writer)
            self.input = dataset.updates(case.history)
            self.arguments = {"commit_rows": pq.read_metadata(dataset.inputs(case.history)[1]).num_rows}
        elif case.op == "trickle":
            self.table = dataset.empty_table(case.layout)
            (self.input,) = dataset.inputs(case.history)
            self.arguments = {"commit_rows": TRICKLE_ROWS}
        elif case.op == "find" and writer:
            self.table = dataset.table(case.layout, case.history, writer)
            self.input = dataset.some_rows(case.history, case.keys_to_find)
            rows = pq.read_table(self.input)
            self.expected = replace(
                self.expected, rows=len(rows), checksum=sum(map(checksum, rows.to_batches())) % MODULUS
            )
        elif case.op == "plan":
            self.table = dataset.listing()
            self.planned_files = round(dataset.listed_files * case.planned_share)
            self.arguments = {"ids_below": self.planned_files} if case.planned_share < 1 else {}
        elif writer:
            self.table = dataset.table(case.layout, case.history, writer)
            self.arguments = {"files": case.layout.format.data_files(self.table, referee)}
        else:
            self.table = dataset.empty_table(case.layout)

    def race(self, contestants: Sequence[Contestant], threads: int, rounds: int) -> Race:
        race = Race(self.case.title, self.writer.title if self.writer else "", threads, this_machine())
        with ExitStack() as stack:
            stack.callback(self.dataset.remove_scratch)
            workers = [stack.enter_context(Worker(each, threads)) for each in contestants if self.case.admits(each)]
            samples = {worker: [self._sample(worker)] for worker in self._warm_up_all(workers, race)}
            peer_times = {worker: runs[0].wall for worker, runs in samples.items() if worker.contestant in PEERS}
            limits = [
                (SLOW_PEER_FACTOR if worker in peer_times else FAR_BEHIND_FACTOR) * runs[0].wall
                for worker, runs in samples.items()
                if worker.contestant is not FLOOR
            ]
            slow = {peer for peer, wall in peer_times.items() if wall > min(limits)}
            for _ in range(rounds - 1):
                for worker, runs in samples.items():
                    if worker not in slow:
                        runs.append(self._sample(worker))
        race.timings = {worker.contestant.name: _median(runs) for worker, runs in samples.items()}
        return race

    def _warm_up_all(self, workers: list[Worker], race: Race) -> list[Worker]:
        """Returns those who gave the right result in time. A failure of Limno or the floor ends the benchmark."""
        ready = []
        peer_times: list[float] = []
        for worker in workers:
            name = worker.contestant.name
            if worker.contestant not in PEERS:
                self._warm_up(worker, None)
                ready.append(worker)
                continue
            # A cold JVM says little about its speed, so it gets all the time that it needs.
            limited = peer_times and not worker.contestant.jvm
            timeout = max(GIVE_UP_MIN_SECONDS, GIVE_UP_FACTOR * min(peer_times)) if limited else None
            try:
                peer_times.append(self._warm_up(worker, timeout))
                ready.append(worker)
            except TimeoutError:
                race.dropouts[name] = f"stopped after {timeout:.0f} s"
            except (PeerError, WrongResultError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                race.dropouts[name] = "failed" if isinstance(error, PeerError) else "wrong result"
        return ready

    def _warm_up(self, worker: Worker, timeout: float | None) -> float:
        """Runs the case once with a full check of its result, and returns the time that this takes when warm."""
        is_floor = worker.contestant is FLOOR
        if self.input and (is_floor or self.case.op not in ("compact", "minor")):
            worker.run("load", self.table, file=self.input)
        reads_rows = self.case.op in ("scan", "find")
        jit_deadline = time.monotonic() + JIT_SECONDS
        table = self._fresh_table()
        reply = worker.run(self.case.op, table, timeout, checksum=reads_rows, **self.arguments)
        name = f"{worker.contestant.title}'s checksum"
        if reads_rows:
            expect(name, reply["value"], self.expected.stored_checksum if is_floor else self.expected.checksum)
        elif self.writes and not is_floor:
            expect(name, self.referee.run("scan", table, checksum=True)["value"], self.expected.checksum)
        if self.case.op == "upsert":
            self._check_changelog(worker.contestant, table)
        seconds = float(reply["wall"])
        if worker.contestant.jvm and not self.writes:
            for _ in range(50):
                seconds = min(seconds, self._sample(worker).wall + CHECKSUM_SECONDS)
                if time.monotonic() > jit_deadline:
                    break
        return seconds

    def _check_changelog(self, contestant: Contestant, table: Path) -> None:
        """Each update is a retraction and an addition, and together they turn the old table into the new one."""
        before = self.dataset.expected(LOAD)
        changes = self.referee.run("Benchmarks.changes", table, since=len(_commit_times(self.table)))
        updates = self.expected.stored_rows - before.rows
        expect(f"{contestant.title}'s number of changelog rows", changes["rows"], 2 * updates)
        expect(
            f"{contestant.title}'s changelog checksum", changes["checksum"] + before.checksum, self.expected.checksum
        )

    def _sample(self, worker: Worker) -> Timing:
        table = self._fresh_table()
        size_before = _size(table)
        worker.reset_peak_memory()
        reply = worker.run(self.case.op, table, None, **self.arguments)
        timing = Timing(reply["wall"], reply["cpu"], worker.peak_memory(), _size(table) - size_before, rounds=1)
        rows, expected = reply["value"], self.expected.rows
        if worker.contestant is FLOOR:
            expected = self.expected.stored_rows
        elif self.case.op == "plan":
            expected = self.planned_files
        elif self.case.op == "minor":
            deletes = [delete["content"] for file in self.referee.run("files", table) for delete in file["deletes"]]
            expect(f"{worker.contestant.title}'s number of equality deletes", deletes.count("EQUALITY_DELETES"), 0)
            rows = self.referee.run("scan", table)["value"]
        elif self.case.op == "upsert":
            rows = self.referee.run("count", table)["value"]
        elif self.writes:
            rows = sum(file["rows"] for file in self.referee.run("files", table))
        expect(f"{worker.contestant.title}'s row count", rows, expected)
        if self.case.op == "trickle":
            times = _commit_times(table)
            expect(f"{worker.contestant.title}'s number of commits", len(times), -(-expected // TRICKLE_ROWS))
            timing = replace(timing, slowdown=_slowdown(times))
        return timing

    def _fresh_table(self) -> Path:
        if not self.writes:
            return self.table
        return self.dataset.scratch_copy(self.table, self.case.layout.format, self.case.on_tmpfs)


def _commit_times(table: Path) -> list[int]:
    return sorted(json.loads(file.read_text())["timeMillis"] for file in table.glob("snapshot/snapshot-*"))


def _slowdown(times: list[int]) -> float:
    tenth = len(times) // 10
    return (times[-1] - times[-1 - tenth]) / max(1, times[2 * tenth - 1] - times[tenth - 1])


def _size(directory: Path) -> int:
    return sum(file.stat().st_size for file in directory.rglob("*") if file.is_file())


def _median(runs: list[Timing]) -> Timing:
    return Timing(
        wall=round(median(run.wall for run in runs), 6),
        cpu=round(median(run.cpu for run in runs), 6),
        peak_memory=round(median(run.peak_memory for run in runs)),
        bytes_written=round(median(run.bytes_written for run in runs)),
        rounds=len(runs),
        slowdown=runs[0].slowdown and round(median(run.slowdown or 0 for run in runs), 3),
    )
