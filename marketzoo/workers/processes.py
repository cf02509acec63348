"""Workers on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from marketzoo.workers.remote import Request, WorkerDied, work


class ProcessWorker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking is unsafe once there are threads
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,))
        self._process.start()
        far_end.close()

    def exchange(self, message: Any) -> Request:
        try:
            self._pipe.send(message)
            request: Request = self._pipe.recv()
        except (EOFError, OSError):
            raise WorkerDied from None
        return request

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    sys.stdout = sys.stderr  # and so is standard output
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    try:
        work(pipe.send, pipe.recv)
    except (EOFError, ConnectionError):
        return


def _leave_with_parent() -> None:
    """An orphan could go on paying for replies that nobody records."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
