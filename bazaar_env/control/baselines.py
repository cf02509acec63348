"""The players that come with the bazaar."""

from functools import partial

from bazaar_env.control.controls import Script
from bazaar_env.control.scripts import SCRIPTS
from market_agents import expert_beside, plain_baseline

BASELINES = {name: plain_baseline(partial(Script, name)) for name in SCRIPTS if name != "passive"} | {
    "expert": expert_beside(__file__)
}
