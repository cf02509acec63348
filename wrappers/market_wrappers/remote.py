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
from functools import partial
from multiprocessing.connection import wait
from typing import IO, Any

import cloudpickle

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Remote:
    """`send` has the process call a function on the object, and `receive` waits for what that returns.

    Either side may have a pastime: a short piece of work, done over and over while it waits for the other,
    until it returns False.
    """

    def __init__(self, held: object, pastime: Callable[[Any], bool] | None = None) -> None:
        self._pastime = pastime
        message, pipe = cloudpickle.dumps((held, pastime)), subprocess.PIPE
        self._process = subprocess.Popen([sys.executable, "-c", START, *sys.path], stdin=pipe, stdout=pipe)
        self.close = weakref.finalize(self, _stop, self._process)
        self._is_busy = False
        self._post(message)

    def send(self, function: Callable[..., Any], *arguments: Any) -> None:
        if self._is_busy:  # an error or Ctrl-C came before the last answer was read
            self._answer()
        self._post(pickle.dumps((function, arguments)))

    def receive(self, pastime: Callable[[], bool] | None = None) -> Any:
        _pass_the_time(self._process.stdout, pastime)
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
        return Remote, (self.receive(), self._pastime)


def _itself(held: object) -> object:
    return held


def _pass_the_time(pipe: Any, pastime: Callable[[], bool] | None) -> None:
    """Until there is something to read. Windows can't tell without waiting."""
    while pastime and sys.platform != "win32" and not wait([pipe], timeout=0) and pastime():
        pass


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
    pastime: Callable[[], bool] | None = None

    def answer(message: Any) -> Any:
        nonlocal pastime
        if not held:
            thing, its_pastime = message
            pastime = its_pastime and partial(its_pastime, thing)
            return held.append(thing)
        function, arguments = message
        return function(held[0], *arguments)

    try:
        while True:
            _pass_the_time(sys.stdin.buffer, pastime)
            message = pickle.load(sys.stdin.buffer)
            try:
                reply = cloudpickle.dumps((False, answer(pickle.loads(message))))
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                reply = cloudpickle.dumps((True, error))
            _write(answers, reply)
    except (EOFError, BrokenPipeError):  # the parent has gone
        os._exit(0)
