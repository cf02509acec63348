"""The replies since the interviews' file was last written, which is too large to write after each."""

import json
import os
from contextlib import suppress
from pathlib import Path

from market_core import Json


class ReplyLog:
    """A hidden file beside it, a line for each reply. It outlives a command only if that is killed."""

    def __init__(self, beside: Path) -> None:
        self._path = beside.with_name(f".{beside.name}.replies")

    def append(self, name: str, place: int, note: Json) -> None:
        with self._path.open("ab") as file:
            file.write(json.dumps([name, place, note]).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def add_to(self, notes: dict[str, list[Json]]) -> None:
        """Those that the notes lack, up to a line that the kill cut short."""
        with suppress(FileNotFoundError, ValueError):
            for name, place, note in map(json.loads, self._path.read_bytes().splitlines()):
                if place == len(notes.get(name, ())):
                    notes.setdefault(name, []).append(note)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
