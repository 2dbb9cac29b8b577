"""Limno, Java Iceberg, Spark, pyiceberg and DuckDB behind the interface of tests.interop.engines.

A change to a table's definition is one of ("add", path, type), ("drop", path), ("rename", path, name),
("retype", path, type) and ("set", key, value).
"""

import json

from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable

from tests.interop import engines
from tests.interop.column_types import STRING, sql_literal
from tests.interop.engines import arrow_of, rows_of, sql_filter
from tests.interop.iceberg.column_types import UUID, schema_json
from tests.interop.iceberg.duck import connect


def assignments(table, values):
    return [f"{name}={sql_literal(value, table.columns[name].arrow)}" for name, value in values.items()]


def checked_rows(table, data):
    assert data.column_names == list(table.columns)
    return rows_of(data)


class Limno(engines.Limno):
    def create(self, table):
        super().create(table, "--format", "iceberg")

    def delete(self, table, where):
        self.run("delete", table.path, *self._where(table, where))

    def update(self, table, where, values):
        self.run(
            "update", table.path, *self._where(table, where), *(f"--set={each}" for each in assignments(table, values))
        )

    def alter(self, table, *changes):
        forms = {
            "add": "--add={} {}",
            "drop": "--drop={}",
            "rename": "--rename={}={}",
            "retype": "--retype={} {}",
            "set": "--set={}={}",
        }
        self.run("alter", table.path, *(forms[kind].format(*arguments) for kind, *arguments in changes))

    def optimize(self, table, *flags):
        self.run("optimize", table.path, "--verify", *flags)

    def info(self, table):
        return json.loads(self.run("info", table.address, "--json").stdout)


class Java:
    """Iceberg's own API, with its generic readers and writers. It has every type, and writes equality deletes."""

    name = "java"

    def __init__(self, peer):
        self.peer = peer

    def create(self, table):
        schema = schema_json(table.columns, table.primary_key)
        self._call("create", table, schema=schema, partition_by=table.partition_by, options=table.options)

    def write(self, table, rows, kinds, overwrite):
        assert not overwrite
        added = [row for row, kind in zip(rows, kinds or ["+I"] * len(rows), strict=True) if kind.startswith("+")]
        self._call("insert", table, rows=added, deleted=rows if table.primary_key else [], by=table.primary_key)

    def delete_equal(self, table, by, rows):
        self._call("insert", table, deleted=rows, by=by)

    def add_column(self, table, name, type, default):
        (field,) = schema_json({name: type})["fields"]
        self._call("add-column", table, name=name, type=field["type"], default=default)

    def read(self, table, where=(), snapshot=None):
        return self._call("read", table, where=where, snapshot=snapshot)

    def files(self, table, where=()):
        """The data files that a scan would open."""
        return self._call("files", table, where=where)

    def delete_kinds(self, table):
        return {(each["content"], each["format"]) for file in self.files(table) for each in file["deletes"]}

    def _call(self, op, table, **arguments):
        return self.peer.call(op, timeout=300, format="iceberg", table=table.address, **arguments)


