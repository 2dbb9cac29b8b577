"""Starts and talks to programs that answer one JSON line with another: the Java peer and the benchmark drivers."""

import json
import re
import select
import subprocess
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

TARGET = Path(__file__).resolve().parent / "target"


class PeerError(Exception):
    """The peer answered with an error, or died."""


def class_path() -> list[str]:
    return [str(TARGET / "classes"), *(TARGET / "classpath.txt").read_text().split(":")]


def jar_version(name: str) -> str:
    """The version of the jar whose name starts with `name`."""
    return str(re.findall(rf"/{name}[^/]*-([\d.]+)\.jar", ":".join(class_path()))[0])


def java_command(*jvm_flags: str, old_paimon: bool = False) -> list[str]:
    """The command that starts the Java peer, on Paimon 1.2 if `old_paimon`."""
    jars = class_path()
    if old_paimon:
        jars = [str(TARGET / "paimon-bundle-1.2.0.jar") if "paimon-bundle" in jar else jar for jar in jars]
    return ["java", *jvm_flags, "-cp", ":".join(jars), "limno.Peer"]


class Peer:
    """A running peer. Leaving the `with` block ends it."""

    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def call(self, op: str, timeout: float | None = None, **arguments: object) -> Any:
        """Returns the result of one request. After a TimeoutError the peer is dead."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"op": op, **arguments}, default=_encode), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], timeout)[0]:
            self.process.kill()
            raise TimeoutError(f"{op} took more than {timeout} s")
        line = self.process.stdout.readline()
        if not line:
            raise PeerError(f"the peer exited with {self.process.wait()} during {op}")
        reply = json.loads(line, object_hook=_decode)
        if "error" in reply:
            raise PeerError(reply["error"])
        return reply["result"]


def _encode(value: object) -> object:
    match value:
        case Decimal():
            return {"decimal": str(value)}
        case bytes():
            return {"bytes": value.hex()}
        case Path():
            return str(value)
    raise TypeError(f"no JSON form for {value!r}")


def _decode(value: dict[str, Any]) -> object:
    match value:
        case {"decimal": text}:
            return Decimal(text)
        case {"bytes": digits}:
            return bytes.fromhex(digits)
    return value
