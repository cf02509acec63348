"""An object in a process of its own, which ends with its parent.

`multiprocessing` would import the user's script again, which few scripts that only make an env are ready for.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
import weakref
from collections.abc import Callable
from typing import IO, Any

import cloudpickle

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Remote:
    """`send` has the process call a function on the object, and `receive` waits for what that returns."""

    def __init__(self, held: object) -> None:
        message, pipe = cloudpickle.dumps(held), subprocess.PIPE
        self._process = subprocess.Popen([sys.executable, "-c", START, *sys.path], stdin=pipe, stdout=pipe)
        self.close = weakref.finalize(self, _stop, self._process)
        self._is_busy = False
        self._post(message)

    def send(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._is_busy:  # an error or Ctrl-C came before the last answer was read
            self._answer()
        self._post(pickle.dumps((function, arguments)))

    def receive(self) -> Any:
        has_failed, answer = self._answer()
        if has_failed:
            raise answer
        return answer

    def _post(self, message: bytes) -> None:
        assert self._process.stdin is not None
        self._is_busy = True
        _write(self._process.stdin, message)

    def _answer(self) -> tuple[bool, Any]:
        assert self._process.stdout is not None
        try:
            answer: tuple[bool, Any] = pickle.loads(pickle.load(self._process.stdout))
        except EOFError:
            raise ChildProcessError("A worker process has died. With threads=1 there are none.") from None
        self._is_busy = False
        return answer

    def __reduce__(self) -> tuple[Any, ...]:
        self.send(_itself)
        return Remote, (self.receive(),)


def _itself(held: object) -> object:
    return held


def _write(pipe: IO[bytes], message: bytes) -> None:
    """Wrapped once more, so that a message that can't be unpickled still leaves the pipe in step."""
    pickle.dump(message, pipe)
    pipe.flush()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a market may print
    held: list[object] = []

    def answer(message: Any) -> Any:
        if not held:
            return held.append(message)
        function, arguments = message
        return function(held[0], *arguments)

    try:
        while True:
            message = pickle.load(sys.stdin.buffer)
            try:
                reply = cloudpickle.dumps((False, answer(pickle.loads(message))))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                reply = cloudpickle.dumps((True, error))
            _write(answers, reply)
    except (EOFError, BrokenPipeError):  # the parent has gone
        os._exit(0)
