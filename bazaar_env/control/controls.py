"""Plans, discrete actions and scripts on the ordinary loop, where the kernels get only the seat's view."""

from typing import Any

import numpy as np

from bazaar_env.control.buyer import unmet
from bazaar_env.control.decoder import ACTION_NAMES, FEATURE_NAMES, decode, observe
from bazaar_env.control.phrases import END_TURN, call_of
from bazaar_env.control.plan import follow
from bazaar_env.control.scripts import SCRIPTS, next_call, runs_errands
from bazaar_env.observe.entities import Persona
from bazaar_env.observe.scene import Scene
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import LONGEST_WAIT
from bazaar_env.state import Move, table
from market_core import ActionMask, Call, Decoder, Executor, Floats, Player, Turn
from market_core.compiled import dtype_of
from market_core.engine import PLANNED

SCRIPT_THAT_READS = {frozenset({"view", name}): number for number, name in enumerate(SCRIPTS)}


def chosen(choose: Any, scene: Scene, me: int, persona: Persona, number: int) -> Call:
    """The call of a script, or of a discrete action."""
    choose(scene.world, me, number, move := np.zeros(1, dtype_of(Move))[0])
    return call_of(move, scene, persona)


class BazaarExecutor(Executor):
    """Its calls follow from the view and the plan alone, so it can take any seat over at any time."""

    _plan: Any = None

    def span(self, turn: Turn) -> int:
        return turn.day

    def summary(self, view: View) -> Floats:
        return np.array(view.summary, np.float32)

    def follow(self, plan: Floats) -> None:
        self._plan = np.array(plan, np.float32)

    def next_call(self, view: View) -> Call:
        if self._plan is not None:
            follow(view.scene.world, view.number, self._plan)
        return chosen(next_call, view.scene, view.number, view.persona, PLANNED)


class BazaarDecoder(Decoder):
    def features(self, view: View) -> Floats:
        return _observed(view)[0]

    def mask(self, view: View) -> ActionMask:
        return _observed(view)[1]

    def call(self, view: View, action: int) -> Call:
        return chosen(decode, view.scene, view.number, view.persona, int(action))


def _observed(view: View) -> tuple[Floats, ActionMask]:
    features: Any = np.zeros(len(FEATURE_NAMES), np.float32)
    mask: Any = np.zeros(len(ACTION_NAMES), np.int8)
    observe(view.scene.world, view.number, features, mask)
    return features, mask


class Script(Player):
    """One of `SCRIPTS`. Its `reads` name it, so the market can hand it its call and spare the view's copy."""

    def __init__(self, name: str) -> None:
        self.reads, self._number = frozenset({"view", name}), SCRIPTS.index(name)

    def act(self, turn: Turn) -> Call:
        view = turn.view
        return (
            view
            if isinstance(view, Call)
            else chosen(next_call, view.scene, view.number, view.persona, self._number)
        )


class Sleeper(Player):
    """`heuristic` as a model that follows the briefing would play it: asleep while it has nothing to do."""

    reads = frozenset({"view"})

    def act(self, turn: Turn) -> Call:
        view: View = turn.view
        scene, me, script = view.scene, view.number, SCRIPTS.index("heuristic")
        if (call := chosen(next_call, scene, me, view.persona, script)) is not END_TURN:
            return call
        trader, clock = scene.trader(me), table(scene.world.clock)
        shops = any(
            unmet(scene.world, trader, scene.catalogue.shelves[want.category]) > 0 for want in view.wants
        )
        for ticks in range(1, LONGEST_WAIT + 1):
            clock["tick"] = view.tick + ticks
            if (shops and runs_errands(trader, view.tick + ticks)) or chosen(
                next_call, scene, me, view.persona, script
            ) is not END_TURN:
                break
        clock["tick"] = view.tick
        return Call("wait_for_news", {"ticks": ticks})
