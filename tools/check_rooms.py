"""Checks that each folder of src/ includes only folders on the rows below its own."""

import pathlib
import re
import sys

ROWS = [
    ["cli"],
    ["api"],
    ["catalog", "optimize"],
    ["paimon"],
    ["iceberg"],
    ["table"],
    ["index"],
    ["merge", "file"],
    ["model", "io"],
    ["base"],
    ["limno"],
]
ROW_OF = {room: row for row, rooms in enumerate(ROWS) for room in rooms}


def main() -> int:
    root = pathlib.Path(__file__).parent.parent
    faults = []
    for top in (root / "src", root / "include"):
        for path in sorted([*top.rglob("*.h"), *top.rglob("*.cc")]):
            room = path.relative_to(top).parts[0]
            for used in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
                if used != room and ROW_OF[used] <= ROW_OF[room]:
                    faults.append(f"{path.relative_to(root)}: {room} may not include {used}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
