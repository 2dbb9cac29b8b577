"""What the benchmarks do differently for each table format."""

import json
import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from bench.contestants import JAVA, JAVA_ICEBERG, Contestant, Worker
from bench.shapes import Shape


class Format(ABC):
    """`java` creates the format's tables, and reads back what the contestants wrote."""

    name: str
    java: Contestant

    @abstractmethod
    def create(self, table: Path, shape: Shape, key: list[str], options: dict[str, str]) -> None: ...

    @abstractmethod
    def copy(self, table: Path, copy: Path) -> None:
        """Makes a table that can be changed by itself. Data files are immutable, so they are shared."""

    @abstractmethod
    def data_files(self, table: Path, java: Worker) -> list[str]: ...


class Paimon(Format):
    name = "paimon"
    java = JAVA

    def create(self, table: Path, shape: Shape, key: list[str], options: dict[str, str]) -> None:
        with Worker(JAVA) as java:
            java.call("create", table=table, columns=shape.columns, primary_key=key, options=options)

    def copy(self, table: Path, copy: Path) -> None:
        shutil.copytree(table, copy, copy_function=_link_or_copy)

    def data_files(self, table: Path, java: Worker) -> list[str]:
        """The floor reads only tables that were never compacted, in which every file is live."""
        return list(map(str, table.glob("bucket-0/*")))


class Iceberg(Format):
    name = "iceberg"
    java = JAVA_ICEBERG

    def create(self, table: Path, shape: Shape, key: list[str], options: dict[str, str], *partition_by: str) -> None:
        fields = [
            {
                "id": id,
                "name": name,
                "required": "NOT NULL" in sql,
                "type": sql.split()[0].lower().replace("bigint", "long"),
            }
            for id, (name, sql) in enumerate(shape.columns, 1)
        ]
        ids = [field["id"] for field in fields if field["name"] in key]
        schema = {"type": "struct", "identifier-field-ids": ids, "fields": fields}
        options = {"write.parquet.compression-codec": "zstd", "write.parquet.compression-level": "1", **options}
        with Worker(JAVA_ICEBERG) as java:
            java.call(
                "create", format=self.name, table=table, schema=schema, options=options, partition_by=partition_by
            )

    def copy(self, table: Path, copy: Path) -> None:
        """Paths are absolute, so the copy shares the manifests too."""
        metadata = json.loads(newest_metadata(table).read_text()) | {"location": str(copy), "metadata-log": []}
        (copy / "metadata").mkdir(parents=True)
        (copy / "metadata/v1.metadata.json").write_text(json.dumps(metadata))
        (copy / "metadata/version-hint.text").write_text("1")

    def data_files(self, table: Path, java: Worker) -> list[str]:
        return [file["path"].removeprefix("file:") for file in java.run("files", table)]


PAIMON = Paimon()
ICEBERG = Iceberg()


def newest_metadata(table: Path) -> Path:
    return max(table.glob("metadata/v*.metadata.json"), key=lambda file: int(file.name[1:].split(".")[0]))


def _link_or_copy(source: str, destination: str) -> None:
    if source.endswith(".parquet"):
        os.link(source, destination)
    else:
        shutil.copy(source, destination)
