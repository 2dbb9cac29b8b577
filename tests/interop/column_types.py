"""Column types, each in the spelling of Limno, Arrow and Java, with sample values.

Values are plain Python: dates are days, times are in their type's unit, timestamps are nanoseconds and UUIDs are text.
Arrays and rows are lists, and a map is a list of [key, value] pairs in key order.
"""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa

NANOS = {"ms": 10**6, "us": 10**3, "ns": 1}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Type:
    """`samples` of an atomic type are distinct and ascending. `nested_json` is Paimon's form of a nested type."""

    sql: str
    arrow: pa.DataType
    samples: list
    nested_json: dict | None = None

    @property
    def json(self):
        return self.nested_json or self.sql

    def __str__(self):
        return self.sql


def days(text):
    return (date.fromisoformat(text) - EPOCH.date()).days


def nanos(text, fraction=0):
    return (datetime.fromisoformat(text).replace(tzinfo=UTC) - EPOCH) // timedelta(seconds=1) * 10**9 + fraction


def scaled(unscaled, scale):
    return Decimal(f"{unscaled}E-{scale}")


def integer(sql, arrow):
    limit = 2 ** (arrow.bit_width - 1)
    return Type(sql, arrow, [-limit, -1, 0, 1, 100, limit - 1])


def decimal(precision, scale):
    limit = 10**precision - 1
    samples = [scaled(unscaled, scale) for unscaled in (-limit, -129, -1, 0, 128, limit)]
    return Type(f"DECIMAL({precision}, {scale})", pa.decimal128(precision, scale), samples)


def timestamp(precision, zoned=False):
    tick = 10 ** (9 - precision)
    fraction = 123_456_789 // tick * tick
    samples = [
        nanos("1890-06-15 12:30:45", fraction),
        nanos("1969-12-31 23:59:58", 10**9 - tick),
        0,
        nanos("1991-04-14 02:30:00"),  # skipped by the clocks of Shanghai
        nanos("2024-03-10 02:30:00", fraction),  # and of New York
        nanos("2200-01-01 00:00:00", tick),
    ]
    unit = "ms" if precision <= 3 else "us" if precision <= 6 else "ns"
    sql = f"TIMESTAMP({precision})" + (" WITH LOCAL TIME ZONE" if zoned else "")
    return Type(sql, pa.timestamp(unit, "UTC" if zoned else None), samples)


def array(element):
    samples = [[], [None], element.samples, [element.samples[0], None, element.samples[-1]]]
    return Type(f"ARRAY<{element}>", pa.list_(element.arrow), samples, {"type": "ARRAY", "element": element.json})


def map_of(key, value):
    samples = [[], [[key.samples[0], None]], [list(entry) for entry in zip(key.samples, value.samples, strict=False)]]
    json = {"type": "MAP", "key": key.json, "value": value.json}
    return Type(f"MAP<{key}, {value}>", pa.map_(key.arrow, value.arrow), samples, json)


def multiset(element):
    samples = [[], [[value, count] for count, value in enumerate(element.samples, 1)]]
    json = {"type": "MULTISET", "element": element.json}
    return Type(f"MULTISET<{element}>", pa.map_(element.arrow, pa.int32()), samples, json)


def row(**fields):
    samples = [[None] * len(fields), *([type.samples[at] for type in fields.values()] for at in (0, -1))]
    described = [{"id": id, "name": name, "type": type.json} for id, (name, type) in enumerate(fields.items())]
    return Type(
        f"ROW<{', '.join(f'{name} {type}' for name, type in fields.items())}>",
        pa.struct({name: type.arrow for name, type in fields.items()}),
        samples,
        {"type": "ROW", "fields": described},
    )


BOOLEAN = Type("BOOLEAN", pa.bool_(), [False, True])
TINYINT = integer("TINYINT", pa.int8())
SMALLINT = integer("SMALLINT", pa.int16())
INT = integer("INT", pa.int32())
BIGINT = integer("BIGINT", pa.int64())
FLOAT = Type("FLOAT", pa.float32(), [-(2.0**100), -1.5, 0.25, 1.0, 2.0**40])
DOUBLE = Type("DOUBLE", pa.float64(), [-1e300, -1.5, 0.1, 1.0, 1e10])
SPECIAL_FLOATS = [-math.inf, -0.0, 0.0, math.inf, math.nan]
# 7 and 8 bytes lie on either side of Paimon's inline form, and statistics are cut after 16 characters.
STRING = Type(
    "STRING",
    pa.string(),
    ["", "a", "exactly sixteen!", "exactly sixteen! and more", "it's 7!", "it's 8!!", "é" * 20, "中", "😀" * 17],
)
BYTES = Type("BYTES", pa.binary(), [b"", b"\x00", b"\x7f" * 8, b"\x80", b"\xff" * 20])
DATE = Type("DATE", pa.date32(), [days("1600-02-29"), -1, 0, days("2024-03-01"), days("9999-12-31")])
TIME = Type("TIME(3)", pa.time32("ms"), [0, 1, 45_296_789, 86_399_999])

