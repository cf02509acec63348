"""The background process that keeps an episode in memory between commands, and answers one at a time."""

import json
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

from marketzoo.shell_seat.client import READY, SOCKET
from marketzoo.shell_seat.commands import Commands

IDLE_SECONDS = 120


def serve(folder: Path, listener: socket.socket) -> None:
    """Until the episode ends or stops, or no command has come for a while."""
    own_folder = os.open(folder, os.O_RDONLY)  # its path may come to name a new folder, with another host
    commands = Commands(folder)

    def leave() -> None:
        commands.close()
        with suppress(FileNotFoundError):
            os.unlink(SOCKET, dir_fd=own_folder)

    listener.settimeout(IDLE_SECONDS)
    while not commands.is_finished:
        try:
            client, _ = listener.accept()
        except TimeoutError:
            leave()
            return
        with client, client.makefile("rb") as requests, suppress(ConnectionError):
            client.sendall(READY)
            if (request := requests.readline()).endswith(b"\n"):
                answer = commands.answer(*json.loads(request))
                if commands.is_finished:
                    leave()  # first, so that whatever follows the command finds the record free
                client.sendall(json.dumps(answer).encode() + b"\n")


if __name__ == "__main__":
    print(f"Process {os.getpid()} hosts the episode.", flush=True)
    serve(Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])))
