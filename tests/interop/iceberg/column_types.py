"""Iceberg's column types, and their spelling in its metadata."""

from itertools import count

import pyarrow as pa

from tests.interop.column_types import (
    BIGINT,
    BOOLEAN,
    BYTES,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    Type,
    array,
    decimal,
    map_of,
    row,
    timestamp,
)

TIME = Type("TIME(6)", pa.time64("us"), [0, 1, 45_296_789_012, 86_399_999_999])
FIXED = Type("BINARY(2)", pa.binary(), [b"\x00\x00", b"\x7f\x10", b"\xff\x01"])
UUID = Type(
    "UUID",
    pa.uuid(),
    [
        "00000000-0000-0000-0000-000000000001",
        "0a1b2c3d-0000-4000-8000-00000000ffff",
        "f79c3e09-677c-4bbd-a479-3f349cb785e7",
    ],
)
TIMESTAMP = timestamp(6)
INSTANT = timestamp(6, zoned=True)
NANO_TYPES = [timestamp(9), timestamp(9, zoned=True)]

SPARK_ATOMIC_TYPES = [
    BOOLEAN,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    decimal(9, 2),
    decimal(18, 4),
    decimal(20, 0),
    decimal(38, 18),
    STRING,
    BYTES,
    FIXED,
    UUID,
    DATE,
    TIMESTAMP,
    INSTANT,
]
ATOMIC_TYPES = [*SPARK_ATOMIC_TYPES, TIME]
ARRAY_OF_ROWS = array(row(price=decimal(38, 18), moment=TIMESTAMP))
ROW_WITH_MAP = row(flag=BOOLEAN, tags=map_of(STRING, DATE))
NESTED_TYPES = [
    array(INT),
    array(array(STRING)),
    ARRAY_OF_ROWS,
    map_of(STRING, BIGINT),
    map_of(INT, array(DOUBLE)),
    row(flag=BOOLEAN, core=row(data=BYTES, small=INT)),
    ROW_WITH_MAP,
]

NAMES = {
    "BIGINT": "long",
    "BYTES": "binary",
    "BINARY(2)": "fixed[2]",
    "TIME(6)": "time",
    "TIMESTAMP(6)": "timestamp",
    "TIMESTAMP(6) WITH LOCAL TIME ZONE": "timestamptz",
    "TIMESTAMP(9)": "timestamp_ns",
    "TIMESTAMP(9) WITH LOCAL TIME ZONE": "timestamptz_ns",
}


def columns_of(types):
    return {"id": INT} | {f"c{number}": type for number, type in enumerate(types)}


def schema_json(columns, primary_key=()):
    ids = count(1)

    def field(name, type):
        return {"id": next(ids), "name": name, "required": False, "type": convert(type)}

    def convert(type):
        match type:
            case {"element": element}:
                return {"type": "list", "element-id": next(ids), "element": convert(element), "element-required": False}
            case {"key": key, "value": value}:
                entry = {"key-id": next(ids), "key": convert(key), "value-id": next(ids), "value": convert(value)}
                return {"type": "map", "value-required": False, **entry}
            case {"fields": fields}:
                return {"type": "struct", "fields": [field(each["name"], each["type"]) for each in fields]}
        return NAMES.get(type, type.lower())

    fields = [field(name, type.json) | {"required": name in primary_key} for name, type in columns.items()]
    key = [each["id"] for each in fields if each["required"]]
    return {"type": "struct", "schema-id": 0, "identifier-field-ids": key, "fields": fields}