ATOMIC_TYPES = [
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    decimal(9, 2),
    decimal(18, 4),
    decimal(20, 0),
    decimal(38, 18),
    Type("CHAR(3)", pa.string(), ["abc", "xyz"]),
    Type("VARCHAR(5)", pa.string(), ["", "ab", "ééééé"]),
    STRING,
    Type("BINARY(2)", pa.binary(), [b"\x00\x00", b"\xff\x01"]),
    Type("VARBINARY(4)", pa.binary(), [b"", b"\x01\x02\x03\xf4"]),
    BYTES,
    DATE,
    TIME,
    *(timestamp(precision, zoned) for zoned in (False, True) for precision in (0, 3, 6, 9)),
]
NESTED_TYPES = [
    array(INT),
    array(array(STRING)),
    array(row(price=decimal(38, 18), at=timestamp(6))),
    map_of(STRING, BIGINT),
    map_of(INT, array(DOUBLE)),
    multiset(STRING),
    row(flag=BOOLEAN, tags=map_of(STRING, DATE), inner=row(data=BYTES, small=TINYINT)),
]


def sample_rows(columns, ids, shift=0):
    """The first column holds the ids. Each other one cycles through its samples and null."""
    choices = [[*type.samples, None] for type in list(columns.values())[1:]]
    return [[id, *(values[(id + shift) % len(values)] for values in choices)] for id in ids]


def to_arrow(value, arrow):
    """The value as pa.array takes it."""
    if value is None:
        return None
    if pa.types.is_timestamp(arrow):
        return value // NANOS[arrow.unit]
    if arrow == pa.uuid():
        return UUID(value).bytes
    if pa.types.is_map(arrow):
        return [(to_arrow(key, arrow.key_type), to_arrow(item, arrow.item_type)) for key, item in value]
    if pa.types.is_list(arrow):
        return [to_arrow(element, arrow.value_type) for element in value]
    if pa.types.is_struct(arrow):
        return {field.name: to_arrow(cell, field.type) for field, cell in zip(arrow, value, strict=True)}
    return value


def from_arrow(scalar):
    if not scalar.is_valid:
        return None
    match scalar:
        case pa.TimestampScalar():
            return scalar.value * NANOS[scalar.type.unit]
        case pa.Date32Scalar() | pa.Time32Scalar() | pa.Time64Scalar():
            return scalar.value
        case pa.UuidScalar():
            return str(scalar.as_py())
        case pa.ListScalar():
            return [from_arrow(element) for element in scalar.values]
        case pa.StructScalar():
            return [from_arrow(cell) for cell in scalar.values()]
    return scalar.as_py()


def with_sorted_maps(value, arrow):
    """Engines may return a map's entries in any order."""
    if value is None or not pa.types.is_nested(arrow):
        return value
    if pa.types.is_map(arrow):
        return sorted([key, with_sorted_maps(item, arrow.item_type)] for key, item in value)
    if pa.types.is_list(arrow):
        return [with_sorted_maps(element, arrow.value_type) for element in value]
    return [with_sorted_maps(cell, field.type) for field, cell in zip(arrow, value, strict=True)]


def sql_literal(value, arrow):
    if value is None:
        return "NULL"
    if pa.types.is_timestamp(arrow):
        seconds, fraction = divmod(value, 10**9)
        text = f"{EPOCH + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}.{fraction:09}".rstrip("0").rstrip(".")
        return f"'{text}{'Z' if arrow.tz else ''}'"
    if pa.types.is_temporal(arrow):
        return f"'{pa.scalar(value, arrow).cast(pa.string())}'"
    match value:
        case str():
            return "'" + value.replace("'", "''") + "'"
        case bytes():
            return f"X'{value.hex()}'"
        case Decimal():
            return f"{value:f}"
    return str(value).upper()
