"""The second version's scripted players."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from coffee_env.control.baselines import Heuristic, HeuristicPolicy, kind_of_seat
from coffee_env.control.heuristic import STYLES
from coffee_env.v2.control import heuristic  # noqa: F401
from coffee_env.v2.control.paper.farmers import AdversarialFarmer, NegotiatingFarmer, RuleFarmer
from coffee_env.v2.control.paper.retailers import NegotiatingRetailer, RuleRetailer
from coffee_env.v2.control.paper.roaster import RuleRoaster
from coffee_env.v2.market import Coffee2Market
from coffee_env.v2.rules.setup import public_worlds
from market_agents import plain_baseline
from market_agents.expert import Expert
from market_agents.plans import PlanPlayer
from market_core import Call, Player, Seat, Turn, UserError


class HeuristicPolicy2(HeuristicPolicy):
    market = Coffee2Market
    public_worlds = staticmethod(public_worlds)


class Heuristic2(Heuristic):
    policy_class = HeuristicPolicy2


class Expert2(Expert):
    """Among several rivals it follows the heuristic's plans, which no learner of ours beats there."""

    def reset(self, seat: Seat, seed: int) -> None:
        if self.kind_of(seat) == seat.role:
            super().reset(seat, seed)
        else:
            self.seat, self.actions = seat, "plan"
            self._player = PlanPlayer(HeuristicPolicy2(seat.config, seat.agent))
            self._player.reset(seat, seed)


class BySeat(Player):
    """One name for several rule policies. It plays that of its seat, or else that of its role."""

    reads = frozenset({"view"})

    def __init__(self, policies: Mapping[str, type[Player]]) -> None:
        self._policies = policies

    def reset(self, seat: Seat, seed: int) -> None:
        if not (policy := self._policies.get(seat.agent) or self._policies.get(seat.role)):
            raise UserError(
                f"This rule policy plays only a {' or a '.join(self._policies)}, not {seat.agent}."
            )
        self._player = policy()
        self._player.reset(seat, seed)

    def act(self, turn: Turn) -> Call:
        return self._player.act(turn)


_NEGOTIATORS = {"farmer": NegotiatingFarmer, "retailer": NegotiatingRetailer}
RULE_POLICIES: dict[str, Mapping[str, type[Player]]] = {
    "paper_roaster": {"roaster": RuleRoaster},
    "heuristic_farmer": {"farmer": RuleFarmer},
    "heuristic_retailer": {"retailer": RuleRetailer},
    "negotiator": _NEGOTIATORS,
    "adversarial": {"farmer": AdversarialFarmer},
    "paper_rules": {**_NEGOTIATORS, "farmer_B": AdversarialFarmer, "roaster": RuleRoaster},
}

BASELINES = {
    **{style: plain_baseline(partial(Heuristic2, style)) for style in STYLES},
    **{name: plain_baseline(partial(BySeat, policies)) for name, policies in RULE_POLICIES.items()},
    "expert": plain_baseline(partial(Expert2, Path(__file__).parent / "experts", kind_of_seat)),
}
BASELINES["heuristic_roaster_v2"] = BASELINES["paper_roaster"]  # the original's name for it
