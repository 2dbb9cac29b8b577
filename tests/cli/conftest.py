"""Every test here runs in its own empty directory, on a table named `t`."""

from pathlib import Path

import pyarrow as pa
import pytest


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save():
    def save(name, contents):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return name

    return save


@pytest.fixture
def scan(limno):
    def scan(table="t", *flags):
        rows = pa.ipc.open_stream(limno("scan", table, "--ordered", "--output", "arrow", *flags).stdout).read_all()
        rows.validate(full=True)
        return rows

    return scan


@pytest.fixture
def refused(limno):
    """Runs a command that must fail, and returns its message."""

    def refused(*args, code=1, stdin=None):
        result = limno(*args, check=False, stdin=stdin)
        assert result.returncode == code, result.stderr.decode()
        return result.stderr.decode()

    return refused
