"""Telling from a server's own counts that it drops part of a prompt, as some do without a word."""

import json
import re
from typing import NamedTuple

from market_agents.llm.prompts import Shown
from market_agents.llm.replies import Reply
from market_agents.llm.schemas import compact_json

MOST_PER_TOKEN = 9
"""Characters. The best tokenizers reach about 5 on plain prose, and fewer on figures and JSON."""
USUAL_LIMITS = frozenset(2**power for power in range(10, 21))
MOST_AT_A_LIMIT = 6
"""The same, tools included, for a first count that is just the size of a local server's usual context."""
SHORTEST_CUT = 2000
"""Characters. Any context holds more."""
LEAST_GROWTH = 200
"""Characters that no tokenizer takes in for nothing."""
THINNING = 0.92
"""A count that hovers is a cut once its tokens per character have fallen to this share."""


class _Count(NamedTuple):
    tokens: int
    with_cache: int
    """The same if the server counts cached tokens apart, which it does not say."""
    characters: int
    slack: int
    """The reply before it, whose reasoning may be counted here and never again."""


class CutWatch:
    """Follows one client's requests. Only what the model is told is measured, and never its own words."""

    def __init__(self) -> None:
        self._shown, self._output = Shown(), 0
        self._peaks: dict[tuple[str, bool], _Count] = {}
        """In this conversation, by who counted and by whether the request ended with the user's message."""

    def cut_in(self, shown: Shown, reply: Reply) -> str | None:
        """The evidence, in words, that the server did not read all of this prompt."""
        if not reply.usage or not reply.usage.input:
            return None
        count, peak = self._count(shown, reply), self._peak(shown, reply)
        if peak and _has_stalled(count, peak):
            return (
                f"it counted {peak.tokens:,} prompt tokens, and then {count.tokens:,} "
                f"after the conversation had grown by {count.characters - peak.characters:,} characters"
            )
        told, most = count.characters, count.with_cache * MOST_PER_TOKEN
        if not peak and reply.settings["api"] == "chat" and count.tokens in USUAL_LIMITS:
            told += len(compact_json(shown.tools))
            is_apart = count.with_cache > 2 * count.tokens  # a part is no larger than its whole
            most = (count.with_cache if is_apart else count.tokens) * MOST_AT_A_LIMIT
        if told > max(most, SHORTEST_CUT) and told - _repeats(_told(shown)) > most:
            return f"it counted {count.tokens:,} prompt tokens for {told:,} characters"
        return None

    def follow(self, shown: Shown, reply: Reply) -> None:
        """Take in a request, whether it is live or on record, so that a resumed run knows as much."""
        if not shown.goes_on_from(self._shown):
            self._peaks.clear()
        if reply.usage and reply.usage.input and not reply.prompt_cut:
            count, peak = self._count(shown, reply), self._peak(shown, reply)
            if peak and not _has_risen(count, peak):
                count = peak
            elif peak:
                count = count._replace(
                    tokens=max(count.tokens, peak.tokens), with_cache=max(count.with_cache, peak.with_cache)
                )
            # Templates drop earlier reasoning at a user's message, so only like is compared with like.
            for is_users in {False, _ends_with_user(shown)}:
                self._peaks[_counter(reply), is_users] = count
            self._output = reply.usage.output
        self._shown = shown

    def _peak(self, shown: Shown, reply: Reply) -> _Count | None:
        peak = self._peaks.get((_counter(reply), _ends_with_user(shown)))
        return peak if shown.goes_on_from(self._shown) else None

    def _count(self, shown: Shown, reply: Reply) -> _Count:
        assert reply.usage
        tokens, cache = reply.usage.input, reply.usage.cached + reply.cache_writes
        return _Count(tokens, tokens + cache, sum(map(len, _told(shown))), self._output if self._peaks else 0)


def _has_risen(count: _Count, peak: _Count) -> bool:
    """By more than a count that hovers under a limit does."""
    least = (count.characters - peak.characters) / (2 * MOST_PER_TOKEN)
    return max(count.tokens - peak.tokens, count.with_cache - peak.with_cache) > least


def _has_stalled(count: _Count, peak: _Count) -> bool:
    if _has_risen(count, peak) or count.characters - peak.characters < LEAST_GROWTH:
        return False
    is_thinner = (count.tokens + peak.slack) * peak.characters < THINNING * peak.tokens * count.characters
    return count.tokens == peak.tokens or is_thinner


def _counter(reply: Reply) -> str:
    """A fork's new model, or another provider behind a gateway, counts in its own way."""
    return json.dumps([reply.settings, reply.served_by, reply.provider], sort_keys=True)


def _ends_with_user(shown: Shown) -> bool:
    return [each["role"] for each in shown.messages[-1:]] == ["user"]


def _told(shown: Shown) -> list[str]:
    return [each["content"] for each in shown.messages if each["role"] != "assistant"]


def _repeats(texts: list[str]) -> int:
    """A run of one character, such as a table's padding, may be one token."""
    return sum(len(run[0]) - 1 for text in texts for run in re.finditer(r"(.)\1{3,}", text, re.DOTALL))
