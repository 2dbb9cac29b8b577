"""Prints docs/options.md from what `limno options` lists. Its argument is the program."""

import re
import subprocess
import sys

INTRODUCTION = """\
# Table options

Set an option with `--option KEY=VALUE` or in `TableDefinition::options` when you create a table. A key that looks like
a slip for a known one is refused; other keys are kept for other engines. `make format` writes this page from the output
of `limno options`.
"""

FORMATS = {
    "Paimon": "Sizes and durations have units, as in `128 mb` and `10 s`. [Paimon tables](tables.md#what-is-refused)"
    "\nlists the options that Limno refuses.",
    "Iceberg": "Sizes are plain numbers of bytes. `limno alter` changes these options.",
}


def _table(program: str, table_format: str) -> str:
    _, rule, *lines = subprocess.check_output([program, "options", "--format", table_format], text=True).splitlines()
    _, default_at, meaning_at = (column.start() for column in re.finditer(r"\S+", rule))
    text = "| Option | Default | Meaning |\n|---|---|---|\n"
    for line in lines:
        key, default, meaning = line[:default_at].strip(), line[default_at:meaning_at].strip(), line[meaning_at:]
        text += f"| `{key}` | {default and f'`{default}`'} | {meaning.replace('<', '&lt;')} |\n"
    return text


def page(program: str) -> str:
    sections = (f"\n## {name}\n\n{note}\n\n{_table(program, name.lower())}" for name, note in FORMATS.items())
    return INTRODUCTION + "".join(sections)


if __name__ == "__main__":
    print(page(sys.argv[1]), end="")
