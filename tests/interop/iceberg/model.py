"""An Iceberg table on disk together with the rows that it should hold."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.interop import model


def local(location):
    return Path(location.removeprefix("file:"))


@dataclass
class Table(model.Table):
    """`pointer` is the current metadata file of a table that lives in a catalog."""

    pointer: str | None = None

    @property
    def address(self):
        return self.pointer or self.path

    def delete(self, engine, where):
        engine.delete(self, where)
        self.commit([row for row in self.rows if not self.matches(row, where)])

    def update(self, engine, where, **values):
        engine.update(self, where, values)
        self.commit([self._with(row, values) if self.matches(row, where) else row for row in self.rows])

    def delete_equal(self, java, by, deleted):
        """Commits equality deletes on the columns `by`. Each of `deleted` is a whole row."""
        java.delete_equal(self, by, deleted)
        keys = {self.cells(row, by) for row in deleted}
        self.commit([row for row in self.rows if self.cells(row, by) not in keys])

    def reshape(self, columns, convert=list):
        """Follows a change of the schema."""
        self.columns = columns
        self.rows = [convert(row) for row in self.rows]

    def commit(self, rows):
        self.rows = self.history[self.snapshot_id()] = rows

    def metadata_file(self):
        versions = self.path.glob("metadata/v*.metadata.json")
        return self.pointer or str(max(versions, key=lambda file: int(file.name[1:].split(".")[0])))

    def metadata(self):
        return json.loads(local(self.metadata_file()).read_text())

    def snapshot_id(self):
        return self.metadata()["current-snapshot-id"]

    def snapshot(self):
        return next(each for each in self.metadata()["snapshots"] if each["snapshot-id"] == self.snapshot_id())

    def data_files(self):
        """Delete files too, and those that no snapshot needs."""
        return sorted(file for file in self.path.glob("data/**/[!.]*") if file.is_file())

    def _with(self, row, values):
        return [values.get(name, cell) for name, cell in zip(self.columns, row, strict=True)]
