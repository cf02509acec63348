"""One firm's array observation and the ids in its tables, worked out once a slot."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from coffee_env.observe.observation import MESSAGE_ROWS, ROWS, TRADE_TABLES, observe
from coffee_env.rules.mail import Mail
from market_core import Rows


class Tables:
    """Its arrays are written over in each slot."""

    def __init__(self, agent: str, places: Mapping[str, int], observation: np.dtype[Any]) -> None:
        self._agent, self._places = agent, places
        self._record: Any = np.zeros(1, observation)
        self._ids: Any = np.zeros(len(TRADE_TABLES) * ROWS, np.int64)
        self._filled: Any = np.zeros(len(TRADE_TABLES), np.int64)
        self.numbers = np.frombuffer(self._record, np.float32)

    def look(self, worlds: Any, firms: Any, mail: Mail) -> None:
        observe(worlds, firms, self._places[self._agent], self._record, self._ids, self._filled)
        self._inbox = inbox = mail.newest_for(self._agent, MESSAGE_ROWS)
        self.counts = [*self._filled.tolist(), len(inbox)]
        if inbox:
            shown = [(m.id, self._places[m.sender], m.id not in mail.read) for m in inbox]
            self._record["messages"][0, : len(inbox)] = shown

    def rows(self) -> Rows:
        ids = self._ids.reshape(-1, ROWS).copy()
        rows = {table: ids[place, : self.counts[place]] for place, table in enumerate(TRADE_TABLES)}
        return rows | {"messages": [message.id for message in self._inbox]}
