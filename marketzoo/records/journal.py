"""The journal: one JSON object a line, only ever added to. A line counts once it has its newline."""

import json
import mmap
import os
import tempfile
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

JOURNAL = "journal.jsonl"
NUMBER = "entry"
"""The writer numbers the entries from 1, so that a reader misses none. Format 1 did not."""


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
    count = 0
    for number, line in enumerate(lines, 1):
        if not line.endswith(b"\n"):
            return
        if line.strip() and (entry := _decode(line, f"Line {number} of {file}", seats))["type"] in SHAPES:
            if NUMBER in entry and entry.pop(NUMBER) != (count := count + 1):
                raise UserError(
                    f"Line {number} of {file} is out of its place: a line is missing, doubled or damaged "
                    "just before it. Delete it and all after it, and the run can resume from there."
                )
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

    def append(self, lines: bytes, durable: bool = False) -> None:
        """Any thread may call this. A durable entry is on the disk when it returns."""


class JournalInMemory:
    """A new episode's, until someone saves it."""

    def __init__(self) -> None:
        self.lines = bytearray()

    def past(self, seats: Container[str] | None = None) -> Iterator[Json]:
        return iter(())

    def append(self, lines: bytes, durable: bool = False) -> None:
        self.lines += lines


class JournalFile:
    """The one writer of an episode's folder, for as long as it is entered."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / JOURNAL
        self._turn = threading.Lock()

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            held.enter_context(alone_with(self.folder))
            self._file = held.enter_context(self._path.open("a+b", buffering=0))
            self._count = (last_entry(self.folder) or {}).get(NUMBER, 0)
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

    def clear(self) -> None:
        self._count = self._size = self._file.truncate(0)

    def past(self, seats: Container[str] | None = None) -> Iterator[Json]:
        return read_entries(self.folder, seats)

    def append(self, lines: bytes, durable: bool = False) -> None:
        with self._turn:
            numbered = [
                b'%b,"%b":%d}\n' % (line[:-1], NUMBER.encode(), number)
                for number, line in enumerate(lines.splitlines(), self._count + 1)
            ]
            self._write(b"".join(numbered))
            self._count += len(numbered)
            self._check_in_place()
            if durable:
                os.fsync(self._file.fileno())

    def _write(self, data: bytes) -> None:
        before = self._file.seek(0, os.SEEK_END)
        try:
            written = 0
            while written < len(data):
                written += self._file.write(data[written:])
        except BaseException:
            self._file.truncate(before)  # or the next line would be glued to a stump
            raise
        self._size += len(data)

    def _check_in_place(self) -> None:
        """An editor or a sync client may put a copy in the file's place, and leave us writing to no name."""
        own = os.fstat(self._file.fileno())
        if own.st_size != self._size:
            raise UserError(f"Another program has changed {self._path} during the run.")
        with suppress(FileNotFoundError):
            if os.path.samestat(own, self._path.stat()):
                return
        self._file.seek(0)
        whole = self._file.readall()
        self._file = self._held.enter_context(self._path.open("a+b", buffering=0))
        copied = self._path.read_bytes()
        if whole.startswith(copied):
            self._size = len(copied)
            self._write(whole[self._size :])
            return
        self._file.close()
        with tempfile.NamedTemporaryFile(dir=self.folder, prefix=f"{JOURNAL}.", delete=False) as kept:
            kept.write(whole)
        raise UserError(
            f"Another program has replaced {self._path} during the run. All that the run wrote is in "
            f"{Path(kept.name).name} beside it: move that back to resume."
        )
