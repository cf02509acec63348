"""A command's side: find the process that hosts the folder's episode, or start one, and pass it the words.

The host is there only for speed. All that matters is in the record, so either process may be killed.
"""

import fcntl
import json
import os
import signal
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
from market_core.rendering import printable

STARTED = "seat.json"
SOCKET = "seat.socket"
LOG = "seat.log"
PROCESS = ".seat.pid"
"""The host's process id. The file is locked for just as long as that process lives."""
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


def relay(folder: Path, words: Sequence[str], as_json: bool) -> None:
    """Print the host's answer, and exit with its status unless all is well."""
    with one_at_a_time(folder), _running_host(folder) or _new_host(folder) as host:
        text, status = _exchange(host, folder, words, as_json)
    if status in (Status.FAILED, Status.MISTYPED):
        print(f"Error: {printable(text)}", file=sys.stderr)
    else:
        print(printable(text))
    if status:
        sys.exit(status)


def stop_host(folder: Path) -> None:
    """At once, even if it is waiting for a model. The record is free when this returns."""
    with suppress(FileNotFoundError), (folder / PROCESS).open() as process_id:
        try:
            fcntl.flock(process_id, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            with suppress(ProcessLookupError, ValueError):  # it is just leaving, or just starting
                os.kill(int(process_id.read()), signal.SIGKILL)
                fcntl.flock(process_id, fcntl.LOCK_SH)
                (folder / SOCKET).unlink()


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
    with (
        socket.socket(socket.AF_UNIX) as listener,
        (folder / LOG).open("ab") as log,
        (folder / PROCESS).open("a") as process_id,
    ):
        fcntl.flock(process_id, fcntl.LOCK_EX)  # once the last host has left; the new one inherits it
        process_id.truncate(0)
        with chdir(folder):
            Path(SOCKET).unlink(missing_ok=True)
            listener.bind(SOCKET)
            Path(SOCKET).chmod(0o600)  # whoever connects plays the seat, and spends its owner's money
            listener.listen()
            host.connect(SOCKET)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.host", folder.resolve(), str(listener.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno(), process_id.fileno()],
            start_new_session=True,
        )
        process_id.write(str(process.pid))
    with suppress(ConnectionError):  # the exchange will report it
        host.recv(len(READY))
    return host
