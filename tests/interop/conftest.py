"""Java Paimon and Limno work on the same tables, and a model says what both must read."""

from itertools import count

import pytest

from tests.java.peer import Peer, java_command

pytest.register_assert_rewrite("tests.interop")

from tests.interop.engines import Java, Limno  # noqa: E402
from tests.interop.model import Table  # noqa: E402


@pytest.fixture(scope="session")
def start_java():
    """Returns a Java peer for a time zone and a Paimon version, starting each kind once."""
    peers = {}

    def start(zone="UTC", old_paimon=False):
        if (zone, old_paimon) not in peers:
            flags = [f"-Duser.timezone={zone}", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx2g"]
            peers[zone, old_paimon] = Peer(java_command(*flags, old_paimon=old_paimon))
        return Java(peers[zone, old_paimon])

    yield start
    for peer in peers.values():
        peer.close()


@pytest.fixture
def java(start_java):
    return start_java()


@pytest.fixture
def native(limno, monkeypatch):
    """Limno, in the same time zone as `java`."""
    monkeypatch.setenv("TZ", "UTC")
    return Limno(limno)


@pytest.fixture(params=["limno", "java"])
def first(request, native, java):
    """Each engine in turn; `second` is the other one."""
    return native if request.param == "limno" else java


@pytest.fixture
def second(first, native, java):
    return java if first is native else native


@pytest.fixture
def create(tmp_path):
    numbers = count()

    def create_table(engine, columns, primary_key=(), partition_by=(), options=None):
        path = tmp_path / "interop.db" / f"table_{next(numbers)}"
        table = Table(path, columns, list(primary_key), list(partition_by), options or {})
        engine.create(table)
        return table

    return create_table
