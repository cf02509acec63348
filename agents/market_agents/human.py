"""A person in a seat, at the terminal."""

import importlib
import json
import sys
from contextlib import suppress
from typing import Any

from market_agents.typed_calls import argument_lines, find_tool, parse_call
from market_agents.wakes import Wakes
from market_core import Call, Json, Player, Refusal, Result, Seat, Tool, Turn, UserError
from market_core.calls import clean_text
from market_core.rendering import printable

HELP = """\
Type a tool's name, or its start, and then its arguments in order or as name=value.
Put quotes around text, unless it comes last.
  help TOOL   a tool's arguments      look   the observation again      briefing   the rules again
  done        {idle}
  quit        stop; a recorded run resumes from here"""
STOPPED = "You left before the episode's end."


class Human(Player):
    """Asks at the terminal. A slip of the fingers is asked again, and uses no turn."""

    name = "human"
    reads = frozenset({"briefing", "text"})

    def __init__(self, detail: str = "", **options: Any) -> None:
        if detail or options:
            raise UserError("The player human takes no options.")

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._wakes = Wakes(seat.idle)
        self._is_briefed = False

    def act(self, turn: Turn) -> Call:
        is_new = self._wakes.begins(turn)
        answer = self.seat.recorder.once("answer", lambda: self._ask(turn, is_new))
        return self._wakes.made(Call(answer["tool"], answer["arguments"]))

    def _ask(self, turn: Turn, is_new: bool) -> Json:
        if not self._is_briefed:
            _show(f"{self.seat.briefing}\n\n{self._help()}")
        elif turn.result:
            _show(_result_text(turn.result))
        if is_new or not self._is_briefed:
            _show(f"\n{turn.text}")
        self._is_briefed = True
        while True:
            try:
                if call := self._follow(_read(f"{self.seat.agent}, day {turn.day}> "), turn):
                    return {"tool": call.tool, "arguments": call.arguments}
            except Refusal as refusal:
                _show(str(refusal))

    def _follow(self, line: str, turn: Turn) -> Call | None:
        """The call in a line, or None after one of our own commands."""
        match line.lower().split():
            case [name, *_] if any(name == tool.name for tool in self.seat.tools):
                return parse_call(line, self.seat.tools)
            case []:
                _show("Type a call, or help.")
            case ["help" | "?"]:
                _show(self._help())
            case ["help" | "?", name]:
                _show(_tool_text(find_tool(name, self.seat.tools)))
            case ["look"]:
                _show(turn.text)
            case ["briefing"]:
                _show(self.seat.briefing)
            case ["done"]:
                return self.seat.idle
            case ["quit" | "exit"]:
                raise UserError(STOPPED)
            case _:
                return parse_call(line, self.seat.tools)
        return None

    def _help(self) -> str:
        tools = (f"  {tool!r}" for tool in self.seat.tools)
        return "\n".join(["Your tools:", *tools, HELP.format(idle=f"the same as {self.seat.idle.tool}")])


def _show(text: str) -> None:
    """On standard error, which leaves standard output to `--json`."""
    print(printable(clean_text(text)), file=sys.stderr)


def _read(prompt: str) -> str:
    try:
        if sys.stdout.isatty():
            with suppress(ImportError):  # it gives input() editing and history, where there is one
                importlib.import_module("readline")
            return input(prompt)
        print(prompt, end="", file=sys.stderr, flush=True)
        return input().removeprefix("\ufeff")
    except EOFError:
        _show("")
        raise UserError(STOPPED) from None
    except UnicodeDecodeError:
        raise UserError(f"The input is not {sys.stdin.encoding} text.") from None


def _result_text(result: Result) -> str:
    if not result["ok"]:
        return f"Refused: {result['error']}"
    lines = []
    for name, value in result.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            lines += [f"{name}:", *(f"  {_value_text(row)}" for row in value)]
        elif isinstance(value, dict) and any(isinstance(row, dict) for row in value.values()):
            lines += [f"{name}:", *(f"  {key}: {_value_text(row)}" for key, row in value.items())]
        elif name != "ok":
            lines.append(f"{name}: {_value_text(value)}")
    return "\n".join(lines) or "Done."


def _value_text(value: Any) -> str:
    """Text keeps its quotes, so that a rival's message can't pass for a line of ours."""
    if isinstance(value, dict) and value:
        return "  ".join(f"{name}={json.dumps(entry, ensure_ascii=False)}" for name, entry in value.items())
    return json.dumps(value, ensure_ascii=False)


def _tool_text(tool: Tool) -> str:
    return "\n".join([f"{tool!r}: {tool.help}", *argument_lines(tool)])
