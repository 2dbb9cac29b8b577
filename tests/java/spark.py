"""Spark with Java Iceberg, for the interoperability tests and the benchmarks."""

import os
from pathlib import Path

from pyspark.sql import SparkSession

from tests.java.peer import class_path


def start_spark(warehouse: Path, threads: int, settings: dict[str, str]) -> SparkSession:
    """A local session that listens on loopback only. Its table `db.name` is the directory `warehouse/db/name`."""
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    classes, *jars = class_path()
    builder = SparkSession.Builder().master(f"local[{threads}]")
    for key, value in {
        "spark.driver.extraClassPath": ":".join([classes, *(jar for jar in jars if "iceberg-spark-runtime" in jar)]),
        "spark.hadoop.fs.file.impl": "limno.iceberg.LocalFiles",
        "spark.log.level": "ERROR",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.cache-enabled": "false",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": warehouse.as_uri(),
        "spark.sql.defaultCatalog": "lake",
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": str(threads),
        "spark.sql.warehouse.dir": str(warehouse / "spark-warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        **settings,
    }.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()
