"""The README's chart: one group of bars for each case, on one thread."""

from collections.abc import Sequence
from html import escape

from bench.contestants import CONTESTANTS, JAVA, LIMNO, PEERS
from bench.formats import PAIMON
from bench.results import Race

WIDTH = 760
MARGIN = 24
BARS_LEFT = 140
BARS_WIDTH = 520
LINE = 19
STYLE = """
text { font: 13px system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: #57606a }
.heading { font-size: 17px } .heading, .strong { font-weight: 600; fill: #1f2328 }
.end { text-anchor: end } .page { fill: #fff } .limno { fill: #0b7fab } .peer { fill: #c4cbd3 }
@media (prefers-color-scheme: dark) {
  text { fill: #9198a1 } .heading, .strong { fill: #f0f6fc }
  .page { fill: #0d1117 } .limno { fill: #3fb6e0 } .peer { fill: #3d444d }
}
"""


def chart(races: Sequence[Race]) -> str:
    shown = [
        race
        for race in races
        if race.case.layout.format is PAIMON
        and race.threads == 1
        and race.writer in ("", JAVA.title)
        and race.case.op not in ("count", "find")
        and race.case.min_speed_up
        and race.speed_up
    ]
    parts = [
        _text(MARGIN, 34, "Seconds on one core (shorter is better)", "heading"),
        _text(
            MARGIN, 55, "Reads and compaction start from files that Java Paimon wrote. Each group has its own scale."
        ),
    ]
    y = 90
    for race in shown:
        parts.append(_text(MARGIN, y, race.title, "strong"))
        parts.append(_text(WIDTH - MARGIN, y, f"{race.speed_up:.2f}x the speed of the fastest peer", "strong end"))
        walls = {each.name: race.timings[each.name].wall for each in (LIMNO, *PEERS) if each.name in race.timings}
        for name in sorted(walls, key=walls.__getitem__):
            y += LINE
            parts += _bar(y, name, walls[name], max(walls.values()))
        y += LINE + 14
    height = y - 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}">',
            f"<title>Limno against other Paimon libraries</title><style>{STYLE}</style>",
            f'<rect class="page" width="{WIDTH}" height="{height}" rx="8"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _bar(y: int, name: str, seconds: float, longest: float) -> list[str]:
    length = max(1, round(BARS_WIDTH * seconds / longest))
    fill, emphasis = ("limno", "strong") if name == LIMNO.name else ("peer", "")
    return [
        _text(BARS_LEFT - 8, y, CONTESTANTS[name].title, f"{emphasis} end"),
        f'<rect class="{fill}" x="{BARS_LEFT}" y="{y - 11}" width="{length}" height="13" rx="2"/>',
        _text(BARS_LEFT + length + 6, y, f"{seconds:.2f} s", emphasis),
    ]


def _text(x: int, y: int, content: str, classes: str = "") -> str:
    return f'<text x="{x}" y="{y}" class="{classes.strip()}">{escape(content)}</text>'
