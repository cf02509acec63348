"""A pool's interviews, saved reply by reply, so that the same command carries on where it stopped."""

import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Protocol

from market_agents.llm import LLMClient
from market_agents.llm.saved import SavedReplies
from market_core import Json, UserError
from market_files import Output
from swap_env.config import SwapConfig
from swap_env.interview.interviewer import Interviewer
from swap_env.interview.people import Interviewee, RealPerson, SimulatedPerson
from swap_env.interview.pool import Pool
from swap_env.interview.reply_log import ReplyLog
from swap_env.rules.pool.interviews import InterviewFile, Interviews, Kind
from swap_env.rules.pool.rankings import Order, Rankings, order_by

INTERVIEWS = Output("a file of interviews", rb'"pool":\s*"[0-9a-f]{16}"')


class Purse(Protocol):
    def check(self) -> None:
        """Raise if no more may be spent."""

    def charge(self, dollars: float | None) -> None: ...


class Session:
    def __init__(
        self,
        path: Path,
        config: SwapConfig,
        seed: int,
        model: str,
        options: Json,
        purse: Purse,
        questions: int,
    ) -> None:
        if config.interviews:
            raise UserError("To add to earlier interviews, give their file as --out, with the same settings.")
        self._path, self._options, self._purse = path, options, purse
        self._names, self._pool = config.agents, Pool(config, seed)
        self._turn, self._stopping = threading.Lock(), threading.Event()
        self._log, self._is_logging, self._has_changed = ReplyLog(path), False, False
        self.file = self._opened(LLMClient(model, **options).model, questions)
        for notes in self.file.notes.values():
            for note in notes:
                purse.charge(note["data"].get("cost", 0.0))

    def _opened(self, model: str, questions: int) -> InterviewFile:
        rankings = Rankings(orders=tuple(map(order_by, self._pool.places)), books=self._pool.books)
        fingerprint = hashlib.sha256(rankings.model_dump_json().encode()).hexdigest()[:16]
        if not (self._path.exists() and self._path.stat().st_size):
            self._log.clear()
            return InterviewFile(
                model=model,
                pool=fingerprint,
                questions=questions,
                who={},
                result=Interviews(rankings=rankings),
            )
        file = InterviewFile.read(self._path)
        if file.model != model:
            raise UserError(f"{self._path} holds interviews by {file.model}. Choose another --out.")
        if file.pool != fingerprint and file.format == 1:
            raise UserError(
                f"{self._path} holds people whom marketzoo 0.1.0 drew, and only that release can add to it. "
                "Once finished, it plays in this one too. For new interviews, choose another --out."
            )
        if file.pool != fingerprint:
            raise UserError(
                f"{self._path} holds another pool: its seed or settings differ. Choose another --out."
            )
        if file.questions != questions:
            raise UserError(
                f"{self._path} holds interviews with --questions {file.questions}. Choose another --out."
            )
        self._log.add_to(file.notes)
        return file

    def interview(self, who: Mapping[str, Kind], at_once: int, on_done: Callable[[str], None]) -> None:
        """Real people first, one by one, and then the simulated ones side by side."""
        begun = {name: kind for name, kind in self.file.who.items() if name in self.file.notes}
        for name, kind in who.items():
            if begun.get(name, kind) != kind:
                raise UserError(f"In {self._path}, {name} is a {begun[name]} person. Choose another person.")
        self.file = self.file.model_copy(update={"who": {**begun, **who}})
        due = [name for name in self.file.waiting if name in who]
        try:
            for name in [name for name in due if who[name] == "real"]:
                on_done(self._interview(name))
            self._side_by_side([name for name in due if who[name] == "simulated"], at_once, on_done)
        finally:
            if self._has_changed:
                with self._turn:
                    self._save()

    def _side_by_side(self, names: Sequence[str], at_once: int, on_done: Callable[[str], None]) -> None:
        with ThreadPoolExecutor(at_once) as threads:
            started = [threads.submit(self._interview, name) for name in names]
            try:
                for future in as_completed(started):
                    on_done(future.result())
            finally:
                self._stopping.set()  # requests under way are seen through and saved; no new ones are made

    def _interview(self, name: str) -> str:
        index, books = self._names.index(name), self._pool.books
        saved = [note["data"] for note in self.file.notes.get(name, [])]
        notes = SavedReplies(saved, self._check, partial(self._keep, name))
        interviewer = Interviewer(
            LLMClient(self.file.model, notes, **self._options), books, index, self.file.questions
        )
        real = RealPerson(name, books[index], notes) if self.file.who[name] == "real" else None
        person: Interviewee = real or SimulatedPerson(self._pool, index)
        for _ in range(self.file.questions):
            interviewer.hear(person.answer(notes.past_failures(interviewer.ask)))
        truth = real.true_order(books) if real else None
        self._finish(name, interviewer.transcript, notes.past_failures(interviewer.rank), truth)
        return name

    def _check(self) -> None:
        if self._stopping.is_set():
            raise UserError("The interviews have stopped.")
        self._purse.check()

    def _keep(self, name: str, kind: str, data: Json) -> None:
        """The first new reply is saved with the whole file, which says whose interviews the log is of."""
        self._purse.charge(data.get("cost", 0.0))
        with self._turn:
            notes = self.file.notes.setdefault(name, [])
            notes.append({"kind": kind, "data": data})
            if self._is_logging:
                self._log.append(name, len(notes) - 1, notes[-1])
            else:
                self._save()
            self._is_logging = self._has_changed = True

    def _finish(self, name: str, transcript: list[Json], estimate: Order, truth: Order | None) -> None:
        with self._turn:
            result = self.file.result
            result.estimates[name], self.file.transcripts[name] = estimate, transcript
            if truth is not None:
                orders = list(result.rankings.orders)
                orders[self._names.index(name)] = truth
                rankings = result.rankings.model_copy(update={"orders": tuple(orders)})
                self.file = self.file.model_copy(
                    update={"result": result.model_copy(update={"rankings": rankings})}
                )
            self._has_changed = True

    def _save(self) -> None:
        with INTERVIEWS.replacing(self._path) as file:
            file.write(self.file.model_dump_json().encode() + b"\n")
        self._log.clear()
