"""Putting the page, its scripts and its data into one file."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import jinja2

from market_core import UserError
from market_files import Output
from marketzoo.records import Record
from marketzoo.report.episodes import read_episode
from marketzoo.report.leaderboards import contest_data, keys_of, suites_data
from marketzoo.report.packing import packed, strict_json
from marketzoo.report.sharing import folders_of, shareable
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.ratings import sides

REPORT_FILE = Output("a report", rb"(?s)\A<!doctype html>.{,1000}<title>marketzoo report</title>")
PAGE = files("marketzoo.report") / "page"
SCRIPTS = (
    *("elements", "saving", "tables", "plots", "charts", "data", "comparison"),
    *("suite", "arena", "leaderboard", "why", "episode", "events", "transcript", "app"),
)

MOST_EPISODES = 10_000
ROOM_IN_ALL = 400_000_000
ROOM_FOR_ONE = 40_000_000
"""Bytes of transcript before packing, which leaves about a tenth."""


def write_report(
    records: Sequence[Record], out: Path, advance: Callable[[float], None] = lambda share: None
) -> list[str]:
    """Write the report, whole or not at all, and give its warnings. `advance` is told the share done."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report's name ends in .html, unlike {out}.")
    if len(records) > MOST_EPISODES:
        raise UserError(f"That is {len(records):,} episodes, and a report holds up to {MOST_EPISODES:,}.")
    REPORT_FILE.check(out)
    contests = compare(records := sides(records))
    room = min(ROOM_FOR_ONE, ROOM_IN_ALL // len(records))
    episodes, folders = {}, folders_of(records)
    for record in records:
        episodes[record] = read_episode(record, room)
        advance(len(episodes) / len(records))
    index = {
        "contests": [
            contest_data(contest, episodes, folders) | {"key": key}
            for contest, key in zip(contests, keys_of(contests), strict=True)
        ],
        "suites": list(suites_data(contests)),
    }
    script = "\n".join((PAGE / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    page = jinja2.Template((PAGE / "report.html").read_text("utf-8"), autoescape=True).stream(
        release=version("marketzoo"),
        style=(PAGE / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        index=packed(strict_json(shareable(index))),
        episodes=episodes.values(),
        count=len({record.folder for record in records}),
    )
    with REPORT_FILE.replacing(out) as file:
        page.dump(file, "utf-8")
    return list(dict.fromkeys(warning for episode in episodes.values() for warning in episode.warnings))
