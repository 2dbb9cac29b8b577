"""Fixtures shared by every pytest suite."""

import os
import sqlite3  # noqa: F401  # pyiceberg needs it, and it fails to load once pyarrow has picked an older libstdc++
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(__file__).resolve().parents[1] / os.environ.get("LIMNO", "build/release/bin/limno")


@pytest.fixture(scope="session")
def limno():
    """Runs the `limno` program and returns the CompletedProcess, with its output as bytes.

    Unless `check` is false, a non-zero exit fails the test and shows standard error.
    """

    def run(*args, check=True, stdin=None):
        command = [str(PROGRAM), *map(str, args)]
        result = subprocess.run(command, input=stdin or b"", capture_output=True, timeout=300, check=False)
        if check and result.returncode != 0:
            pytest.fail(f"{' '.join(command)} exited with {result.returncode}:\n{result.stderr.decode()}")
        return result

    return run