class Spark:
    name = "spark"

    def __init__(self, session, java):
        self.session = session
        self.create = java.create  # Spark's SQL cannot name the types uuid and fixed.

    def sql(self, table, statement):
        """Runs a statement in which `{t}` is the table, and returns an Arrow table."""
        return self.session.sql(statement.format(t=self._name(table))).toArrow()

    def execute(self, table, *statements):
        for statement in statements:
            self.session.sql(statement.format(t=self._name(table)))

    def call(self, table, procedure, *arguments):
        self.execute(table, f"CALL system.{procedure}({', '.join(["table => '{t}'", *arguments])})")

    def write(self, table, rows, kinds, overwrite):
        assert not table.primary_key
        as_text = {name: STRING if type is UUID else type for name, type in table.columns.items()}
        schema = self.session.table(self._name(table)).schema
        writer = self.session.createDataFrame(arrow_of(as_text, rows), schema).coalesce(1).writeTo(self._name(table))
        if overwrite:
            writer.overwritePartitions()
        else:
            writer.append()

    def delete(self, table, where):
        self.execute(table, f"DELETE FROM {{t}} WHERE {sql_filter(table, where)}")

    def update(self, table, where, values):
        self.execute(
            table, f"UPDATE {{t}} SET {', '.join(assignments(table, values))} WHERE {sql_filter(table, where)}"
        )

    def alter(self, table, *changes):
        forms = {
            "add": "ADD COLUMN {} {}",
            "drop": "DROP COLUMN {}",
            "rename": "RENAME COLUMN {} TO {}",
            "retype": "ALTER COLUMN {} TYPE {}",
            "set": "SET TBLPROPERTIES ('{}' = '{}')",
        }
        self.execute(table, *("ALTER TABLE {t} " + forms[kind].format(*arguments) for kind, *arguments in changes))

    def compact(self, table):
        self.call(table, "rewrite_data_files", "options => map('rewrite-all', 'true')")

    def read(self, table, where=(), snapshot=None):
        version = f"VERSION AS OF {snapshot}" if snapshot else ""
        query = f"SELECT * FROM {{t}} {version} WHERE {sql_filter(table, where) or 'TRUE'}"
        return checked_rows(table, self.sql(table, query))

    @staticmethod
    def _name(table):
        return f"{table.path.parent.name}.{table.path.name}"


class PyIceberg:
    """It commits through a catalog alone, so Limno can read its tables but not change them."""

    name = "pyiceberg"

    def __init__(self, directory):
        self.catalog = SqlCatalog("tests", uri=f"sqlite:///{directory}/catalog.sqlite")
        self.catalog.create_namespace("db")

    def create(self, table):
        schema = Schema.model_validate(schema_json(table.columns))
        created = self.catalog.create_table(
            ("db", table.path.name), schema, table.path.as_uri(), properties=table.options
        )
        with created.update_spec() as spec:
            for term in table.partition_by:
                *transform, column = term.replace("(", " ").replace(",", " ").replace(")", "").split()
                spec.add_field(
                    column, "{}[{}]".format(*transform) if len(transform) == 2 else next(iter(transform), "identity")
                )
        table.pointer = created.metadata_location

    def change(self, table, action):
        """Calls `action` with pyiceberg's handle to the table."""
        handle = self.catalog.load_table(("db", table.path.name))
        action(handle)
        table.pointer = handle.metadata_location

    def write(self, table, rows, kinds, overwrite):
        assert not table.primary_key and not overwrite
        self.change(table, lambda handle: handle.append(arrow_of(table.columns, rows)))

    def delete(self, table, where):
        self.change(table, lambda handle: handle.delete(sql_filter(table, where)))

    def read(self, table, where=(), snapshot=None):
        scan = StaticTable.from_metadata(table.metadata_file()).scan(
            sql_filter(table, where) or "TRUE", snapshot_id=snapshot
        )
        return checked_rows(table, scan.to_arrow())


class DuckDB:
    name = "duckdb"

    def __init__(self):
        self.connection = connect()

    def create(self, table):
        """Without a REST catalog, DuckDB can only make a table together with its one commit."""

    def write(self, table, rows, kinds, overwrite):
        assert not table.path.exists()
        table.path.mkdir(parents=True)
        self.connection.register("input", arrow_of(table.columns, rows))
        self.connection.execute(f"COPY input TO '{table.path}' (FORMAT iceberg)")
        (table.pointer,) = map(str, table.path.glob("metadata/*.metadata.json"))

    def read(self, table, where=(), snapshot=None):
        version = f", snapshot_from_id = {snapshot}" if snapshot else ""
        query = f"FROM iceberg_scan('{table.address}'{version}) WHERE {sql_filter(table, where) or 'TRUE'}"
        return checked_rows(table, self.connection.execute(query).to_arrow_table())
