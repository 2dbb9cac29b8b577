"""The Python end of the protocol of contestants.py."""

import json
import os
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

import pyarrow as pa

type Request = dict[str, Any]

THREADS = len(os.sched_getaffinity(0))


def serve(library: object, cpu_time: Callable[[], float] = time.process_time) -> None:
    """Answers each request with the method of `library` that its "op" names."""
    pa.set_cpu_count(THREADS)
    for line in sys.stdin:
        request = json.loads(line)
        wall, cpu = time.perf_counter(), cpu_time()
        reply: dict[str, object]
        try:
            value = getattr(library, request["op"])(request)
            reply = {"result": {"value": value, "wall": time.perf_counter() - wall, "cpu": cpu_time() - cpu}}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), flush=True)
