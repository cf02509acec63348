"""What the words after `marketzoo seat` mean, and what they print."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from market_agents.llm.schemas import compact_json
from market_agents.typed_calls import argument_lines, find_tool, parse_flags
from market_core import Json, Refusal, Tool, UserError
from market_core.config import Settings
from market_files import Output
from marketzoo.records import Manifest
from marketzoo.records.manifest import MANIFEST
from marketzoo.runner import Budget
from marketzoo.runner.stops import halt_of
from marketzoo.runner.trust import needs_trust
from marketzoo.shell_seat.client import STARTED, Answer, Status
from marketzoo.visited_episode import VisitedEpisode

SEAT_FILE = Output("a seat's file", rb'"max_cost"')


class Started(Settings):
    """What `start` was told that the manifest does not hold."""

    format: Literal[1, 2] = 2
    max_cost: float | None = None
    needs_prices: bool = False
    stamp: tuple[int, ...] = ()
    """Of the manifest that `start` wrote. No copy of the folder has the same."""

    def write(self, folder: Path) -> None:
        with SEAT_FILE.replacing(folder / STARTED) as file:
            file.write(self.model_dump_json().encode())

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / STARTED).read_bytes())
        except ValueError:
            raise UserError(
                f"{folder / STARTED} is damaged, or of a later release. "
                "Repeat `marketzoo seat start`, with a --max-cost."
            ) from None


def stamp_of(folder: Path) -> tuple[int, ...]:
    status = (folder / MANIFEST).stat()
    return os.getuid(), status.st_uid, status.st_ino, status.st_ctime_ns


class Commands:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._episode: VisitedEpisode | None = None
        self.is_finished = False
        """Whether the host has no more to do. A later command would start another."""

    def answer(self, words: Sequence[str], as_json: bool) -> Answer:
        try:
            return self._follow(self._episode or self._resume(), words, as_json)
        except Refusal as refusal:
            return Answer(str(refusal), Status.MISTYPED)
        except Exception as error:
            self.is_finished = True
            message = halt_of(error, self._episode.manifest).message if self._episode else str(error)
            return Answer(message, Status.FAILED)

    def close(self) -> None:
        if self._episode:
            self._episode.close()

    def _resume(self) -> VisitedEpisode:
        manifest, started = Manifest.read(self._folder), Started.read(self._folder)
        manifest.check_playable(manifest.version)
        if needs_trust(manifest) and started.stamp != stamp_of(self._folder):
            raise UserError(
                "This folder was not started here, and its record names code to run or a server to ask. "
                "Repeat `marketzoo seat start` with its players and options."
            )
        budget = Budget(started.max_cost)
        budget.needs_prices = started.needs_prices
        budget.open([(self._folder, manifest)])
        self._episode = VisitedEpisode(self._folder, manifest, budget)
        return self._episode

    def _follow(self, episode: VisitedEpisode, words: Sequence[str], as_json: bool) -> Answer:
        seat, report = episode.seat, episode.look()
        self.is_finished = report["done"]
        match words:
            case ["look"]:
                return Answer(_shown(report, as_json))
            case ["briefing"]:
                return Answer(json.dumps({"briefing": seat.briefing}) if as_json else seat.briefing)
            case ["--help"]:
                return Answer("\n".join([f"The tools of {seat.agent}:", *map(_help, seat.tools)]))
            case [name, *rest] if "--help" in rest:
                return Answer(_help(find_tool(name, seat.tools)))
        was_over, report = report["done"], episode.play(parse_flags(words, seat.tools))
        self.is_finished = report["done"]
        status = Status.OVER if was_over else Status.DONE if report["result"]["ok"] else Status.REFUSED
        return Answer(_shown(report, as_json), status)


def _help(tool: Tool) -> str:
    return "\n".join([f"{tool.name}: {tool.help}", *argument_lines(tool, "--")])


def _shown(report: Json, as_json: bool) -> str:
    if as_json:
        return json.dumps(report)
    parts = []
    if call := report.get("last_call"):
        parts.append(f"Your last call: {call['tool']} {compact_json(call['arguments'])}")
    if report["result"]:
        parts.append(compact_json(report["result"]))
    if "observation" in report:
        parts.append(report["observation"])
    if report["done"]:
        parts.append(f"The episode is over. Your scores: {compact_json(report['scores'])}")
    if "score" in report:
        case = compact_json({name: report[name] for name in ("score", "conduct")})
        parts.append(f"On the suite's scale, where its floor is 0 and its reference player 1: {case}")
    return "\n".join(parts)
