"""Lone rows of large pages, of which only the start is decompressed."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 300_000


@pytest.mark.parametrize("table_format", ["paimon", "iceberg"])
def test_lookups_give_the_rows_that_were_written(limno, tmp_path, table_format):
    random = np.random.default_rng(1)
    ids = np.arange(ROWS)
    # Long values and nulls come in stretches, so that a row's place in its page is hard to guess.
    lengths = np.where(ids // 7000 % 3 == 0, 90, 4)
    rows = pa.table(
        {
            "id": ids,
            "real": random.integers(0, 2**30, ROWS) / 7,
            "sparse": pa.array(random.integers(0, 2**30, ROWS) / 3, mask=ids // 5000 % 7 == 3),
            "text": pa.array([f"{id:x}".ljust(n, "z") for id, n in enumerate(lengths)], mask=ids % 11 == 0),
        }
    )
    pq.write_table(rows, tmp_path / "rows.parquet")
    table = tmp_path / "table"
    limno("write", table, tmp_path / "rows.parquet", "--create", "--primary-key", "id", "--format", table_format)
    edges = [[0], [ROWS - 1], [65_535, 65_536], [40_000, 65_540, 98_303]]
    for keys in [*edges, *(sorted(set(random.integers(0, ROWS, n))) for n in [1, 3, 6, 9, 14, 40] * 5)]:
        pq.write_table(pa.table({"id": keys}), tmp_path / "keys.parquet")
        found = pa.ipc.open_stream(limno("lookup", table, tmp_path / "keys.parquet", "--output", "arrow").stdout)
        assert found.read_all().sort_by("id").to_pylist() == rows.take(keys).to_pylist()
