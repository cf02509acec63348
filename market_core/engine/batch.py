"""Many worlds of any compiled market, stepped in one kernel."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from market_core.batch import Batch, Flags, Numbers, Saved
from market_core.compiled import dtype_of
from market_core.engine import loop
from market_core.engine.market import CompiledMarket
from market_core.engine.rules import PLANNED
from market_core.engine.steering import STEERING, Player
from market_core.engine.tables import Layout
from market_core.engine.threads import Job
from market_core.errors import UserError
from market_core.jit.binding import bind
from market_core.jit.intrinsics import CACHE_LINE
from market_core.memory import check_room
from market_core.player import ActionKind, Floats
from market_core.seeds import Seeds

WORK_FOR_A_THREAD = 100e-6
"""Seconds. With less than this each, waking another thread costs more than it saves."""

TASKS = {
    "start": loop.play,
    "step": loop.play,
    "redraw": loop.redraw,
    "score": loop.score,
    "survey": loop.survey,
    "teach": loop.teach,
}

_LAYOUTS: WeakKeyDictionary[CompiledMarket[Any], Layout] = WeakKeyDictionary()


class CompiledBatch(Batch):
    """The first `learners` of the seats act together. Any others are asked only when they need an action."""

    ROWS = (*Batch.ROWS, "memory", "_layouts", "_players", "_seated")

    def __init__(
        self,
        market: CompiledMarket[Any],
        actions: ActionKind,
        size: int,
        seats: Sequence[str],
        learners: int,
        threads: int,
    ) -> None:
        """The market has every agent that any world will have. Call `assign` before the first reset."""
        self._first = first = _layout_of(market)
        check_room(size, first.size + Batch.bytes_for(market, actions, seats))
        super().__init__(market, actions, size, seats, market.score_names)
        self.threads, self.learners, self._market_class = threads, learners, type(market)
        self.memory = _aligned_zeros(size, first.size)
        self._layouts = np.full(size, first, object)
        self._players = np.zeros((size, len(market.agents)), dtype_of(Player))
        self._seated = np.zeros((size, len(seats)), np.int32)
        self._scratch = _scratch(threads, first)
        plans = np.zeros((size, len(seats), len(market.plan_names) * (actions == "plan")), np.float32)
        self.next_actions = plans if actions == "plan" else np.zeros((size, len(seats)), np.int64)
        """A step fills in the learners'. Any other seat's must be there by then."""
        self._state_kind: ActionKind = "plan" if market.plan_names else "discrete"
        self._state_shape = market.state_shape
        self._kernels: dict[str, Callable[..., None]] = {}
        self._seconds: dict[str, float] = {}
        """What each kind of work last took for a world."""
        self._job: Job | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rows"} | {
            "_job": None,
            "_kernels": {},
        }

    def assign(self, chosen: Flags, market: CompiledMarket[Any], scripts: Mapping[str, str]) -> None:
        """Give scripts for these agents, and this market's settings to worlds that are about to be reset."""
        layout = _layout_of(market)
        if layout.kind != self._first.kind:
            raise UserError(f"These settings change the types of {market.name}'s tables, so they can't vary.")
        self._prepare_for([layout])
        self._layouts[chosen] = layout
        steered = {agent: number for number, agent in enumerate(market.agents) if agent not in scripts}
        self._seated[chosen] = [steered.get(seat, loop.NOBODY) for seat in self.seats]
        self._players["script"][chosen, : len(market.agents)] = [
            PLANNED if agent in steered else market.rules.scripts.index(scripts[agent])
            for agent in market.agents
        ]

    def reset(self, chosen: Flags, seeds: Seeds, pause: int = 0) -> None:
        """Worlds of scripts alone play to their end, or until the period `pause` of plans has begun."""
        self._settle()
        self.seeds[chosen] = seeds[chosen]
        self._run("start", chosen.nonzero()[0], (True, self.learners, pause))

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._settle()
        self.next_actions[:, : self.learners] = actions
        self._run("step", chosen.nonzero()[0], (False, self.learners, 0))

    def redraw(self, worlds: Numbers, seeds: Seeds) -> None:
        self.seeds[worlds] = seeds
        self._run("redraw", worlds, None)

    def market(self, world: int) -> CompiledMarket[Any]:
        layout: Layout = self._layouts[world]
        return layout.market(self.memory[world], int(self.seeds[world]))

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        scores = np.zeros((self.size, self.learners, len(self.score_names)))
        self._run("score", chosen.nonzero()[0], scores)
        return np.asarray(scores[chosen])

    def states(self) -> Floats:
        states = np.zeros((self.size, *self._state_shape), np.float32)
        self._run("survey", np.arange(self.size), states)
        return states.reshape(self.size, -1)

    def teacher_actions(self) -> NDArray[Any]:
        actions = np.zeros_like(self.next_actions[:, : self.learners], order="C")
        self._run("teach", np.arange(self.size), actions)
        return actions

    def get_state(self) -> Saved:
        check_room(2 * self.size, self.memory.shape[1])
        return super().get_state()

    def set_state(self, saved: Saved) -> None:
        self._prepare_for(list(set(saved["_layouts"])))
        if self.memory.shape != saved["memory"].shape:
            self.memory = _aligned_zeros(*saved["memory"].shape)
        super().set_state(saved)

    def copy(self, sources: Numbers, targets: Numbers) -> None:
        self._settle()
        if (self._layouts[sources] != self._layouts[targets]).any():
            vars(self).pop("_rows", None)
        super().copy(sources, targets)

    def _copy_apart(self, array: NDArray[Any], sources: Numbers, targets: Numbers) -> None:
        """NumPy would copy each row twice."""
        if array.dtype == object:
            super()._copy_apart(array, sources, targets)
        elif array.size:
            rows: Any = array.reshape(self.size, -1).view(np.uint8), sources, targets
            loop.copy_rows(*rows)

    def _settle(self) -> None:
        """After Ctrl-C, another thread may still be at the last job."""
        if self._job:
            self._job.stop()
            self._job = None

    def _prepare_for(self, layouts: Sequence[Layout]) -> None:
        """Make room for worlds that are laid out so."""
        self._settle()
        vars(self).pop("_rows", None)
        for layout in layouts:
            if layout.size > self.memory.shape[1]:
                check_room(2 * self.size, layout.size)
                narrow, self.memory = self.memory, _aligned_zeros(self.size, layout.size)
                self.memory[:, : narrow.shape[1]] = narrow
            self._scratch = max(self._scratch, _scratch(self.threads, layout), key=np.size)

    @cached_property
    def _rows(self) -> loop.Rows:
        addresses = {layout: layout.shared.ctypes.data for layout in set(self._layouts)}
        layouts = np.array([addresses[each] for each in self._layouts])
        own = self.memory, layouts, self.seeds.view(np.int64), self._players
        shown = self.observations, self.masks, self.awake, self.refused, self.total_rewards, self.total_costs
        return loop.Rows._make((*own, self._seated, self.next_actions, *shown, self.over))

    def _run(self, name: str, worlds: Numbers, given: Any) -> None:
        """Do one of `TASKS` in these worlds, on as many threads as it took the time for before."""
        if name not in self._kernels:
            kind = self._state_kind if name == "survey" else self.actions
            self._kernels[name] = _compiled(TASKS[name], self._market_class.rules, kind, self._first.kind)
        arguments, seconds = (
            (self._scratch, worlds, self._rows, given),
            self._seconds.get(name, 0) * len(worlds),
        )
        threads = max(1, min(self.threads, len(worlds), int(seconds / WORK_FOR_A_THREAD)))
        self._job = Job(self._kernels[name], arguments, len(worlds), threads)
        began = time.perf_counter()
        self._job.run()
        self._job, self._seconds[name] = None, (time.perf_counter() - began) * threads / max(1, len(worlds))


def _layout_of(market: CompiledMarket[Any]) -> Layout:
    if market not in _LAYOUTS:
        _LAYOUTS[market] = Layout(market)
    return _LAYOUTS[market]


def _aligned_zeros(rows: int, size: int) -> NDArray[np.uint8]:
    """Each row starts a line of cache, as the lines that are fetched ahead assume."""
    room = np.zeros(rows * size + CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % CACHE_LINE :][: rows * size].reshape(rows, size)


def _scratch(threads: int, layout: Layout) -> NDArray[np.uint8]:
    """With a margin, or two threads might keep writing to the same line of cache."""
    return np.zeros((threads, layout.scratch_size + 2 * CACHE_LINE), np.uint8)


@cache
def _compiled(task: Any, rules: Any, actions: ActionKind, frame: Any) -> Callable[..., None]:
    return bind(loop.for_each_world, loop.Program(task, rules, STEERING[actions], frame), rules.start, frame)
