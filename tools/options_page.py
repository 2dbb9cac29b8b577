"""Prints docs/options.md from what `limno options` lists. Its argument is the program."""

import json
import subprocess
import sys
import textwrap

PAGE = """\
# Table options

Set an option with `--option KEY=VALUE` when you create a table, or with `limno alter --set`. A key that looks like a
slip for a known one is refused; other keys are kept for other engines. `make format` writes this page from the output
of `limno options --json`.

## Paimon

Every option of Java Paimon is in one of these three lists. Sizes and durations have units, as in `128 mb` and `10 s`.

### Honoured

| Option | Default | Meaning |
|---|---|---|
{paimon}

### Without effect on correctness

These tune Java's own buffers, caches, scheduling and connectors, or belong to a feature that a refused option turns on.
Limno keeps them and does not act on them.

{harmless}

### Refused

| Option | Allowed values | What is refused |
|---|---|---|
{refused}

## Iceberg

Sizes are plain numbers of bytes.

| Option | Default | Meaning |
|---|---|---|
{iceberg}
"""

type Option = dict[str, str]


def listed(program: str, table_format: str, treatment: str) -> list[Option]:
    options: list[Option] = json.loads(
        subprocess.check_output([program, "options", "--json", "--format", table_format])
    )
    return [option for option in options if option["treatment"] == treatment]


def _rows(options: list[Option]) -> str:
    cells = ((each["key"], each["default"], each["help"].replace("<", "&lt;")) for each in options)
    return "\n".join(f"| `{key}` | {default and f'`{default}`'} | {meaning} |" for key, default, meaning in cells)


def page(program: str) -> str:
    harmless = ", ".join(f"`{option['key']}`" for option in listed(program, "paimon", "harmless"))
    return PAGE.format(
        paimon=_rows(listed(program, "paimon", "honoured")),
        harmless=textwrap.fill(harmless, 120, break_on_hyphens=False),
        refused=_rows(listed(program, "paimon", "refused")),
        iceberg=_rows(listed(program, "iceberg", "honoured")),
    )


if __name__ == "__main__":
    print(page(sys.argv[1]), end="")
