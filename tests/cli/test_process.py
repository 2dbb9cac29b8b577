"""Signals, pipes and terminals."""

import os
import pty
import signal
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.conftest import PROGRAM

ROWS = b"id,text\n" + b"".join(b"%d,some text for row %d\n" % (i, i) for i in range(500_000))


def files():
    return sorted(path for path in Path().rglob("*") if path.is_file())


def on_terminal(*args):
    ours, theirs = pty.openpty()
    with (
        subprocess.Popen([PROGRAM, *args], stdout=theirs, stderr=theirs) as process,
        os.fdopen(ours, "rb", 0) as terminal,
    ):
        os.close(theirs)
        text = b""
        try:
            while chunk := terminal.read(4096):
                text += chunk
        except OSError:  # How Linux says that the other end is closed.
            pass
    return process.returncode, text.decode()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("input_ends", [False, True])
def test_an_interrupted_write_leaves_nothing(limno, monkeypatch, tmp_path, number, input_ends):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    limno("create", "t", "--schema", "id INT, text STRING")
    before = files()
    # A test run in the background inherits an ignored SIGINT.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([PROGRAM, "write", "t", "-", "--memory", "8MiB"], stdin=PIPE, stderr=PIPE) as process:
        signal.signal(signal.SIGINT, usual)
        process.stdin.write(ROWS)
        process.stdin.flush()
        process.send_signal(number)
        if input_ends:
            process.stdin.close()
        assert process.wait(60) == -number
        assert b"Nothing was written" in process.stderr.read()
    assert files() == before


@pytest.mark.parametrize("output", ["table", "csv", "jsonl", "parquet", "arrow"])
def test_a_closed_pipe_ends_quietly(limno, output):
    limno("write", "t", "-", "--create", stdin=ROWS)
    with subprocess.Popen([PROGRAM, "scan", "t", "--output", output], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_a_full_disk_fails_a_scan_but_not_a_commit(limno):
    with Path("/dev/full").open("wb") as full:
        subprocess.run([PROGRAM, "write", "t", "-", "--create"], input=b"id\n1\n", stdout=full, check=True)
        result = subprocess.run([PROGRAM, "scan", "t"], stdout=full, stderr=PIPE, check=False)
    assert (result.returncode, result.stderr) == (
        1,
        b"error: cannot write to standard output: No space left on device\n",
    )


def test_a_terminal_gets_a_preview_and_no_binary(limno):
    assert limno("write", "t", "-", "--create", stdin=ROWS + b"0," + b"x" * 99).stderr == b""
    code, text = on_terminal("scan", "t")
    assert (code, text.count("some text")) == (0, 40)
    assert "these are the first 40 rows" in text
    assert on_terminal("scan", "t", "--limit", "50")[1].count("some text") == 50
    assert " " + "x" * 59 + "…" in on_terminal("scan", "t", "--where", "text LIKE 'x%'")[1]
    assert on_terminal("scan", "t", "--output", "parquet")[0] == 2
