"""Merge engines: twin tables take the same random commits, one from Java and one from Limno, and must agree."""

import random
from dataclasses import dataclass, field, replace
from decimal import Decimal

import pytest

from tests.interop.column_types import (
    BIGINT,
    BOOLEAN,
    BYTES,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    SMALLINT,
    SPECIAL_FLOATS,
    STRING,
    TINYINT,
    Type,
    array,
    decimal,
    map_of,
    row,
    timestamp,
    with_sorted_maps,
)

KEYS = 14
ADDS = ["+I", "+U"]
CHANGES = ["+I", "+I", "+U", "+U", "-U", "-D"]


@dataclass
class Column:
    type: Type
    function: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    nulls: float = 0.25
    unordered: bool = False
    """Java keeps the elements in the order of a hash table."""


def values(type, *samples):
    return replace(type, samples=list(samples))


def lists(type, *elements):
    chance = random.Random(1)
    return values(array(type), *([chance.choice(elements) for _ in range(size % 4)] for size in range(40)))


def maps(key, value, keys, *contents):
    chance = random.Random(2)
    samples = ([[k, chance.choice(contents)] for k in chance.sample(keys, size % 3)] for size in range(40))
    return values(map_of(key, value), *samples)


def decimals(precision, scale, *texts):
    return values(decimal(precision, scale), *(Decimal(text) for text in texts))


SMALL = values(INT, *range(-3, 4))
WORDS = values(STRING, "a", "b", "a,b", "c,,a", "", " ", "b;d;", "\u3000")
ITEM = row(k=INT, at=INT, v=STRING)
ITEMS = lists(ITEM, None, *([k, at, v] for k in (None, 1, 2, 3) for at in (None, 1, 2) for v in (None, "x", "y")))
TIMED = row(at=STRING, v=INT, other=STRING)
TIMED_MAPS = maps(INT, TIMED, [1, 2, 3], None, *([a, v, b] for a in (None, "1", "2") for v in (1, 2) for b in "89"))

RETRACTING = {
    "sum_tiny": Column(TINYINT, "sum"),
    "sum_small": Column(values(SMALLINT, -200, 100), "sum", {"sum.fail-on-overflow": "true"}),
    "sum_int": Column(SMALL, "sum", nulls=0),
    "sum_big": Column(BIGINT, "sum"),
    "sum_float": Column(values(FLOAT, 0.25, -0.0, 0.0, 2.0**30), "sum"),
    "sum_double": Column(values(DOUBLE, 0.1, -0.0, 1e17), "sum"),
    "sum_decimal": Column(decimals(10, 2, "1.25", "-7.01"), "sum"),
    "sum_wide": Column(decimals(38, 0, "9" * 38, "-5", "1" + "0" * 37), "sum"),
    "product_double": Column(values(DOUBLE, 0.1, 0.0, -3.0), "product"),
    "last_value": Column(STRING, "last_value"),
    "last_non_null": Column(row(a=INT, b=array(STRING)), "last_non_null_value"),
    "collect": Column(lists(STRING, None, "a", "b", "c"), "collect"),
    "collect_distinct": Column(lists(INT, None, 1, 2, 3), "collect", {"distinct": "true"}, unordered=True),
    "collect_rows": Column(lists(ITEM, [1, 1, "x"], [1, None, "x"], [2, 1, "y"]), "collect", {"distinct": "true"}),
    "merge_map": Column(maps(STRING, INT, ["a", "b", "c"], None, 1, 2), "merge_map"),
    "nested": Column(ITEMS, "nested_update", {"count-limit": "5"}),
    "nested_keyed": Column(ITEMS, "nested_update", {"nested-key": "k,v"}, unordered=True),
    "nested_ordered": Column(
        ITEMS,
        "nested_update",
        {"nested-key": "k", "nested-sequence-field": "at,v", "nested-key-null-strategy": "ignore"},
        unordered=True,
    ),
}

