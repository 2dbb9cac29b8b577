"""DuckDB with its Iceberg extension, for the interoperability tests and the benchmarks."""

from importlib.resources import files

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    """The extensions come from their Python packages, so nothing is fetched. DuckDB still checks their signatures."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    for name in ("avro", "iceberg"):
        package = files(f"duckdb_extension_{name}")
        connection.load_extension(f"{package}/extensions/v{duckdb.__version__}/{name}.duckdb_extension")
    connection.execute("SET TimeZone = 'UTC'")
    return connection
