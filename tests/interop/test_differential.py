"""Java Paimon and Limno take random turns on one table, while Java alone takes the same steps on a twin.

After each step, both must read from the shared table what Java reads from the twin: the rows, and the changes.
LIMNO_SEEDS=FIRST,COUNT runs other seeds.
"""

import os
import random
from collections import Counter

import pyarrow as pa
import pytest

from tests.interop.column_types import BIGINT, INT
from tests.interop.engines import arrow_of, rows_of, sql_filter
from tests.interop.random_tables import KEYS, Design

FIRST_SEED, SEED_COUNT = map(int, os.environ.get("LIMNO_SEEDS", "0,20").split(","))
STEPS = 12
FILTERED = ("count", "factor", "score", "word", "done")


class History:
    def __init__(self, seed, create, native, java):
        self.rng = random.Random(seed)
        self.design = design = Design(self.rng)
        self.native, self.java = native, java
        shape = design.columns, design.primary_key, design.partition_by
        print(*shape[1:], list(design.columns), design.options)
        self.table = create(self.rng.choice([native, java]), *shape, design.options)
        # Only Flink and Spark can move Java's postponed rows to buckets.
        self.twin = create(java, *shape, design.options | ({"bucket": "2"} if design.buckets == "postpone" else {}))
        self.rows = []
        self.tags = []
        self.replayed = Counter()
        # These changelogs are compared only as a whole, which a step that they do not record would spoil.
        self.replays = design.producer == "full-compaction"

    def run(self):
        steps = [self.write] * 9 + [self.compact] * 2 + [self.change_rows] * 2
        steps += [self.overwrite, self.alter, self.tag, self.expire]
        for step in [self.load, *self.rng.choices(steps, k=STEPS - 2), self.compact]:
            engine = self.rng.choice([self.native, self.native, self.java])
            since, twin_since = latest_snapshot(self.table), latest_snapshot(self.twin)
            print(step.__name__, "by", engine.name, "after snapshot", since)
            same_changes = step(engine)
            self.check_rows()
            if step != self.expire:
                self.check_changes(since, twin_since if same_changes else None)
        self.check_tags()
        if self.replays:
            assert self.replayed == Counter(map(tuple, self.table.comparable(self.rows)))

    # Each step returns whether both tables must have got the same changes.

    def load(self, engine):
        self.commit(engine, self.design.rows(self.table.columns), [])
        return True

    def write(self, engine):
        rows = self.design.rows(self.table.columns)
        self.commit(engine, rows, self.design.kinds(len(rows)))
        return True

    def overwrite(self, engine):
        if self.replays or self.design.buckets in ("cross", "postpone"):
            return self.write(engine)
        if self.rng.random() < 0.25:
            print("  truncate")
            for each, table in self.pairs(engine):
                each.truncate(table)
        else:
            self.commit(engine, self.design.rows(self.table.columns, self.rng.choice([None, 1])), [], overwrite=True)
        return True

    def compact(self, engine):
        for each, table in self.pairs(self.native if self.design.buckets == "postpone" else engine):
            each.compact(table)
        return True

    def change_rows(self, engine):
        """Java's library has no delete or update, so the twin gets the rows that Spark would write."""
        design = self.design
        if design.keyed and (design.engine != "deduplicate" or "ignore-delete" in design.options):
            return self.write(engine)
        where, updates = self.random_filter(), self.rng.random() < 0.5
        # Until compaction drops a delete, it hides rows with a lower sequence field.
        updates |= design.keyed and not design.retracts
        target = self.rng.choice(design.values)
        print("  update" if updates else "  delete", target, where)
        flags = ["--where", sql_filter(self.table, where), *(["--set", f"{target}=NULL"] if updates else [])]
        self.native.run("update" if updates else "delete", self.table.path, *flags)
        matching = [row for row in self.rows if self.table.matches(row, where)]
        if updates:
            matching = [[None if name == target else cell for name, cell in self.named(row)] for row in matching]
        if not design.keyed:
            kept = [row for row in self.rows if not self.table.matches(row, where)]
            self.java.truncate(self.twin)
            self.java.write(self.twin, kept + (matching if updates else []), [], False)
        elif matching:
            self.java.write(self.twin, matching, ["+U" if updates else "-D"] * len(matching), False)
        return design.keyed and design.producer == "lookup"

    def alter(self, engine):
        columns, makers = self.table.columns, self.design.makers
        name = f"added{len(makers)}"
        added = [each for each in columns if each.startswith("added")]
        action = self.rng.choice(["add", "set", *(["rename", "retype", "drop"] if added else [])])
        if action == "set" or self.replays:
            change = "set", "file.format", self.rng.choice(["parquet", "orc", "avro"])
        elif action == "add":
            change, columns = ("add", name, "INT"), columns | {name: INT}
        elif action == "rename":
            change = "rename", added[0], name
            columns = {name if each == added[0] else each: type for each, type in columns.items()}
        elif action == "retype":
            change, columns = ("retype", added[0], "BIGINT"), columns | {added[0]: BIGINT}
        else:
            change, columns = ("drop", added[0]), {each: type for each, type in columns.items() if each != added[0]}
        print(" ", *change)
        makers[name] = lambda rng: rng.randrange(9)
        for each, table in self.pairs(engine):
            each.alter(table, change)
            table.columns = columns
        return True

    def tag(self, engine):
        if self.tags and self.rng.random() < 0.3:
            engine.drop_tag(self.table, self.tags.pop())
        else:
            name = f"tag{self.rng.randrange(10**9)}"
            engine.tag(self.table, name)
            self.java.tag(self.twin, name)
            self.tags.append(name)
        return True

    def expire(self, engine):
        engine.expire(self.table, self.rng.randint(1, 3))

    def commit(self, engine, rows, kinds, overwrite=False):
        print(" ", list(zip(kinds, rows, strict=True)) if kinds else rows)
        for each, table in self.pairs(engine):
            each.write(table, rows, kinds, overwrite)
        if self.design.buckets == "postpone":
            self.native.run("optimize", self.table.path)

    def check_rows(self):
        self.rows = self.table.rows = self.java.read(self.twin)
        self.table.check(self.native, self.java)
        self.table.check(self.rng.choice([self.native, self.java]), where=self.random_filter())
        if self.design.keyed and self.rng.random() < 0.3:
            key = self.design.primary_key
            keys = {self.table.cells(row, key) for row in self.design.rows(self.table.columns)}
            file = self.table.path.parents[1] / "keys.arrow"
            data = arrow_of({name: self.table.columns[name] for name in key}, sorted(keys))
            with pa.ipc.new_file(file, data.schema) as writer:
                writer.write_table(data)
            found = pa.ipc.open_stream(self.native.run("lookup", self.table.path, file, "--output", "arrow").stdout)
            expected = [row for row in self.rows if self.table.cells(row, key) in keys]
            assert self.table.comparable(rows_of(found.read_all())) == self.table.comparable(expected), "lookup"

    def check_changes(self, since, twin_since):
        if self.design.buckets == "postpone":
            return
        changes = self.java.changes(self.table, since)
        if self.replays:
            for kind, row in changes:
                (cells,) = map(tuple, self.table.comparable([row]))
                self.replayed[cells] += 1 if kind.startswith("+") else -1
                assert self.replayed[cells] in (0, 1), f"{kind} {row} does not follow from the changelog before it"
        elif twin_since is not None:
            assert self.by_key(changes) == self.by_key(self.java.changes(self.twin, twin_since)), "changes"
        if since and changes and twin_since is not None:
            read = self.native.scan(self.table, "--changes", "--since", since)
            ours = zip(read["_row_kind"].to_pylist(), rows_of(read.select(list(self.table.columns))), strict=True)
            assert sorted(self.by_key(ours)) == sorted(self.by_key(changes)), "changes as Limno reads them"

    def check_tags(self):
        for name in self.tags:
            expected = self.java.read_tag(self.twin, name)
            for engine in (self.native, self.java):
                read = engine.read_tag(self.table, name)
                assert sorted(map(sorted_maps, read)) == sorted(map(sorted_maps, expected)), f"{engine.name}, {name}"

    def by_key(self, changes):
        """Only the order of one key's changes is promised."""
        key = [*self.design.partition_by, "id"]
        listed = [(self.table.cells(row, key), kind, self.table.comparable([row])) for kind, row in changes]
        return sorted(listed, key=lambda change: change[0]) if self.design.keyed else sorted(listed)

    def random_filter(self):
        name = self.rng.choice(["id", "part", *(each for each in self.design.values if each in FILTERED)])
        if self.rng.random() < 0.15:
            return [(name, self.rng.choice(["IS", "IS NOT"]), None)]
        values = sorted({cell for row in self.rows for each, cell in self.named(row) if each == name} - {None})
        if not values:
            return [("id", "<", KEYS // 2)]
        return [(name, "=" if name == "done" else self.rng.choice(["=", "=", "<", ">="]), self.rng.choice(values))]

    def named(self, row):
        return zip(self.table.columns, row, strict=True)

    def pairs(self, engine):
        return (self.java, self.twin), (engine, self.table)


def latest_snapshot(table):
    return table.snapshot_id() if any(table.path.glob("snapshot/snapshot-*")) else 0


def sorted_maps(row):
    """As text. Only a map is a list of lists."""
    return repr(
        [sorted(cell) if cell and isinstance(cell, list) and isinstance(cell[0], list) else cell for cell in row]
    )


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEED_COUNT))
def test_a_random_history_ends_as_it_does_in_java_alone(create, native, java, seed):
    History(seed, create, native, java).run()
