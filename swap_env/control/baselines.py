"""The players that come with the floor."""

from functools import partial
from typing import Any

from market_agents import expert_beside, plain_baseline
from market_core import Player, UserError
from market_core.errors import unknown
from swap_env.control.controls import Script
from swap_env.control.scripts import CHARACTERS, SCRIPTS

FORMS = ("ruthless", "prosocial")


def heuristic(form: str, **options: Any) -> Player:
    """With no form, it follows its seat's instruction, and takes `neutral` as `ruthless`."""
    if form and form not in FORMS:
        raise UserError(unknown("form of heuristic", form, FORMS))
    if options:
        raise UserError(f"The heuristic takes no options, but was given {', '.join(options)}.")
    return Script(SCRIPTS.index(f"heuristic:{form}" if form else "heuristic"))


BASELINES = {"heuristic": heuristic, "expert": expert_beside(__file__)} | {
    name: plain_baseline(partial(Script, SCRIPTS.index(name))) for name in CHARACTERS
}
