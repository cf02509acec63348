"""Writing a file whole or not at all, and one process at a time."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once all of it is on disk. Two writers never share a draft."""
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
