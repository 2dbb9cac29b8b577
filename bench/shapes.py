"""The generated tables: their columns, and rows for given key numbers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

type Keys = npt.NDArray[np.int64]
type Column = Callable[[np.random.Generator, int], pa.Array]

SQL_TYPES = {
    pa.int32(): "INT",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.date32(): "DATE",
    pa.string(): "STRING",
}
ALPHABET = np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", np.uint8)


def _strings(characters: npt.NDArray[np.uint8]) -> pa.Array:
    rows, width = characters.shape
    offsets = np.arange(rows + 1, dtype=np.int32) * width
    return pa.StringArray.from_buffers(rows, pa.py_buffer(offsets), pa.py_buffer(characters.ravel()))


def _bigint(random: np.random.Generator, rows: int) -> pa.Array:
    return pa.array(random.integers(-(2**63), 2**63, rows))


def _small_int(random: np.random.Generator, rows: int) -> pa.Array:
    return pa.array(random.integers(0, 100, rows, np.int32))


def _double(random: np.random.Generator, rows: int) -> pa.Array:
    return pa.array(random.random(rows))


def _date(random: np.random.Generator, rows: int) -> pa.Array:
    return pa.array(random.integers(19_000, 20_000, rows, np.int32), pa.date32())


def _category(random: np.random.Generator, rows: int) -> pa.Array:
    return pa.array([f"category-{n}" for n in range(50)]).take(random.integers(0, 50, rows))


def _text(random: np.random.Generator, rows: int) -> pa.Array:
    return _strings(ALPHABET[random.integers(0, len(ALPHABET), (rows, 24), np.uint8)])


def _bigint_key(keys: Keys) -> dict[str, pa.Array]:
    return {"id": pa.array(keys)}


def _uuid_key(keys: Keys) -> dict[str, pa.Array]:
    # Multiplying by an odd number permutes the 64-bit integers, so distinct keys stay distinct.
    halves = keys.astype(np.uint64)[:, None] * np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
    digits = np.frombuffer(halves.byteswap().tobytes().hex().encode(), np.uint8).reshape(-1, 32)
    return {"id": _strings(np.insert(digits, [8, 12, 16, 20], ord("-"), axis=1))}


def _composite_key(keys: Keys) -> dict[str, pa.Array]:
    tenants = pa.array([f"organisation/europe/production/tenant-{n:03}" for n in range(100)])
    return {"tenant": tenants.take(keys % 100), "id": pa.array(keys // 100)}


STANDARD_VALUES = (*[_bigint] * 4, *[_small_int] * 2, *[_double] * 3, _date, _category, _text)


@dataclass(frozen=True)
class Shape:
    key: Callable[[Keys], dict[str, pa.Array]] = _bigint_key
    values: tuple[Column, ...] = STANDARD_VALUES
    null_share: float = 0

    def rows(self, keys: Keys, random: np.random.Generator) -> pa.RecordBatch:
        columns = self.key(keys)
        for number, make in enumerate(self.values):
            column = make(random, len(keys))
            if self.null_share:
                column = pc.if_else(random.random(len(keys)) < self.null_share, None, column)
            columns[f"v{number}"] = column
        fields = [pa.field(name, column.type, name not in self.primary_key) for name, column in columns.items()]
        return pa.record_batch(list(columns.values()), pa.schema(fields))

    @property
    def primary_key(self) -> list[str]:
        return list(self.key(np.arange(1)))

    @property
    def schema(self) -> pa.Schema:
        return self.rows(np.arange(1), np.random.default_rng()).schema

    @property
    def columns(self) -> list[tuple[str, str]]:
        return [(field.name, SQL_TYPES[field.type] + ("" if field.nullable else " NOT NULL")) for field in self.schema]


SHAPES = {
    "standard": Shape(),
    "uuid-key": Shape(key=_uuid_key),
    "composite-key": Shape(key=_composite_key),
    "3-columns": Shape(values=(_bigint, _double)),
    "100-columns": Shape(values=(STANDARD_VALUES * 9)[:99]),
    "nulls": Shape(null_share=0.3),
}
