"""Java changes the schema, and Limno reads and writes across the change."""

import pytest

from tests.interop.column_types import (
    BIGINT,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    TINYINT,
    array,
    decimal,
    map_of,
    row,
    scaled,
)

pytestmark = [
    pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"]),
    pytest.mark.parametrize("keyed", [False, True], ids=["append", "primary-key"]),
]


@pytest.fixture
def java_table(create, java, file_format, keyed):
    """Java creates a table with an `id` in front of `columns`, and commits each row by itself."""

    def fill(columns, rows):
        options = {"file.format": file_format, "write-only": "true", "bucket": "1" if keyed else "-1"}
        table = create(java, {"id": INT} | columns, ["id"] if keyed else [], options=options)
        for values in rows:
            table.write(java, [values])
        return table

    return fill


def check_rewrite(table, native, java, new_row):
    """Old and new files read together, before and after Limno compacts them into one."""
    table.write(native, [new_row])
    table.check(native, java)
    native.compact(table)
    table.check(native, java)


def test_columns_resolve_by_field_id(java_table, native, java):
    table = java_table({"a": INT, "b": INT, "c": INT}, [[0, 1, 2, 3]])
    java.alter(table, ("rename", "a", "x"), ("drop", "b"), ("add", "b", "INT"))
    table.check_history(native)
    table.columns = {"id": INT, "x": INT, "c": INT, "b": INT}
    table.rows = [[0, 1, 3, None]]
    assert table.check(native, where=[("x", "=", 1)]) == table.rows
    assert table.check(native, where=[("b", "IS", None)]) == table.rows
    assert table.check(native, where=[("b", "=", 2)]) == []
    check_rewrite(table, native, java, [1, 4, 5, 6])


def test_bounds_of_the_old_type_are_not_used(java_table, native, java):
    """As text, 100 sorts before 20, and 8 after it."""
    table = java_table({"n": STRING}, [[0, "8"], [1, "100"]])
    java.alter(table, ("retype", "n", "INT"))
    table.columns["n"] = INT
    table.rows = [[0, 8], [1, 100]]
    assert table.check(native, where=[("n", ">", 20)]) == [[1, 100]]
    check_rewrite(table, native, java, [2, 21])


def test_columns_change_type(java_table, native, java):
    before = {"a": INT, "b": FLOAT, "c": decimal(9, 2), "d": INT, "e": INT}
    after = {"a": BIGINT, "b": DOUBLE, "c": decimal(30, 4), "d": STRING, "e": TINYINT}
    table = java_table(before, [[0, -7, 0.25, scaled(-1234, 2), 42, 383], [1, *[None] * 5]])
    java.alter(table, *(("retype", name, type.json) for name, type in after.items()))
    table.columns |= after
    table.rows = [[0, -7, 0.25, scaled(-123400, 4), "42", 127], [1, *[None] * 5]]
    table.check(native, where=[("a", "<", 2**40), ("e", "=", 127)])
    check_rewrite(table, native, java, [2, 2**40, 0.1, scaled(10**29, 4), "text", -1])


def test_nested_fields_change(java_table, native, java):
    old, new = row(a=INT, b=STRING, c=INT), row(x=INT, c=BIGINT, b=STRING)

    def columns(inner):
        return {"one": row(inner=inner), "many": array(inner), "named": map_of(STRING, inner)}

    def rows(inner):
        return [[0, [inner], [inner, None], [["key", inner]]], [1, [None], [], None]]

    table = java_table(columns(old), rows([1, "dropped", 3]))
    for path in ("one.inner", "many.element", "named.value"):
        java.alter(
            table,
            ("rename", f"{path}.a", "x"),
            ("drop", f"{path}.b"),
            ("add", f"{path}.b", "STRING"),
            ("retype", f"{path}.c", "BIGINT"),
        )
    table.columns |= columns(new)
    table.rows = rows([1, 3, None])
    check_rewrite(table, native, java, [2, *rows([4, 2**40, "added"])[0][1:]])
