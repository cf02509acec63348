"""What a model would read and write in a seat, worked out from a script's play there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from market_agents.llm.conversations import chat_tools
from market_agents.llm.memory import kept_steps
from market_agents.llm.options import LLMOptions
from market_agents.llm.player import LLMPlayer
from market_agents.llm.replies import Reply, ToolCall, Usage
from market_agents.llm.schemas import compact_json
from market_core import Call, Player, Seat, Turn
from market_core.loop import reads_of

WRAPPING = 40
"""Tokens that a request spends on one call's id, role and brackets, and on its result's."""
CALL = 10
"""Tokens that a model writes around a call's name and arguments."""
LOOK_UP = 250
"""Tokens of a look-up's result."""
NOTES = 1000
"""Tokens of a summary."""
LESS = 3
"""How many times less than the script a sparing model writes."""
THINKING = {"none": 0.0, "minimal": 0.25, "low": 0.5, "high": 3.0, "xhigh": 6.0, "max": 6.0}
"""By `reasoning_effort`, how much a model thinks, beside one that is left to itself."""


@dataclass(frozen=True)
class Style:
    """One way for a model to make the script's calls."""

    calls_per_reply: int
    looks_first: bool
    """Whether it looks something up before each reply."""
    reasoning: int
    """Tokens in each reply."""
    characters_per_token: float
    is_thrifty: bool = True
    """Whether it takes the briefing's advice on how to save tokens, as the market's `thrifty` script does."""
    is_sparing: bool = False
    """Whether it does less than the script: it writes less, and is not woken just to idle."""

    def thinking(self, options: LLMOptions) -> int:
        return round(self.reasoning * THINKING.get(options.reasoning_effort or "", 1.0))


class Move(NamedTuple):
    """One of the script's calls, in characters."""

    day: int
    shown: int
    """The observation, if one came before it."""
    written: int
    result: int
    idles: bool


class Rehearsal(LLMPlayer):
    """Is shown all that a model would be, and answers with a script's calls. It makes no request."""

    waits = False

    def __init__(self, script: Player) -> None:
        super().__init__("rehearsal")
        self._script = script
        self._days: list[int] = []
        self.reads = self.reads | reads_of(script)

    def reset(self, seat: Seat, seed: int) -> None:
        self._script.reset(seat, seed)
        super().reset(seat, seed)
        self._days = []

    def act(self, turn: Turn) -> Call:
        call = self._script.act(turn).plain()
        self._call = ToolCall(name=call.tool, arguments=compact_json(call.arguments))
        self._days.append(turn.day)
        return super().act(turn)

    def _may_ask(self, turn: Turn) -> bool:
        return True

    def _send(self, prompt: str) -> Reply:
        return Reply(calls=[self._call])

    def transcript(self) -> "Transcript":
        if not self._days:  # the episode ended before its day
            return Transcript(0, (), False, False)
        idle = self.seat.idle.tool
        moves = [
            Move(
                day,
                len(step.prompt),
                len(call.name + call.arguments),
                sum(map(len, step.results)),
                call.name == idle,
            )
            for day, step in zip(self._days, self._memory.steps, strict=True)
            for call in step.reply.calls
        ]
        standing = len(self._memory.briefing) + len(compact_json(chat_tools(self.seat.tools)))
        return Transcript(standing, moves, self.seat.one_reply_per_period, bool(self._memory.idle_tool))


@dataclass(frozen=True)
class Transcript:
    standing: int
    """Characters of the briefing and the tools."""
    moves: Sequence[Move]
    one_reply: bool
    omits_idling: bool

    def requests(self, style: Style, options: LLMOptions, since: int = 0) -> Iterator[tuple[int, Usage]]:
        """The day and the tokens of each request, summaries included, for a model that sits down `since`."""
        omits_idling = self.omits_idling and not style.reasoning  # one that reasons may say why it waits
        if self.one_reply:
            style = replace(style, calls_per_reply=len(self.moves), looks_first=False)
        reasoning = style.thinking(options)
        standing = round((self.standing + len(options.instructions)) / style.characters_per_token)
        steps: list[int] = []
        context, cached = standing, 0
        for day, shown, written, results, idles in self._replies(style, since):
            usage = Usage(
                input=context + shown, cached=cached, output=written + reasoning, reasoning=reasoning
            )
            yield day, usage
            steps.append(shown if idles and omits_idling else shown + usage.output + results)
            context, cached = context + steps[-1], usage.input
            if usage.input + usage.output > options.compact_after:
                cut = len(steps) - kept_steps(len(steps), options)
                yield (
                    day,
                    Usage(input=sum(steps[:cut]) + NOTES, output=NOTES + reasoning, reasoning=reasoning),
                )
                del steps[:cut]
                context, cached = standing + NOTES + sum(steps), standing

    def _replies(self, style: Style, since: int) -> Iterator[tuple[int, int, int, int, bool]]:
        """Each reply's day; the tokens that it is shown, writes and gets back; and whether it only idles."""
        replies: list[list[Move]] = []
        for move in (move for move in self.moves if move.day >= since):
            if style.is_sparing and replies and move.shown and move.idles:
                continue
            if move.shown or not replies or len(replies[-1]) == style.calls_per_reply:
                replies.append([])
            replies[-1].append(move)
        for moves in replies:
            _, *sizes, _ = zip(*moves, strict=True)
            shown, written, results = (round(sum(size) / style.characters_per_token) for size in sizes)
            written = (written + CALL * len(moves)) // (LESS if style.is_sparing else 1)
            if style.looks_first:
                yield moves[0].day, shown, WRAPPING, LOOK_UP, False
                shown = 0
            yield moves[0].day, shown, written, results + WRAPPING * len(moves), moves[0].idles
