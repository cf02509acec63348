"""A command's side: find the process that hosts the folder's episode, or start one, and pass it the words.

The host is there only for speed. All that matters is in the record, so either process may be killed.
"""

import json
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import chdir, suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from market_core import UserError

LIMITS = "seat.json"
SOCKET = "seat.socket"
LOG = "seat.log"
READY = b"\n"
"""The host's first word. A host that is just leaving never says it, and so is sent no call."""


class Status(IntEnum):
    """A command's exit status."""

    DONE = 0
    FAILED = 1
    MISTYPED = 2
    REFUSED = 3
    OVER = 4


class Answer(NamedTuple):
    text: str
    status: int = Status.DONE


def one_at_a_time(folder: Path) -> FileLock:
    """Commands wait for each other. The lock ends with its process."""
    return FileLock(folder / ".seat.lock")


def ask(folder: Path, words: Sequence[str], as_json: bool = False) -> Answer:
    """Call it with the lock held."""
    with _running_host(folder) or _new_host(folder) as host:
        return _exchange(host, folder, words, as_json)


def stop_host(folder: Path) -> None:
    """Call it with the lock held. The record is free when it returns."""
    if host := _running_host(folder):
        with host:
            _exchange(host, folder, ["stop"], False)


def _exchange(host: socket.socket, folder: Path, words: Sequence[str], as_json: bool) -> Answer:
    with suppress(ConnectionError, ValueError), host.makefile("rb") as replies:
        host.sendall(json.dumps([words, as_json]).encode() + b"\n")
        return Answer(*json.loads(replies.readline()))
    raise UserError(
        f"The episode's process ended before it answered; see {folder / LOG}. "
        "The record is whole, and `marketzoo seat look` shows the last call that was played."
    )


def _running_host(folder: Path) -> socket.socket | None:
    host = socket.socket(socket.AF_UNIX)
    with suppress(FileNotFoundError, ConnectionError), chdir(folder):  # a socket's path must be short
        host.connect(SOCKET)
        if host.recv(len(READY)):
            return host
    host.close()
    return None


def _new_host(folder: Path) -> socket.socket:
    """It is handed a socket that already listens, so nobody has to poll for its start."""
    host = socket.socket(socket.AF_UNIX)
    with socket.socket(socket.AF_UNIX) as listener, (folder / LOG).open("ab") as log:
        with chdir(folder):
            Path(SOCKET).unlink(missing_ok=True)
            listener.bind(SOCKET)
            listener.listen()
            host.connect(SOCKET)
        subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.host", folder.resolve(), str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    with suppress(ConnectionError):  # the exchange will report it
        host.recv(len(READY))
    return host
