"""A table on disk together with the rows that it should hold, kept by a naive model."""

import json
import operator
from dataclasses import dataclass, field
from pathlib import Path

from tests.interop.column_types import Type, with_sorted_maps

COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass
class Table:
    path: Path
    columns: dict[str, Type]
    primary_key: list[str]
    partition_by: list[str]
    options: dict[str, str]
    rows: list[list] = field(default_factory=list)
    history: dict[int, list[list]] = field(default_factory=dict)

    @property
    def address(self):
        """What a reader opens."""
        return self.path

    def write(self, engine, rows, kinds=(), overwrite=False):
        engine.write(self, rows, kinds, overwrite)
        if overwrite:
            replaced = {self.cells(row, self.partition_by) for row in rows}
            self.rows = [row for row in self.rows if self.cells(row, self.partition_by) not in replaced]
        self.rows = self._upserted(rows, kinds or ["+I"] * len(rows)) if self.primary_key else self.rows + rows
        self.history[self.snapshot_id()] = self.rows

    def check(self, *engines, where=()):
        """Each engine must return exactly the model's rows."""
        expected = [row for row in self.rows if self.matches(row, where)]
        for engine in engines:
            self._compare(engine.read(self, where), expected, f"{engine.name}, {where}")
        return expected

    def check_history(self, *engines):
        for snapshot, rows in self.history.items():
            for engine in engines:
                self._compare(engine.read(self, snapshot=snapshot), rows, f"{engine.name}, snapshot {snapshot}")

    def comparable(self, rows):
        """As text, NaN equals itself, and -0.0 differs from 0.0."""
        types = [type.arrow for type in self.columns.values()]
        return sorted([repr(with_sorted_maps(*cell)) for cell in zip(row, types, strict=True)] for row in rows)

    def cells(self, row, names):
        return tuple(row[list(self.columns).index(name)] for name in names)

    def matches(self, row, where):
        return all(self._passes(row, *term) for term in where)

    def snapshot_id(self):
        return self.snapshot()["id"]

    def snapshot(self):
        """The newest snapshot's JSON."""
        newest = max(self.path.glob("snapshot/snapshot-*"), key=lambda file: int(file.name.split("-")[1]))
        return json.loads(newest.read_text())

    def data_files(self):
        return sorted(self.path.glob("**/bucket-*/data-*"))

    def _compare(self, actual, expected, label):
        """Row by row, so that a failure names the cell."""
        assert len(actual) == len(expected), label
        for actual_row, expected_row in zip(self.comparable(actual), self.comparable(expected), strict=True):
            assert actual_row == expected_row, label

    def _upserted(self, rows, kinds):
        live = {self.cells(row, self.primary_key): row for row in self.rows}
        for row, kind in zip(rows, kinds, strict=True):
            key = self.cells(row, self.primary_key)
            if key in live and self._sequence(row) < self._sequence(live[key]):
                continue
            if kind.startswith("+"):
                live[key] = row
            else:
                live.pop(key, None)
        return list(live.values())

    def _sequence(self, row):
        """Nulls come first."""
        names = self.options["sequence.field"].split(",") if "sequence.field" in self.options else []
        return [(cell is not None, cell) for cell in self.cells(row, names)]

    def _passes(self, row, column, op, value):
        (cell,) = self.cells(row, [column])
        if op in ("IS", "IS NOT"):
            return (cell is None) == (op == "IS")
        return cell is not None and COMPARISONS[op](cell, value)
