"""Limno's manifests and Puffin files, byte by byte, against Java's and the specification."""

import json
import struct
import zlib

import fastavro
import pytest

from tests.interop.column_types import DATE, INT, STRING
from tests.interop.iceberg.model import local

COLUMNS = {"id": INT, "since": DATE, "note": STRING}
ROWS = [[id, id % 2, f"note {id}"] for id in range(20)]


def read_avro(location):
    with local(location).open("rb") as file:
        reader = fastavro.reader(file)
        return reader.metadata, list(reader)


def field_types(schema):
    """For each field id in an Avro schema: its name and, if it has no fields itself, its type as written."""
    found = {}

    def visit(node):
        if isinstance(node, dict) and "field-id" in node:
            nested = '"field-id"' in json.dumps(node["type"])
            found[node["field-id"]] = node["name"], None if nested else node["type"]
        for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
            visit(child)

    visit(json.loads(schema))
    return found


def headers(table):
    """Those of the manifest list and of one manifest of each content."""
    header, manifests = read_avro(table.snapshot()["manifest-list"])
    return {"list": header} | {each.get("content", 0): read_avro(each["manifest_path"])[0] for each in manifests}


@pytest.fixture
def changed_by(create):
    def change(engine, version):
        options = {"write.delete.mode": "merge-on-read"} if version > 1 else {}
        table = create(engine, COLUMNS, partition_by=["since", "truncate(2, note)"], options=options, version=version)
        table.write(engine, ROWS)
        table.delete(engine, [("id", "<", 5)])
        return table

    return change


@pytest.mark.parametrize("version", [1, 2, 3])
def test_manifests_have_javas_fields_and_headers(changed_by, native, spark, version):
    ours, theirs = changed_by(native, version), changed_by(spark, version)
    our_headers, their_headers = headers(ours), headers(theirs)
    assert our_headers.keys() == their_headers.keys()
    for kind, header in our_headers.items():
        assert field_types(header["avro.schema"]) == field_types(their_headers[kind]["avro.schema"])
        for key in {"format-version", "content", "partition-spec-id"} & their_headers[kind].keys():
            assert header[key] == their_headers[kind][key]
        for key in {"schema", "partition-spec"} & their_headers[kind].keys():
            assert json.loads(header[key]) == json.loads(their_headers[kind][key])
    for key in "operation", "total-records", "total-data-files", "total-delete-files", "total-position-deletes":
        assert ours.snapshot()["summary"][key] == theirs.snapshot()["summary"][key], key


def test_deletion_vectors_are_complete_puffin_files(changed_by, native):
    _, manifests = read_avro(changed_by(native, 3).snapshot()["manifest-list"])
    vectors = [
        entry["data_file"] for each in manifests if each["content"] for entry in read_avro(each["manifest_path"])[1]
    ]
    assert sorted(vector["record_count"] for vector in vectors) == [2, 3]
    for vector in vectors:
        content = local(vector["file_path"]).read_bytes()
        assert len(content) == vector["file_size_in_bytes"]
        size, flags, magic = struct.unpack("<II4s", content[-12:])
        assert (content[:4], content[-16 - size : -12 - size], magic, flags) == (b"PFA1", b"PFA1", b"PFA1", 0)
        offset, length = vector["content_offset"], vector["content_size_in_bytes"]
        (blob,) = (each for each in json.loads(content[-12 - size : -12])["blobs"] if each["offset"] == offset)
        assert isinstance(blob.pop("fields"), list)
        assert blob == {
            "type": "deletion-vector-v1",
            "snapshot-id": -1,
            "sequence-number": -1,
            "offset": offset,
            "length": length,
            "properties": {
                "referenced-data-file": vector["referenced_data_file"],
                "cardinality": str(vector["record_count"]),
            },
        }
        body = content[offset + 4 : offset + length - 4]
        assert body.startswith(b"\xd1\xd3\x39\x64")
        assert content[offset : offset + length] == struct.pack(">I", len(body)) + body + struct.pack(
            ">I", zlib.crc32(body)
        )
