"""A seat's conversation. Between summaries it only grows at its end, so that providers' caches hit."""

from dataclasses import dataclass, field

from market_agents.llm.client import LLMClient
from market_agents.llm.conversations import Conversation, in_chat_form, message
from market_agents.llm.options import LLMOptions
from market_agents.llm.replies import Reply, ToolCall
from market_agents.llm.schemas import compact_json

CHARACTERS_PER_TOKEN = 3
"""For a server that reports no usage. It errs on the side of summarising early."""
MOST_PER_TOKEN = 5
MOST_KEPT = 0.75
"""A summary replaces at least a quarter of the steps, or a small context would need one at every step."""
SHORTEST_PIECE = 500
LONGEST_NOTES = 20_000
LONGEST_GATHERING = 2000
"""Characters. A message that grows is not in the cache, so a reply is kept to end it at this length."""

SUMMARY_REQUEST = """\
This is part of the record of your episode, which is about to leave your memory.

<earlier_notes>
{notes}
</earlier_notes>

<record>
{record}
</record>

Write the notes that you will have in its place, and in place of the earlier notes. Keep what you will \
need: where things stand, promises and open deals with their ids and dates, what you have learned about \
prices and about the others, your mistakes, and your plan. Use at most 800 words. Reply with the notes \
alone, in plain text."""
NOTES_HEADING = "Your notes on the episode so far:"
DONE = compact_json({"ok": True})


@dataclass
class Step:
    """One reply with what led to it and its calls' results. A summary never parts them."""

    prompt: str
    reply: Reply
    calls: list[ToolCall]
    """The reply's calls, in a form that any server takes back."""
    results: list[str] = field(default_factory=list)

    def only_calls(self, tool: str | None) -> bool:
        """Whether it holds nothing else: no words, no other call and no news."""
        is_bare = [call.name for call in self.calls] == [tool] and not (self.reply.words or "").strip()
        return is_bare and self.results == [DONE]

    def as_text(self) -> str:
        outcomes = zip(self.reply.playable, self.results, strict=True)
        words = None if self.reply.filtered else self.reply.words
        lines = [self.prompt, words and f"You: {words}"]
        lines += [f"You called {call.name}({call.arguments}): {result}" for call, result in outcomes]
        return "\n".join(filter(None, lines))


class Memory:
    def __init__(self, client: LLMClient, briefing: str, idle_tool: str | None = None) -> None:
        """With an `idle_tool`, replies that only call it are left out of later requests."""
        self._client, self.idle_tool = client, idle_tool
        self.briefing = briefing
        self.notes = ""
        self.steps: list[Step] = []

    def told(self, latest: str) -> tuple[str, list[tuple[Step, str]]]:
        """The first prompt, which carries the notes, and each step that is sent with the prompt after it."""
        first, *rest = [*(step.prompt for step in self.steps), latest]
        prompts = [f"{NOTES_HEADING}\n{self.notes}\n\n{first}".strip() if self.notes else first]
        kept = []
        for step, following in zip(self.steps, rest, strict=True):
            if step.only_calls(self.idle_tool) and len(prompts[-1]) < LONGEST_GATHERING:
                prompts[-1] += f"\n{following}"
            else:
                kept.append(step)
                prompts.append(following)
        return prompts[0], list(zip(kept, prompts[1:], strict=True))

    def is_full(self, said: Conversation, reply: Reply) -> bool:
        if reply.usage:
            tokens = reply.usage.input + reply.usage.output
        else:
            tokens = len(compact_json(in_chat_form(said))) // CHARACTERS_PER_TOKEN
        return tokens > self._client.options.compact_after

    def compact(self) -> None:
        """Replace all but the latest steps with notes."""
        cut = len(self.steps) - kept_steps(len(self.steps), self._client.options)
        self.notes = self._summary(self.notes, "\n\n".join(step.as_text() for step in self.steps[:cut]))
        del self.steps[:cut]

    def _summary(self, notes: str, record: str) -> str:
        request = SUMMARY_REQUEST.format(notes=notes or "None yet.", record=record)
        messages = [message("system", self.briefing), message("user", request)]

        def send() -> Reply:
            if (
                len(record) > MOST_PER_TOKEN * self._client.options.compact_after
            ):  # it was lowered for a resume
                return Reply.too_long()
            return self._client.send(messages, can_shorten=len(record) > SHORTEST_PIECE)

        for _ in range(self._client.options.re_asks + 1):
            reply = self._client.recorded("summary", send)
            if reply.overflow:
                half = len(record) // 2
                return self._summary(self._summary(notes, record[:half]), record[half:])
            written = reply.answer.strip()
            if written and not (reply.filtered or reply.cut_off):
                return written[:LONGEST_NOTES]
        return notes or "You wrote none."


def kept_steps(steps: int, options: LLMOptions) -> int:
    return min(options.keep_steps, int(steps * MOST_KEPT))
