"""Handing episodes to workers until each has finished or halted."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from market_core.batch import usable_cores
from marketzoo.records import Manifest
from marketzoo.records.journal import JournalFile, last_entry
from marketzoo.runner.budget import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.episode import record_episode
from marketzoo.runner.episode_loop import openers_of, players_of
from marketzoo.runner.folders import as_recorded, check_run, has_begun, is_finished, writing
from marketzoo.runner.fork import inherit
from marketzoo.runner.stops import Halt, halt_of, note_halt
from marketzoo.workers.cluster import RayWorker, connected
from marketzoo.workers.processes import ProcessWorker
from marketzoo.workers.remote import Worker, WorkerDied, supervise

WorkerKind = Literal["process", "serial", "ray"]

TRIES = 3
"""How many workers may die under one episode before it is blamed."""


@dataclass(frozen=True)
class Job:
    folder: Path
    manifest: Manifest
    parent: Path | None = None
    """The episode that it is a fork of."""

    @property
    def run(self) -> Path:
        """The folder that it shares with the same line-up's other seeds."""
        return self.folder.parent


@dataclass
class Tally:
    """How the jobs stand. Other threads may read it while they go on."""

    done: int = 0
    playing: list[Job] = field(default_factory=list)
    halts: dict[Path, Halt] = field(default_factory=dict)
    """Why episodes did not finish, by folder."""


def check_jobs(jobs: Sequence[Job], budget: Budget) -> list[Job]:
    """Raise any mistake that can be found without spending, and give the jobs that have yet to finish."""
    for job in {job.run: job for job in jobs}.values():
        check_run(job.run, job.manifest)
    for job in jobs:
        if job.parent and is_finished(job.folder):
            inherit(job.parent, job.folder, job.manifest)  # refuses a fork of some other run
    budget.open((job.folder, job.manifest) for job in jobs)
    due = [job for job in jobs if not is_finished(job.folder)]
    for job in {job.run: job for job in due}.values():
        players_of(job.manifest)
        openers_of(job.manifest)
    begun = {run: [*islice(filter(has_begun, run.glob("seed_*")), 1)] for run in {job.run for job in due}}
    return [replace(job, manifest=as_recorded(begun[job.run], job.manifest)) for job in due]


def run_jobs(
    due: Sequence[Job],
    kind: WorkerKind = "process",
    workers: int | None = None,
    address: str | None = None,
    budget: Budget | None = None,
    at_once: int = AT_ONCE,
    tally: Tally | None = None,
) -> dict[Path, Halt]:
    """Play the jobs that `check_jobs` gave, and say which halted and why."""
    budget, tally = budget or Budget(), tally or Tally()
    folders = {job.folder for job in due}
    # A fork of one of these episodes has to wait for it.
    for stage in [job for job in due if job.parent not in folders], [j for j in due if j.parent in folders]:
        tally.halts |= {job.folder: tally.halts[job.parent] for job in stage if job.parent in tally.halts}
        if ready := [job for job in stage if job.folder not in tally.halts]:
            _Dispatcher(ready, budget, at_once, tally).play(kind, workers, address)
    return tally.halts


class _Dispatcher:
    def __init__(self, jobs: Sequence[Job], budget: Budget, at_once: int, tally: Tally) -> None:
        self._queue, self._budget, self._at_once, self._tally = deque(jobs), budget, at_once, tally
        self._blocked: dict[Path, Halt] = {}
        self._workers: dict[int, Worker] = {}
        self._interrupted = False
        self._turn = threading.Lock()

    def play(self, kind: WorkerKind, workers: int | None, address: str | None) -> None:
        jobs = list(self._queue)
        for job in jobs:
            if job.parent:
                inherit(job.parent, job.folder, job.manifest)
            with writing(job.folder, job.manifest):
                pass  # refuses a run that is under way, and lets one that never starts show as unfinished
        is_here = kind == "serial" or any(job.manifest.needs_terminal for job in jobs)
        if kind == "ray" and not is_here:
            with connected(address, workers, (job.manifest for job in jobs)) as count:
                self._play_in(RayWorker, min(count, len(jobs)))
        elif (count := min(workers or usable_cores(), len(jobs))) > 1 and not is_here:
            self._play_in(ProcessWorker, count)
        else:
            self._drain(self._play_here)

    def _play_in(self, hire: Callable[[], Worker], count: int) -> None:
        """A thread looks after each worker."""
        left = threading.Semaphore(0)

        def look_after() -> None:
            try:
                self._drain(lambda job: self._play_in_worker(job, hire))
            finally:
                self._dismiss(threading.get_ident())
                left.release()

        threads = [threading.Thread(target=look_after, daemon=True) for _ in range(count)]
        for thread in threads:
            thread.start()
        try:
            for _ in threads:
                left.acquire()  # an interrupted `join` would count its thread as ended
        finally:
            with self._turn:
                self._interrupted = True
                self._queue.clear()
            for keeper in list(self._workers):
                self._dismiss(keeper)
            for thread in threads:
                thread.join()

    def _drain(self, play: Callable[[Job], Halt | None]) -> None:
        while job := self._take():
            try:
                halt = self._blocked.get(job.run) or play(job)
            except Exception as error:
                halt = halt_of(error, job.manifest)
            with self._turn:
                self._tally.playing.remove(job)
                self._tally.done += 1
                if halt:
                    self._tally.halts[job.folder] = halt
                if halt and halt.lasting:
                    self._blocked[job.run] = halt

    def _take(self) -> Job | None:
        with self._turn:
            if not self._queue:
                return None
            self._tally.playing.append(job := self._queue.popleft())
            return job

    def _play_here(self, job: Job) -> None:
        record_episode(job.folder, job.manifest, budget=self._budget, at_once=self._at_once)

    def _play_in_worker(self, job: Job, hire: Callable[[], Worker]) -> Halt | None:
        with writing(job.folder, job.manifest) as journal:
            for _ in range(TRIES):
                try:
                    if is_finished(job.folder):
                        return None
                    return supervise(self._worker(hire), job.manifest, journal, self._budget, self._at_once)
                except WorkerDied as death:
                    self._dismiss(threading.get_ident())
                    halt = Halt("failed", f"Its worker died {TRIES} times. {death}".strip())
                except Exception:
                    self._dismiss(threading.get_ident())  # it is in the middle of the episode
                    raise
                if self._interrupted:
                    halt = halt_of(KeyboardInterrupt(), job.manifest)
                    break
            _note_for_worker(journal, halt)
            return halt

    def _worker(self, hire: Callable[[], Worker]) -> Worker:
        with self._turn:
            if self._interrupted:
                raise WorkerDied
            if threading.get_ident() not in self._workers:
                self._workers[threading.get_ident()] = hire()
            return self._workers[threading.get_ident()]

    def _dismiss(self, keeper: int) -> None:
        with suppress(KeyError):
            self._workers.pop(keeper).stop()


def _note_for_worker(journal: JournalFile, halt: Halt) -> None:
    last = last_entry(journal.folder) or {"type": "start", "round": 0, "day": 0}
    if last["type"] != "end":
        note_halt(journal, {"round": last["round"], "day": last["day"]}, halt)
