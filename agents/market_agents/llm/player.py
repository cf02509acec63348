"""A model in a seat. The briefing, the tools and the text all come from the market."""

from collections import deque
from functools import partial
from typing import Any

from market_agents.llm.client import LLMClient
from market_agents.llm.memory import Memory, Step
from market_agents.llm.modes import JsonMode, NativeMode, repaired
from market_agents.llm.replies import Reply
from market_agents.llm.schemas import compact_json
from market_core import Call, Player, Seat, Turn
from market_core.calls import Result, refused

IN_ORDER = "You may make several calls in one reply. They are played in order, each as a call of its own."
ONE_REPLY = "You get one reply a turn, so put all of the turn's calls in it. They are played in order."
NOT_PLAYED = refused("Not played: your turn had ended. Make the call again if you still want it.")
NO_CALL = "Your last reply made no call."
CUT_OFF = "Your last reply was cut off at the length limit before it made a call. Be brief."


class LLMPlayer(Player):
    """Plays through any OpenAI-compatible model. Keywords are the fields of `LLMOptions`."""

    reads = frozenset({"briefing", "text"})
    waits = True

    def __init__(self, model: str, /, **options: Any) -> None:
        self._client = LLMClient(model, **options)
        self.model, self.options = self._client.model, self._client.options

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._client.start(seat.recorder)
        rule = ONE_REPLY if seat.one_reply_per_period else IN_ORDER
        briefing = "\n\n".join(filter(None, [seat.briefing, rule, self.options.instructions]))
        self._memory = Memory(self._client, briefing)
        self._mode = (JsonMode if self.options.tool_mode == "json" else NativeMode)(self._client, seat.tools)
        self._queue: deque[Call] = deque()
        self._last: Call | None = None
        self._owes_result = False
        self._period: int | None = None
        self._replies_left = 0
        self._unseen = False
        """Whether the model has yet to see this stretch's observation."""
        self._summary_is_due = False

    def act(self, turn: Turn) -> Call:
        """The next call. After a `ProviderDown`, asking again with the same turn carries on."""
        self._catch_up(turn)
        while not self._queue and self._replies_left:
            self._queue.extend(call.call() for call in self._next_reply(turn).calls)
            self._replies_left -= 1
        self._owes_result = bool(self._queue)
        self._last = self._queue.popleft() if self._queue else self.seat.idle
        return self._last

    def inference_cost(self) -> float | None:
        return self._client.inference_cost()

    def usage(self) -> dict[str, int]:
        """This episode's `input`, `cached`, `output` and `reasoning` tokens."""
        return self._client.usage()

    def _catch_up(self, turn: Turn) -> None:
        """Note what came of the last call, and whether a new period has begun or the seat was woken."""
        last, self._last = self._last, None
        if last is None and turn.period == self._period:
            return
        result = turn.result or {"ok": True}
        if last is not None and self._owes_result:
            self._answer(result)
        is_new_period, self._period = turn.period != self._period, turn.period
        if is_new_period or (last is not None and last.tool == self.seat.idle.tool and result["ok"]):
            self._unseen = True
            while self._queue:
                self._queue.popleft()
                self._answer(NOT_PLAYED)
        if not self.seat.one_reply_per_period:
            self._replies_left = 1 + self.options.re_asks
        elif is_new_period:
            self._replies_left = 1

    def _answer(self, result: Result) -> None:
        self._memory.steps[-1].results.append(compact_json(result))

    def _next_reply(self, turn: Turn) -> Reply:
        steps = self._memory.steps
        while True:
            if self._summary_is_due:
                self._memory.compact()
                self._summary_is_due, self._unseen = False, True
            prompt = self._prompt(turn)
            reply = self._client.recorded("reply", partial(self._send, prompt))
            self._summary_is_due = reply.memory_full or reply.overflow
            if not reply.overflow:
                steps.append(Step(prompt, reply, repaired(reply.calls, steps)))
                self._unseen = False
                return reply

    def _prompt(self, turn: Turn) -> str:
        parts = []
        if self._memory.steps and not (previous := self._memory.steps[-1].reply).calls:
            parts.append(f"{CUT_OFF if previous.cut_off else NO_CALL} {self._mode.reminder}")
        if self._unseen:
            parts.append(turn.text or f"Day {turn.day}.")
        return "\n\n".join(parts)

    def _send(self, prompt: str) -> Reply:
        messages = self._mode.messages(self._memory, prompt)
        reply = self._mode.send(messages, can_shorten=bool(self._memory.steps))
        reply.memory_full = self._memory.is_full(messages, reply)
        return reply