# A retraction can round these to zero, and then a stored one cannot be merged.
PRODUCTS = {
    "product_int": Column(values(SMALLINT, -1, 2, 3, 1001), "product"),
    "product_decimal": Column(decimals(4, 2, "1.25", "-0.50", "32.00", "0.08"), "product"),
    "product_wide": Column(decimals(38, 10, "1000000000000.0000000000", "-0.0000000005", "1.6000000000"), "product"),
}

ONLY_ADDING = {
    "min_int": Column(INT, "min", nulls=0),
    "max_date": Column(DATE, "max"),
    "min_double": Column(values(DOUBLE, 1.5, *SPECIAL_FLOATS), "min"),
    "max_float": Column(values(FLOAT, 1.5, *SPECIAL_FLOATS), "max"),
    "max_decimal": Column(decimal(30, 4), "max"),
    "min_time": Column(timestamp(6), "min"),
    "max_string": Column(STRING, "max"),
    "min_bytes": Column(BYTES, "min"),
    "bool_and": Column(BOOLEAN, "bool_and"),
    "bool_or": Column(BOOLEAN, "bool_or"),
    "first_value": Column(STRING, "first_value"),
    "first_non_null": Column(BIGINT, "first_non_null_value"),
    "first_not_null": Column(array(INT), "first_not_null_value"),
    "listagg": Column(WORDS, "listagg", {"list-agg-delimiter": "--"}),
    "listagg_distinct": Column(WORDS, "listagg", {"distinct": "true"}),
    "by_time": Column(TIMED_MAPS, "merge_map_with_keytime", {"ts-field": "at"}),
    "by_last_field": Column(TIMED_MAPS, "merge_map_with_keytime"),
    "nested_partial": Column(ITEMS, "nested_partial_update", {"nested-key": "k"}, unordered=True),
}

ALL = RETRACTING | PRODUCTS | ONLY_ADDING
IGNORING = {name: replace(c, options=c.options | {"ignore-retract": "true"}) for name, c in ONLY_ADDING.items()}
IGNORING["ignoring_collect"] = Column(lists(INT, 1, 2, 3), "collect", {"ignore-retract": "true"})
PLAIN = {"a": Column(INT), "b": Column(STRING), "c": Column(map_of(INT, STRING)), "at": Column(SMALL)}
GROUPS = PLAIN | {"d": Column(BOOLEAN), "major": Column(values(STRING, "1", "2")), "minor": Column(SMALL)}
GROUP_OPTIONS = {"fields.at.sequence-group": "a", "fields.major,minor.sequence-group": "b,c"}


def grouped(columns):
    return columns | {"at": Column(SMALL)}, {"fields.at.sequence-group": ",".join(columns)}


CASES = {
    "aggregation": ("aggregation", ALL, {}, ADDS),
    "aggregation with retractions": ("aggregation", RETRACTING | IGNORING, {"file.format": "avro"}, CHANGES),
    "aggregation by sequence": ("aggregation", RETRACTING | PRODUCTS | PLAIN, {"sequence.field": "at"}, CHANGES),
    "aggregation that removes": ("aggregation", ALL, {"aggregation.remove-record-on-delete": "true"}, [*ADDS, "-D"]),
    "default function": (
        "aggregation",
        PLAIN,
        {"fields.default-aggregate-function": "first_non_null_value", "ignore-delete": "true", "file.format": "orc"},
        CHANGES,
    ),
    "partial update": ("partial-update", PLAIN, {"ignore-delete": "true"}, CHANGES),
    "partial update by sequence": (
        "partial-update",
        PLAIN,
        {"sequence.field": "at", "sequence.field.sort-order": "descending"},
        ADDS,
    ),
    "partial update that removes": (
        "partial-update",
        PLAIN,
        {"partial-update.remove-record-on-delete": "true"},
        CHANGES,
    ),
    "sequence groups": ("partial-update", GROUPS, GROUP_OPTIONS, CHANGES),
    "sequence groups that remove": (
        "partial-update",
        GROUPS,
        GROUP_OPTIONS | {"partial-update.remove-record-on-sequence-group": "minor"},
        CHANGES,
    ),
    "first row": ("first-row", PLAIN, {"ignore-delete": "true", "write-only": "false"}, CHANGES),
    "lookups": (
        "aggregation",
        PLAIN | {name: ALL[name] for name in ("sum_int", "listagg", "first_value")},
        {"force-lookup": "true", "write-only": "false", "sequence.field": "at"},
        ADDS,
    ),
    "aggregation in groups": ("partial-update", *grouped(ALL), ADDS),
    "retractions in groups": ("partial-update", *grouped(RETRACTING | IGNORING), CHANGES),
}


