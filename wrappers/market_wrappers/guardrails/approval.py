"""Calls that wait for someone's yes."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from market_core import Call, Player, Turn, UserError
from market_core.errors import unknown
from market_core.registry import import_users_module
from market_core.rendering import printable
from market_wrappers.guardrails.base import Screen

ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


@dataclass(frozen=True)
class Request:
    day: int
    call: Call
    """The part of the player's call that waits."""
    cost: float
    reason: str


Approver = Callable[[Request], bool]


def ask_at_terminal(request: Request) -> bool:
    """On standard error, which leaves standard output to `--json`."""
    while True:
        print(
            printable(f"Day {request.day}. {request.reason} Approve? [y/n] "),
            end="",
            file=sys.stderr,
            flush=True,
        )
        line = sys.stdin.readline()
        if not line:
            raise UserError(
                "An approval is waiting, and the input has ended. A recorded run resumes from here."
            )
        if (answer := ANSWERS.get(line.strip().lower())) is not None:
            return answer


APPROVERS: dict[str, Approver] = {
    "deny": lambda request: False,
    "allow": lambda request: True,
    "ask": ask_at_terminal,
}


def approver_of(approver: Approver | str) -> Approver:
    """A function, or its name: `deny`, `allow`, `ask` or `py:module:function`."""
    if callable(approver):
        return approver
    if not isinstance(approver, str) or not (approver in APPROVERS or approver.startswith("py:")):
        raise UserError(unknown("approver", approver, [*APPROVERS, "py:module:function"]))
    return APPROVERS.get(approver) or users_function(approver)


def users_function(reference: str) -> Callable[..., Any]:
    module, _, name = reference.removeprefix("py:").partition(":")
    found: Callable[..., Any] | None = getattr(import_users_module(module), name, None)
    if not callable(found):
        raise UserError(f"The module {module} has no function {name!r}. Write py:module:function.")
    return found


class Approval(Screen):
    """A subclass's `review` says what needs approval. Answers are recorded, for a resumed run."""

    def __init__(self, inner: Player, approver: Approver | str = "deny") -> None:
        super().__init__(inner)
        self._approver = approver_of(approver)

    def approves(self, turn: Turn, call: Call, cost: float, reason: str) -> bool:
        request = Request(turn.day, call, cost, reason)
        answer = self.seat.recorder.once(
            "approval", lambda: {"reason": reason, "approved": bool(self._approver(request))}
        )
        return bool(answer["approved"])
