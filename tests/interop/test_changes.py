"""Limno reads from a table that Java wrote the changes that Java reads."""

import json
import random
from collections import defaultdict

import pytest

from tests.interop.column_types import INT, STRING
from tests.interop.engines import rows_of

COLUMNS = {"p": INT, "id": INT, "v": STRING}
KINDS_FIRST = ["--columns", "_row_kind,p,id,v"]
TABLES = {
    "none": {"bucket": "2"},
    "input": {"bucket": "2", "changelog-producer": "input", "file.format": "orc"},
    "lookup": {"bucket": "-1", "changelog-producer": "lookup"},
    "vectors": {"bucket": "1", "changelog-producer": "lookup", "deletion-vectors.enabled": "true"},
    "full-compaction": {"bucket": "2", "changelog-producer": "full-compaction", "write-only": "true"},
    "append": {},
}


def by_key(rows):
    """The changes of each key in their order. Engines may visit keys in any order."""
    keys = defaultdict(list)
    for kind, p, id, v in rows:
        keys[p, id].append((kind, v))
    return keys


def as_inserts(rows):
    """Java's first scan is read through $audit_log, which shows stored retractions too."""
    return sorted(["+I", *row[1:]] for row in rows if row[0].startswith("+"))


class History:
    def __init__(self, create, java, name, options=None):
        self.java = java
        self.keyed = name != "append"
        self.table = create(java, COLUMNS, ["p", "id"] if self.keyed else [], ["p"], TABLES[name] | (options or {}))
        self.dice = random.Random(name)
        self.rows_made = 0

    def write(self, overwrite=False):
        ids = range(self.rows_made, self.rows_made + 10)
        rows = [[at % 2, self.dice.randrange(8) if self.keyed else at, f"v{at}"] for at in ids]
        self.rows_made += len(rows)
        kinds = self.dice.choices(["+I", "+U", "-D"], k=len(rows)) if self.keyed and not overwrite else []
        self.table.write(self.java, rows, kinds, overwrite)

    def grow(self):
        self.write()
        self.java.compact(self.table)
        self.write()

    def call(self, op, **arguments):
        return self.java.peer.call(f"Changes.{op}", table=self.table.path, **arguments)

    def between(self, first, last):
        """Sorted, as Java reads the commits in no particular order."""
        return sorted(self.call("scan", system="audit_log", options={"incremental-between": f"{first},{last}"})["rows"])


def tail(native, table, *flags):
    output = native.run("tail", table.path, "--once", "--output", "jsonl", *KINDS_FIRST, *flags).stdout
    return [list(json.loads(line).values()) for line in output.splitlines()]


@pytest.mark.parametrize("name", TABLES)
def test_commits_and_streams(create, native, java, name):
    history = History(create, java, name)
    table = history.table
    history.write()
    history.grow()
    existing = history.call("follow")
    assert existing["rows"]
    assert sorted(tail(native, table)) == as_inserts(existing["rows"])
    history.grow()
    last = table.snapshot_id()
    for first, end in [(0, last), (2, last - 1)]:
        expected = history.between(first, end)
        assert expected
        flags = ["--since", first, "--snapshot", end]
        assert sorted(rows_of(native.scan(table, *flags, "--changes", *KINDS_FIRST))) == expected
        assert sorted(rows_of(native.scan(table, *flags))) == sorted(row[1:] for row in expected if row[0][0] == "+")
    history.write(overwrite=True)
    followed = history.call("follow", checkpoint=existing["checkpoint"])["rows"]
    assert followed
    assert by_key(tail(native, table, "--checkpoint", existing["checkpoint"])) == by_key(followed)


def test_deltas_where_there_is_a_changelog(create, native, java):
    history = History(create, java, "input", {"incremental-between-scan-mode": "delta"})
    history.grow()
    expected = history.between(0, history.table.snapshot_id())
    assert 0 < len(expected) < history.rows_made
    assert sorted(rows_of(native.scan(history.table, "--changes", *KINDS_FIRST))) == expected


@pytest.mark.parametrize("name", ["none", "vectors"])
def test_the_difference_of_tags_whose_snapshots_have_expired(create, native, java, name):
    history = History(create, java, name)
    states = []
    for tag in ["old", "new"]:
        history.grow()
        history.call("tag", name=tag)
        states.append({(p, id): v for p, id, v in history.table.rows})
    history.grow()
    assert history.call("expire") > 0
    old, new = states
    expected = {key: [("+I", new[key])] for key in new.keys() - old.keys()}
    expected |= {key: [("-D", old[key])] for key in old.keys() - new.keys()}
    expected |= {key: [("-U", old[key]), ("+U", new[key])] for key in old.keys() & new.keys() if old[key] != new[key]}
    flags = ["--since-tag", "old", "--tag", "new"]
    assert by_key(rows_of(native.scan(history.table, *flags, "--changes", *KINDS_FIRST))) == expected
    written = history.call("scan", options={"incremental-between": "old,new"})["rows"]
    assert written
    assert sorted(rows_of(native.scan(history.table, *flags))) == sorted(written)


@pytest.mark.parametrize(
    ("name", "option"), [("none", "streaming-read-overwrite"), ("append", "streaming-read-append-overwrite")]
)
def test_streams_that_ask_for_overwrites(create, native, java, name, option):
    history = History(create, java, name, {option: "true"})
    history.grow()
    checkpoint = history.table.snapshot_id() + 1
    history.write(overwrite=True)
    expected = history.call("follow", checkpoint=checkpoint)["rows"]
    assert {row[0] for row in expected} == ({"-D", "+I"} if history.keyed else {"+I"})
    assert by_key(tail(native, history.table, "--checkpoint", checkpoint)) == by_key(expected)


@pytest.mark.parametrize("name", ["none", "lookup"])
def test_changelogs_that_outlive_their_snapshots(create, native, java, name):
    history = History(create, java, name, {"snapshot.time-retained": "1 h", "changelog.time-retained": "2 h"})
    history.grow()
    expected = by_key(history.call("follow", checkpoint=1)["rows"])
    assert expected
    assert history.call("expire") > 0
    assert by_key(tail(native, history.table, "--checkpoint", 1)) == expected
    assert by_key(rows_of(native.scan(history.table, "--changes", *KINDS_FIRST))) == expected


def test_the_engines_take_turns_as_one_consumer(create, native, java):
    history = History(create, java, "append")
    seen = []
    for _ in range(2):
        history.write()
        seen += tail(native, history.table, "--consumer", "job")
        history.write()
        assert history.call("expire") <= 2
        seen += history.call("follow", options={"consumer-id": "job"})["rows"]
    assert sorted(row[1:] for row in seen) == sorted(history.table.rows)
