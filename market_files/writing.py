"""Writing a file whole or not at all, and one process at a time."""

import mmap
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from market_core.errors import UserError

LOCK_PATIENCE = 0.2
"""Seconds: long enough for a process that is only checking whether the lock is free."""


class Busy(UserError):
    """Another process is writing there."""


@contextmanager
def alone_with(path: Path) -> Iterator[None]:
    """Be the only writer of a file, or of a folder that exists. The lock ends with the process."""
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    lock = real / ".lock" if real.is_dir() else real.with_name(f".{real.name}.lock")
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(lock, LOCK_PATIENCE, thread_local=False))
        except Timeout:
            raise Busy(f"Another process is writing {path}. Wait for it, or choose another --out.") from None
        yield


@dataclass(frozen=True)
class Output:
    """A kind of file that marketzoo writes. It replaces its own kind, and nothing else."""

    name: str
    """Such as "a report"."""
    mark: bytes
    """A regular expression that is found in every file of this kind, and in none of a user's."""

    def check(self, path: Path) -> None:
        """Call this before the work, so that none is wasted."""
        if path.exists() and not (path.is_file() and self._is_marked_or_empty(path)):
            raise UserError(
                f"{path} is not {self.name} that marketzoo wrote, so it is not written over. "
                "Move it away, or choose another name."
            )
        if not (above := next(folder for folder in path.resolve().parents if folder.exists())).is_dir():
            raise UserError(f"{path} can't be written, as {above} is not a folder.")

    def _is_marked_or_empty(self, path: Path) -> bool:
        if not path.stat().st_size:
            return True
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            return re.search(self.mark, contents) is not None

    @contextmanager
    def replacing(self, path: Path) -> Iterator[BinaryIO]:
        """A draft that takes the file's place once all of it is on disk. Two writers never share a draft."""
        self.check(path)
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
