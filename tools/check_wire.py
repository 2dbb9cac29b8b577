"""Decodes a corpus of Java Paimon's serialized splits and commit messages, and compares every field."""

import argparse
import json
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

# The corpus has these in hex, and other strings as they are. The decoder gives all in hex.
BYTES = {"partition", "min_key", "max_key", "min", "max", "embedded_file_index", "index_meta", "source_meta"}
NOT_KEPT = {"table", "version", "message_version", "log_offsets", "properties", "payload_offset", "payload_length"}
NEWEST_SPLIT = 9


def same(expected: Any, decoded: Any, name: str = "") -> bool:
    """The decoder gives files as lists of their fields. Fields that a version lacks must be empty."""
    if isinstance(expected, dict) and isinstance(decoded, dict):
        names = (expected.keys() - NOT_KEPT) | decoded.keys()
        return all(same(expected[n], decoded.get(n), n) if n in expected else not decoded[n] for n in names)
    if isinstance(expected, dict) and isinstance(decoded, list):
        known = all(same(expected[n], field, n) for n, field in zip(expected, decoded, strict=False))
        return (
            known
            and decoded[len(expected) :] == [None] * (len(decoded) - len(expected))
            and len(decoded) >= len(expected)
        )
    if isinstance(expected, list) and isinstance(decoded, list):
        return len(expected) == len(decoded) and all(same(*pair) for pair in zip(expected, decoded, strict=True))
    if isinstance(expected, str) and name not in BYTES:
        expected = expected.encode().hex()
    return bool(expected == decoded)


def place_indexes(message: dict[str, Any]) -> None:
    """Old messages have one pair of index lists, which is the compaction's if there is one."""
    if "compact_new_index_files" not in message and (message["compact_before"] or message["compact_after"]):
        for name in {"new_index_files", "deleted_index_files"} & message.keys():
            message[f"compact_{name}"] = message.pop(name)


def run(peer: str, *words: object) -> Any:
    return json.loads(subprocess.run([peer, *map(str, words)], stdout=subprocess.PIPE, check=True).stdout)


def check(peer: str, corpus: pathlib.Path, scratch: pathlib.Path) -> Iterator[tuple[str, bool]]:
    for folder, kind in [("splits", "split"), ("committables", "committable"), ("commit-messages", None)]:
        directory = corpus / "paimon-wire" / folder
        for name, expected in json.loads((directory / "expected.json").read_text()).items():
            payload = (directory / name).read_bytes()[expected.get("payload_offset", 0) :]
            payload = payload[: expected.get("payload_length")]
            scratch.write_bytes(payload)
            for message in expected.get("messages", []):
                place_indexes(message)
            yield f"decoding {folder}/{name}", same(expected, run(peer, "decode", kind or expected["version"], scratch))
            if kind == "split" and expected["version"] == NEWEST_SPLIT:
                yield f"encoding {folder}/{name}", run(peer, "recode", scratch) == payload.hex()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the wire_peer program")
    parser.add_argument("corpus", type=pathlib.Path, help="the directory that holds paimon-wire")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = dict(check(arguments.peer, arguments.corpus, pathlib.Path(scratch) / "payload"))
    failed = [name for name, passed in results.items() if not passed]
    for name in failed:
        print(f"wrong: {name}", file=sys.stderr)
    print(f"{len(results) - len(failed)} of {len(results)} checks of serialized splits and messages passed")
    return 1 if failed or not results else 0


if __name__ == "__main__":
    sys.exit(main())
