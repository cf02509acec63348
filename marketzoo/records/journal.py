"""The journal: one JSON object a line, only ever added to. A line counts once it has its newline."""

import json
import mmap
import os
import threading
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from market_core import Json
from market_core.errors import UserError
from market_files import alone_with
from marketzoo.records.entries import SHAPES, is_sound
from marketzoo.records.manifest import Manifest

JOURNAL = "journal.jsonl"


def _from_numpy(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"A record holds plain JSON, not a {type(value).__name__}.")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_from_numpy)


def encode(entry: Json) -> bytes:
    return _ENCODER.encode(entry).encode() + b"\n"


def as_stored(entry: Json) -> Json:
    """A copy that is just what a reader would get back."""
    stored: Json = json.loads(encode(entry))
    return stored


def _decode(line: bytes, place: str, seats: Container[str] | None = None) -> Json:
    with suppress(ValueError, RecursionError):
        entry: Json = json.loads(line)
        if is_sound(entry, seats):
            return entry
    raise UserError(f"{place} is damaged. Delete it and all after it, and the run can resume from there.")


def parse_entries(
    lines: Iterable[bytes], file: Path | str, seats: Container[str] | None = None
) -> Iterator[Json]:
    """Entries of types that this release does not know are skipped, and so is a half-written last line."""
    for number, line in enumerate(lines, 1):
        if not line.endswith(b"\n"):
            return
        if line.strip() and (entry := _decode(line, f"Line {number} of {file}", seats))["type"] in SHAPES:
            yield entry


def read_entries(folder: Path, seats: Container[str] | None = None) -> Iterator[Json]:
    """With `seats`, an entry that names any other agent counts as damaged."""
    path = folder / JOURNAL
    if path.exists():
        with path.open("rb") as file:
            yield from parse_entries(file, path, seats)


def last_entry(folder: Path) -> Json | None:
    """The last whole entry, found without reading the rest."""
    path = folder / JOURNAL
    if not path.exists():
        return None
    with path.open("rb") as file:
        size, reach = file.seek(0, os.SEEK_END), mmap.PAGESIZE
        while True:
            start = file.seek(max(0, size - reach))
            whole_lines = file.read(size - start).split(b"\n")[1 if start else 0 : -1]
            if lines := [line for line in whole_lines if line.strip()]:
                return _decode(lines[-1], f"The last line of {path}")
            if not start:
                return None
            reach *= 8


class Journal(Protocol):
    """Where an episode finds its past and writes its future."""

    def past(self, seats: Container[str] | None = None) -> Iterator[Json]: ...

    def episode_id(self) -> str | None:
        """Of the manifest that is stored beside it."""

    def append(self, lines: bytes, durable: bool = False) -> None:
        """Any thread may call this. A durable entry is on the disk when it returns."""


class JournalFile:
    """The one writer of an episode's folder, for as long as it is entered."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            held.enter_context(alone_with(self.folder))
            self._file = held.enter_context((self.folder / JOURNAL).open("a+b", buffering=0))
            self._size = self._whole_lines_size()
            if self._size < self._file.seek(0, os.SEEK_END):
                self._file.truncate(self._size)
            self._held = held.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        with self._turn:
            self._held.close()

    def _whole_lines_size(self) -> int:
        if not self._file.seek(0, os.SEEK_END):
            return 0
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            return contents.rfind(b"\n") + 1

    def past(self, seats: Container[str] | None = None) -> Iterator[Json]:
        return read_entries(self.folder, seats)

    def episode_id(self) -> str | None:
        return Manifest.read(self.folder).episode_id

    def append(self, lines: bytes, durable: bool = False) -> None:
        with self._turn:
            try:
                written = 0
                while written < len(lines):
                    written += self._file.write(lines[written:])
            except BaseException:
                self._file.truncate(self._size)  # or the next line would be glued to a stump
                raise
            self._size += len(lines)
            if durable:
                os.fsync(self._file.fileno())
