"""A model in a seat. The briefing, the tools and the text all come from the market."""

from collections import deque
from functools import partial
from typing import Any

from market_agents.llm.client import LLMClient
from market_agents.llm.conversations import Conversation
from market_agents.llm.memory import Memory, Step
from market_agents.llm.modes import mode_of, repaired
from market_agents.llm.replies import Reply
from market_agents.llm.schemas import compact_json
from market_agents.wakes import Wakes
from market_core import Call, Player, Result, Seat, Turn
from market_core.calls import refused

IN_ORDER = "You may make several calls in one reply. They are played in order, each as a call of its own."
ONE_REPLY = (
    "You get one reply a turn, so put all of the turn's calls in it. They are played in order, and "
    "then your turn ends. A reply that only ends it may later be left out of this conversation."
)
LIMIT = "You have {} replies in all. After the last, the episode runs to its end without you."
NOT_PLAYED = refused("Not played: your turn had ended. Make the call again if you still want it.")
NEWS_FIRST = refused("Not played: there is news above. Make the call again if you still want it.")
NO_CALL = "Your last reply made no call."
CUT_OFF = "Your last reply was cut off at the length limit before it made a call. Be brief."
BLOCKED = "Your last reply was blocked by your provider's content filter, so none of it was played."
WITHHELD = "Your provider's content filter blocked what you were to be shown next, so it is left out."


class LLMPlayer(Player):
    """Plays through Claude or any OpenAI-compatible model. Keywords are the fields of `LLMOptions`."""

    reads = frozenset({"briefing", "text"})
    waits = True
    may_omit_idling = True

    def __init__(self, model: str, /, **options: Any) -> None:
        self._client = LLMClient(model, **options)
        self.model = self._client.model
        self.options = self._client.options

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._client.start(seat.recorder)
        rule = ONE_REPLY if seat.one_reply_per_period else IN_ORDER
        limit = LIMIT.format(seat.replies) if seat.replies else ""
        briefing = "\n\n".join(filter(None, [seat.briefing, rule, limit, self.options.instructions]))
        # Most of such a seat's replies only end its turn. A scenario is sent whole, as `text_env` has it.
        idles_often = seat.one_reply_per_period and not seat.replies
        omits = idles_often and self.may_omit_idling and self.options.tool_mode == "native"
        self._memory = Memory(self._client, briefing, seat.idle.tool if omits else None)
        self._mode = mode_of(self._client, seat.tools)
        self._wakes = Wakes(seat.idle)
        self._queue: deque[Call] = deque()
        """The latest reply's calls that are still to be played."""
        self._owes_result = False
        self._is_awaited = False
        """Whether a result since the latest reply has brought news that awaits an answer."""
        self._answered_period: int | None = None
        self._observation_is_due = False
        self._observations: list[str] = []
        """Those that the model has been shown since its last summary, each in full."""
        self._summary_is_due = False
        self._size = 0
        """The conversation's tokens, unless a summary has been due since they were counted."""
        self._is_withheld = False
        """Whether a content filter blocked the latest request."""
        self._silences = 0
        """Replies in a row with no call, since the seat last acted."""
        self._replies = 0

    def act(self, turn: Turn) -> Call:
        """The next call. After a `ProviderDown`, asking again with the same turn carries on."""
        self._catch_up(turn)
        while not self._queue and self._may_ask(turn):
            self._queue.extend(call.call() for call in self._next_reply(turn).playable)
            self._answered_period, self._is_awaited = turn.period, False
            self._silences += not self._queue
            self._replies += 1
        self._owes_result, self._silences = bool(self._queue), 0
        return self._wakes.made(self._queue.popleft() if self._queue else self.seat.idle)

    def inference_cost(self) -> float | None:
        return self._client.inference_cost()

    def usage(self) -> dict[str, int]:
        """This episode's `input`, `cached`, `output` and `reasoning` tokens."""
        return self._client.usage()

    def conversation(self) -> Conversation:
        """As its next request would begin."""
        return self._mode.messages(self._memory, "")

    def _catch_up(self, turn: Turn) -> None:
        """Note what came of the last call, and drop the calls that its turn ended before."""
        self._take_result(turn.result)
        if self._wakes.begins(turn):
            self._observation_is_due, self._is_withheld = True, False
            self._drop_queue()
        elif self._is_awaited and self._queue and self._queue[0].tool == self.seat.idle.tool:
            self._drop_queue(NEWS_FIRST)  # it chose to sleep before it knew, and nothing would wake it again

    def _take_result(self, result: Result | None) -> None:
        if self._owes_result:
            self._answer(result or {"ok": True})
            self._owes_result = False
            self._is_awaited |= "awaits_answer" in (result or {})

    def _drop_queue(self, why: Result = NOT_PLAYED) -> None:
        for _ in self._queue:
            self._answer(why)
        self._queue.clear()

    def _may_ask(self, turn: Turn) -> bool:
        if self._replies == self.seat.replies:
            return False
        if self.seat.one_reply_per_period:
            return turn.period != self._answered_period
        return self._silences <= self.options.re_asks

    def _answer(self, result: Result) -> None:
        self._memory.steps[-1].results.append(compact_json(result))

    def _next_reply(self, turn: Turn) -> Reply:
        steps = self._memory.steps
        while True:
            if self._summary_is_due:
                self._memory.compact()
                self._observations.clear()
                self._summary_is_due, self._observation_is_due = False, True
            prompt = self._prompt(turn)
            reply = self._client.recorded("reply", partial(self._send, prompt))
            self._summary_is_due = reply.memory_full or reply.overflow
            self._size = reply.usage.input if reply.usage and not self._summary_is_due else 0
            was_withheld, self._is_withheld = self._is_withheld, reply.filtered == "prompt"
            if self._is_withheld:
                # What the request added would block every later one too.
                for step in steps[-1:]:
                    step.results = [WITHHELD] * len(step.results)
                if was_withheld:
                    return reply
            elif not reply.overflow:
                steps.append(Step(prompt, reply, repaired(reply.playable, steps)))
                self._observations += [turn.text] * (self._observation_is_due and not was_withheld)
                self._observation_is_due = False
                return reply

    def _prompt(self, turn: Turn) -> str:
        if self._is_withheld:
            return f"Day {turn.day}. {WITHHELD}"
        parts = []
        if self._memory.steps and not (previous := self._memory.steps[-1].reply).playable:
            why = BLOCKED if previous.filtered else CUT_OFF if previous.cut_off else NO_CALL
            parts.append(f"{why} {self._mode.reminder}")
        if self._observation_is_due:
            changes = self.seat.changes if self._observations else None
            parts.append(
                (changes(self._observations, turn.text) if changes else turn.text) or f"Day {turn.day}."
            )
        return "\n\n".join(parts)

    def _send(self, prompt: str) -> Reply:
        if self._size > self.options.compact_after:  # it was lowered for a resume
            return Reply.too_long()
        messages = self._mode.messages(self._memory, prompt)
        reply = self._mode.send(messages, can_shorten=bool(self._memory.steps))
        reply.memory_full = self._memory.is_full(messages, reply)
        return reply
