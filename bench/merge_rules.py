"""What partial-update and aggregation make of a history, worked out with NumPy on the cells of the checksum."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from bench.checksum import MULTIPLIER, Hashes, cell_values, combine

# The sum of random BIGINTs would overflow. Other types keep their last value that is not null.
FUNCTIONS = {pa.int64(): "max", pa.date32(): "max", pa.int32(): "sum", pa.float64(): "sum"}


def functions_of(schema: pa.Schema, options: dict[str, str]) -> dict[str, str]:
    """The aggregate function of each column that has one. Keys are the columns that cannot be null."""
    if options.get("merge-engine") != "aggregation":
        return {}
    return {field.name: FUNCTIONS[field.type] for field in schema if field.nullable and field.type in FUNCTIONS}


def merged_checksum(commits: Iterable[pa.RecordBatch], schema: pa.Schema, functions: dict[str, str], keys: int) -> int:
    """Each batch holds a key at most once, and the batches come oldest first. There are `keys` keys at most."""
    cells = np.full((len(schema), keys), MULTIPLIER, np.uint64)
    known = np.zeros((len(schema), keys), np.bool_)
    batches = list(commits)
    key_columns = [field.name for field in schema if not field.nullable]
    key_hashes = [combine([cell_values(rows[name]) for name in key_columns]) for rows in batches]
    distinct, all_slots = np.unique(np.concatenate(key_hashes), return_inverse=True)
    ends = np.cumsum([len(rows) for rows in batches])
    for rows, slots in zip(batches, np.split(all_slots, ends[:-1]), strict=True):
        for at, field in enumerate(schema):
            given = rows[at].is_valid().to_numpy(zero_copy_only=False)
            new, targets = cell_values(rows[at])[given], slots[given]
            if function := functions.get(field.name):
                new = np.where(known[at, targets], _apply(function, field.type, cells[at, targets], new), new)
            cells[at, targets] = new
            known[at, targets] = True
    return int(combine(list(cells[:, : len(distinct)])).sum())


def _apply(function: str, type: pa.DataType, old: Hashes, new: Hashes) -> Hashes:
    numbers = np.float64 if type == pa.float64() else np.int64
    operation = np.add if function == "sum" else np.maximum
    result: Hashes = operation(old.view(numbers), new.view(numbers)).view(np.uint64)
    return result