class Twins:
    def __init__(self, create, native, java, engine, columns, options):
        self.native, self.java = native, java
        self.columns = {"id": Column(values(INT, *range(KEYS)), nulls=0)} | columns
        options = {"merge-engine": engine, "bucket": "1", "write-only": "true"} | options
        for name, column in columns.items():
            own = column.options | ({"aggregate-function": column.function} if column.function else {})
            options |= {f"fields.{name}.{key}": value for key, value in own.items()}
        types = {name: column.type for name, column in self.columns.items()}
        self.tables = {writer: create(writer, types, ["id"], options=options) for writer in (native, java)}

    def write(self, chance, kinds):
        rows = [
            [None if chance.random() < c.nulls else chance.choice(c.type.samples) for c in self.columns.values()]
            for _ in range(KEYS + 4)
        ]
        kinds = [chance.choice(kinds) for _ in rows]
        for writer, table in self.tables.items():
            writer.write(table, rows, kinds, False)

    def compact(self):
        for writer, table in self.tables.items():
            writer.compact(table)

    def check(self):
        expected = self.cells(self.java, self.java)
        assert expected
        assert self.cells(self.native, self.java) == expected, "Limno reads Java's files"
        assert self.cells(self.java, self.native) == expected, "Java reads Limno's files"
        assert self.native.count(self.tables[self.native]) * len(self.columns) == len(expected)

    def cells(self, reader, writer):
        return {
            (cells[0], name): self.comparable(cell, column)
            for cells in reader.read(self.tables[writer])
            for cell, (name, column) in zip(cells, self.columns.items(), strict=True)
        }

    def comparable(self, cell, column):
        if cell is not None and column.type.sql == "BYTES" and column.function not in ("min", "max"):
            return self.java.peer.call("Sets.describe", function=column.function, set=cell)
        if cell is not None and column.unordered:
            return sorted(map(repr, cell))
        return repr(with_sorted_maps(cell, column.type.arrow))

    def run(self, kinds, seed=0):
        chance = random.Random(seed)
        for commits in (3, 2):
            for _ in range(commits):
                self.write(chance, kinds)
            self.check()
            self.compact()
        self.check()


@pytest.mark.parametrize("case", CASES)
def test_writes_scans_and_compactions_agree(create, native, java, case):
    engine, columns, options, kinds = CASES[case]
    Twins(create, native, java, engine, columns, options).run(kinds)


def test_bitmaps_and_sketches_agree(create, native, java):
    # Each kind of container, tree node and sketch mode.
    ranges = [
        [],
        [[7, 1, 1]],
        [[3, 5, 70_000]],
        [[0, 12, 2**16], [-(2**31), 3, 1]],
        [[2**40, 30, 2**16], [65_000, 1000, 1]],
        [[-(2**62), 200, 2**16], [0, 9, 2**52]],
        [[1, 6001, 3]],
        [[10_000, 9002, 2]],
    ]
    columns = {
        name: Column(values(BYTES, *(java.peer.call("Sets.write", function=name, ranges=r) for r in ranges)), name)
        for name in ("rbm32", "rbm64", "hll_sketch", "theta_sketch")
    }
    Twins(create, native, java, "aggregation", columns, {}).run(ADDS)
