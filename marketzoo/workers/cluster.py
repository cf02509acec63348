"""Workers on a Ray cluster."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from unittest.mock import patch

from market_core.batch import usable_cores
from market_core.errors import UserError, import_extra
from marketzoo.records import Manifest
from marketzoo.workers.remote import Request, WorkerDied, work

QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DEDUP_LOGS": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
"""Despite its name, this keeps Ray on loopback on every system."""
OBJECT_STORE_BYTES = 500_000_000


@contextmanager
def connected(address: str | None, workers: int | None, manifests: Iterable[Manifest]) -> Iterator[int]:
    """Join the cluster at `address`, or start one on this machine. Gives the number of workers to use."""
    with patch.dict(os.environ, QUIET if address else QUIET | LOOPBACK_ONLY):
        ray = import_extra("ray", "ray")
        ours = not ray.is_initialized()
        modules = _users_modules(manifests)  # Ray's workers fail to start on an empty list
        shared = {"logging_level": "ERROR", "runtime_env": {"py_modules": modules} if modules else None}
        if ours and address:
            try:
                ray.init(address, **shared)
            except (ConnectionError, ValueError) as error:
                raise UserError(f"Can't join the Ray cluster at {address}: {error}") from None
        elif ours:
            start_locally(ray, num_cpus=workers or usable_cores(), **shared)
        try:
            yield workers or max(1, int(ray.cluster_resources().get("CPU", 0)))
        finally:
            if ours:
                ray.shutdown()


def local_ray() -> AbstractContextManager[int]:
    """A Ray cluster on this machine that stays on loopback, with no dashboard and no usage statistics."""
    return connected(None, None, ())


def start_locally(ray: Any, **settings: Any) -> None:
    # Even with the dashboard and usage statistics off, Ray starts the dashboard's process, which asks the
    # clouds' metadata servers where it is. No setting prevents that, and nothing here needs the process.
    with patch("ray._private.services.start_api_server", return_value=(None, None)):
        ray.init("local", include_dashboard=False, object_store_memory=OBJECT_STORE_BYTES, **settings)


def _users_modules(manifests: Iterable[Manifest]) -> list[str]:
    """The `py:` markets and players in the working folder, which other machines won't have."""
    names = {name for manifest in manifests for name in (manifest.market, *manifest.players.values())}
    tops = {name.partition("py:")[2].partition(":")[0].partition(".")[0] for name in names if "py:" in name}
    paths = (Path.cwd() / file for top in sorted(tops) if top in sys.modules for file in (top, f"{top}.py"))
    return [str(path) for path in paths if path.exists()]


class _Actor:
    """Runs the worker's loop in a thread, so that each call can carry an answer in and a request out."""

    def __init__(self) -> None:
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._requests: SimpleQueue[Request] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        try:
            work(self._requests.put, self._answers.get)
        finally:
            os._exit(1)  # only `sys.exit` in a player gets here, and its caller must not wait for ever

    def exchange(self, message: Any) -> Request:
        self._answers.put(message)
        return self._requests.get()


class RayWorker:
    def __init__(self) -> None:
        self._ray = import_extra("ray", "ray")
        self._actor = self._ray.remote(num_cpus=1)(_Actor).remote()

    def exchange(self, message: Any) -> Request:
        try:
            request: Request = self._ray.get(self._actor.exchange.remote(message))
        except self._ray.exceptions.RayError as error:
            raise WorkerDied(str(error)) from None
        return request

    def stop(self) -> None:
        self._ray.kill(self._actor)
