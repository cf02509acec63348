"""The page shows a part only while the code is that which measured it.

A part that is shown has `<!-- part NAME STAMP -->`, its prose, `<!-- figures -->`, its figures and
`<!-- end -->`. One that is left out has no stamp and no figures, and its prose stays in a comment.
"""

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from market_core import fingerprint

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "results.md"
PART = re.compile(
    r"<!-- part (?P<name>\w+)(?: (?P<stamp>\w+) -->)?\n(?P<prose>.*?)^(?:<!-- figures )?-->\n.*?<!-- end -->",
    re.DOTALL | re.MULTILINE,
)
SHARED = ("lock.txt", "market_core", "agents", "wrappers", "marketzoo", "results/measures.py")
NEVER_PLAYED = {"__pycache__", "report", "adapters", "bench", "fit"}
SCENARIOS = {"scenarios", "quick.toml", "hard.toml"}


class Figures(NamedTuple):
    text: str
    picture: Figure | None = None
    caption: str = ""


@dataclass(frozen=True)
class Part:
    measure: partial[Figures]
    folders: Sequence[str]
    """What it depends on, besides `SHARED`."""
    plays_scenarios: bool = False

    def product(self) -> str:
        """A checksum of all that decides its episodes and its policies."""
        unread = NEVER_PLAYED if self.plays_scenarios else NEVER_PLAYED | SCENARIOS
        tops = [ROOT / name for name in (*SHARED, *self.folders)]
        files = (file for top in tops for file in (top, *sorted(top.rglob("*"))) if file.is_file())
        return _checksum(file for file in files if unread.isdisjoint(file.relative_to(ROOT).parts))

    def stamp(self) -> str:
        """With the code that makes figures of those."""
        own = _checksum([Path(inspect.getfile(self.measure.func))])
        return fingerprint(f"{self.product()} {own}".encode())


def _checksum(files: Iterable[Path]) -> str:
    return fingerprint("".join(fingerprint(file.read_bytes()) for file in files).encode())


def markdown(columns: Sequence[str], rows: Iterable[Sequence[object]], labels: int = 1) -> str:
    """The first `labels` columns are words, and the rest figures."""
    rule = ["---" if place < labels else "--:" for place in range(len(columns))]
    lines = [
        [re.sub(r"(?<![\w-])-(?=\d)", "−", str(cell)) for cell in (*row, *[""] * (len(columns) - len(row)))]
        for row in (columns, rule, *rows)
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def write(name: str, figures: Figures, stamps: Mapping[str, str]) -> list[str]:
    """Put one part's figures in, and take out those of other code. Returns the parts that are left out."""
    left_out, text = [], figures.text
    if figures.picture:
        figures.picture.savefig(_picture_of(name))
        text = f"{text}\n\n![{figures.caption}](images/{_picture_of(name).name})".strip()

    def refreshed(part: re.Match[str]) -> str:
        opening = f"<!-- part {part['name']}"
        if part["name"] == name:
            return f"{opening} {stamps[name]} -->\n{part['prose']}<!-- figures -->\n\n{text}\n\n<!-- end -->"
        if part["stamp"] == stamps[part["name"]]:
            return part[0]
        left_out.append(part["name"])
        _picture_of(part["name"]).unlink(missing_ok=True)
        return f"{opening}\n{part['prose']}-->\n<!-- end -->"

    PAGE.write_text(PART.sub(refreshed, PAGE.read_text("utf-8")), "utf-8")
    return left_out


def _picture_of(name: str) -> Path:
    return PAGE.parent / "images" / f"results_{name}.png"
