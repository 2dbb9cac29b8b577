"""Limno and four other implementations work on the same Iceberg tables, and a model says what all must read."""

from itertools import count

import pytest

from tests.interop.iceberg.engines import DuckDB, Java, Limno, PyIceberg, Spark
from tests.interop.iceberg.model import Table
from tests.java.spark import start_spark

TABLE_NUMBERS = count()


@pytest.fixture(scope="session")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture
def native(limno, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    return Limno(limno)


@pytest.fixture(scope="session")
def java(start_java):
    return Java(start_java().peer)


@pytest.fixture(scope="session")
def spark(warehouse, java):
    """Set up for tiny tables, on which compiling and adapting a query take longer than running it."""
    settings = {
        "spark.driver.extraJavaOptions": "-Duser.timezone=UTC -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.codegen.wholeStage": "false",
    }
    session = start_spark(warehouse, 1, settings)
    yield Spark(session, java)
    session.stop()


@pytest.fixture(scope="session")
def pyiceberg(warehouse):
    return PyIceberg(warehouse)


@pytest.fixture(scope="session")
def duckdb():
    return DuckDB()


@pytest.fixture
def everyone(native, java, spark, pyiceberg, duckdb):
    return native, java, spark, pyiceberg, duckdb


@pytest.fixture(params=["limno", "spark"])
def editor(request, native, spark):
    """Each of the engines that can delete, update and alter, in turn."""
    return native if request.param == "limno" else spark


@pytest.fixture
def create(warehouse):
    def create_table(engine, columns, primary_key=(), partition_by=(), options=None, version=2, file_format="parquet"):
        options = {"format-version": str(version), "write.format.default": file_format, **(options or {})}
        path = warehouse / "db" / f"table_{next(TABLE_NUMBERS)}"
        table = Table(path, columns, list(primary_key), list(partition_by), options)
        engine.create(table)
        return table

    return create_table
