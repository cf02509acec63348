"""The floor's kernels, as the engine takes them."""

from market_core.engine import Rules
from swap_env.control import decoder, plan
from swap_env.control.scripts import SCRIPTS, next_call, teach_plan
from swap_env.control.teacher import teach_action
from swap_env.observe.summary import summarise
from swap_env.rules import calls, setup, wakes
from swap_env.scores import SCORE_NAMES, reward, scores
from swap_env.state import Move

RULES = Rules(
    call=Move,
    start=setup.start,
    redraw=wakes.redraw,
    awake=wakes.awake,
    apply=calls.apply,
    end_round=wakes.end_round,
    reward=reward,
    score_names=SCORE_NAMES,
    scores=scores,
    scripts=SCRIPTS,
    next_call=next_call,
    period=plan.period,
    summarise=summarise,
    follow=plan.follow,
    teach_plan=teach_plan,
    observe=decoder.observe,
    decode=decoder.decode,
    teach_action=teach_action,
    sparse=("board", "proposals", "legs"),
)
