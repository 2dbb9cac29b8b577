"""Prints docs/options.md from what `limno options` lists. Its argument is the program."""

import re
import subprocess
import sys

INTRODUCTION = """\
# Table options

Set an option with `--option KEY=VALUE` or in `TableDefinition::options` when you create a table. Sizes and durations
are spelled as in Paimon, such as `128 mb` and `10 s`. A key that looks like a slip for a known one is refused; other
keys are kept for other engines. [Tables](tables.md#what-is-refused) lists the options that Limno refuses.

`make format` writes this page from the output of `limno options`.

| Option | Default | Meaning |
|---|---|---|
"""


def page(program: str) -> str:
    _, rule, *lines = subprocess.check_output([program, "options"], text=True).splitlines()
    _, default_at, meaning_at = (column.start() for column in re.finditer(r"\S+", rule))
    text = INTRODUCTION
    for line in lines:
        key, default, meaning = line[:default_at].strip(), line[default_at:meaning_at].strip(), line[meaning_at:]
        text += f"| `{key}` | {default and f'`{default}`'} | {meaning.replace('<', '&lt;')} |\n"
    return text


if __name__ == "__main__":
    print(page(sys.argv[1]), end="")
