"""Limno's library behind a small program, for what the command line does not show."""

import json
import subprocess

from tests.conftest import PROGRAM


def wire_peer(*words):
    """See tests/programs/wire_peer.cc."""
    command = [PROGRAM.with_name("wire_peer"), *map(str, words)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
