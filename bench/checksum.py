"""The order-independent checksum: the sum of all row hashes, modulo 2^64.

bench/driver.h and the Java peer's Benchmarks.java compute the same number.
"""

from functools import cache

import numpy as np
import numpy.typing as npt
import pyarrow as pa

type Hashes = npt.NDArray[np.uint64]

MODULUS = 2**64
MULTIPLIER = 0x9E3779B97F4A7C15
BLOCK_ROWS = 8192  # keeps the temporary arrays in cache


def row_hashes(rows: pa.RecordBatch) -> Hashes:
    return np.concatenate([_block_hashes(rows.slice(start, BLOCK_ROWS)) for start in range(0, len(rows), BLOCK_ROWS)])


def checksum(rows: pa.RecordBatch) -> int:
    return int(row_hashes(rows).sum()) if len(rows) else 0


def cell_values(column: pa.Array) -> Hashes:
    is_text = column.type in (pa.string(), pa.large_string())
    cells = _polynomials(column.cast(pa.string())) if is_text else _bits(column)
    if column.null_count:
        cells[column.is_null().to_numpy(zero_copy_only=False)] = MULTIPLIER
    return cells


def combine(columns: list[Hashes]) -> Hashes:
    """The hashes of rows, from the values of their cells."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for cells in columns:
        hashes = (hashes + cells) * np.uint64(MULTIPLIER)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def _block_hashes(rows: pa.RecordBatch) -> Hashes:
    return combine([cell_values(column) for column in rows.columns])


def _bits(column: pa.Array) -> Hashes:
    values = np.frombuffer(column.buffers()[1], f"i{column.type.byte_width}", column.offset + len(column))
    return values[column.offset :].astype(np.uint64)


def _polynomials(column: pa.Array) -> Hashes:
    """For each string, the sum of byte[i] * MULTIPLIER^i: a difference of prefix sums, shifted back to power 0."""
    offsets = np.frombuffer(column.buffers()[1], np.int32, column.offset + len(column) + 1)[column.offset :]
    text = np.frombuffer(column.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
    offsets = offsets - offsets[0]
    bits = len(text).bit_length()
    prefixes = np.zeros(len(text) + 1, np.uint64)
    np.cumsum(text * _powers(MULTIPLIER, bits)[: len(text)], out=prefixes[1:])
    sums: Hashes = np.diff(prefixes[offsets]) * _powers(pow(MULTIPLIER, -1, MODULUS), bits)[offsets[:-1]]
    return sums


@cache
def _powers(base: int, bits: int) -> Hashes:
    factors = np.full(2**bits, base, np.uint64)
    factors[0] = 1
    return np.cumprod(factors)
