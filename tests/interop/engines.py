"""Limno's command line and Java Paimon behind one interface. A filter is a list of (column, operator, value)."""

import pyarrow as pa

from tests.interop.column_types import from_arrow, sql_literal, to_arrow


def rows_of(arrow_table):
    return [[from_arrow(cell) for cell in cells] for cells in zip(*arrow_table.columns, strict=True)]


def arrow_of(columns, rows):
    return pa.table(
        {
            name: pa.array([to_arrow(row[at], type.arrow) for row in rows], type.arrow)
            for at, (name, type) in enumerate(columns.items())
        }
    )


def sql_filter(table, where, literal=sql_literal):
    return " AND ".join(f"{name} {op} {literal(value, table.columns[name].arrow)}" for name, op, value in where)


class Limno:
    name = "limno"

    def __init__(self, run):
        self.run = run

    def create(self, table, *flags):
        flags = [*flags, "--schema", ", ".join(f"{name} {type}" for name, type in table.columns.items())]
        if table.primary_key:
            flags += ["--primary-key", ",".join(table.primary_key)]
        if table.partition_by:
            flags += ["--partition-by", ",".join(table.partition_by)]
        for key, value in table.options.items():
            flags += ["--option", f"{key}={value}"]
        self.run("create", table.path, *flags)

    def write(self, table, rows, kinds=(), overwrite=False, flags=()):
        data = arrow_of(table.columns, rows)
        flags = [*flags, "--overwrite"] if overwrite else [*flags]
        if kinds:
            data = data.append_column("row_kind", pa.array(kinds))
            flags += ["--row-kind", "row_kind"]
        file = table.path.parents[1] / "input.arrow"
        with pa.ipc.new_file(file, data.schema) as writer:
            writer.write_table(data)
        self.run("write", table.path, file, *flags)

    def compact(self, table):
        self.run("optimize", table.path, "--full")

    def truncate(self, table):
        self.run("truncate", table.path)

    def alter(self, table, *changes):
        """A change is a verb, a column or option, and perhaps a new name, type or value."""
        for verb, *words in changes:
            self.run("alter", table.path, f"--{verb}", ("=" if verb in ("set", "rename") else " ").join(words))

    def tag(self, table, name):
        self.run("tag", table.path, name)

    def drop_tag(self, table, name):
        self.run("tag", table.path, name, "--drop")

    def expire(self, table, keep):
        self.run("expire", table.path, "--keep-last", keep, "--older-than", "0s")

    def read_tag(self, table, name):
        return rows_of(self.scan(table, "--tag", name))

    def read(self, table, where=(), snapshot=None):
        flags = ["--snapshot", snapshot] if snapshot else []
        data = self.scan(table, *self._where(table, where), *flags)
        assert data.column_names == list(table.columns)
        return rows_of(data)

    def scan(self, table, *flags):
        data = pa.ipc.open_stream(self.run("scan", table.address, "--output", "arrow", *flags).stdout).read_all()
        data.validate(full=True)
        return data

    def count(self, table, where=()):
        return int(self.run("count", table.address, *self._where(table, where)).stdout)

    @staticmethod
    def _where(table, where):
        return ["--where", sql_filter(table, where)] if where else []


class Java:
    name = "java"

    def __init__(self, peer):
        self.peer = peer

    def create(self, table):
        self._call(
            "create",
            table,
            columns=[(name, type.json) for name, type in table.columns.items()],
            primary_key=table.primary_key,
            partition_by=table.partition_by,
            options=table.options,
        )

    def write(self, table, rows, kinds, overwrite):
        self._call("insert", table, rows=rows, kinds=kinds, overwrite=overwrite)

    def compact(self, table):
        self._call("optimize", table)

    def read(self, table, where=(), snapshot=None):
        options = {"scan.snapshot-id": snapshot} if snapshot else {}
        return self._call("read", table, where=where, options=options)["rows"]

    def alter(self, table, *changes):
        self._call("alter", table, changes=changes)

    def truncate(self, table):
        self._call("Histories.truncate", table)

    def tag(self, table, name):
        self._call("Histories.tag", table, name=name)

    def drop_tag(self, table, name):
        self._call("Histories.dropTag", table, name=name)

    def expire(self, table, keep):
        self._call("Histories.expire", table, keep=keep)

    def changes(self, table, since):
        """What a stream reads after a snapshot, as (kind, row) pairs."""
        return self._call("Histories.changes", table, since=since)

    def read_tag(self, table, name):
        return self._call("read", table, options={"scan.tag-name": name})["rows"]

    def read_bucket(self, table, bucket):
        return self._call("read", table, bucket=bucket)["rows"]

    def lookup(self, table, rows):
        """The stored row for the key of each of `rows`, or None."""
        return self._call("lookup", table, rows=rows)

    def files(self, table):
        return self._call("files", table)

    def files_to_read(self, table, where):
        return self._call("read", table, where=where)["files"]

    def _call(self, op, table, **arguments):
        return self.peer.call(op, timeout=300, table=table.path, **arguments)
