"""Replies that were paid for outside an episode: a judge's about one item, or those of one interview."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from market_agents.llm.errors import BadAnswer
from market_core import Json, Recorder

T = TypeVar("T")


class SavedReplies(Recorder):
    """Hands back those on file, in order. Each new one must pass `check` first, and goes to `keep`."""

    def __init__(
        self, saved: Iterable[Json], check: Callable[[], None], keep: Callable[[str, Json], None]
    ) -> None:
        self.all, self.new = list(saved), 0
        self._unread, self._check, self._keep = list(self.all), check, keep

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        if self._unread:
            return self._unread.pop(0)
        self._check()
        self._keep(kind, reply := produce())
        self.all.append(reply)
        self.new += 1
        return reply

    def past_failures(self, ask: Callable[[], T], retry: bool = True) -> T:
        """A failure on saved replies alone is an earlier run's. Go on past it, and with `retry`, ask anew."""
        while True:
            try:
                return ask()
            except BadAnswer:
                if self.new or not (self._unread or retry):
                    raise
