"""The bazaar's kernels, as the engine takes them."""

from bazaar_env.control.decoder import decode, observe
from bazaar_env.control.plan import follow, period
from bazaar_env.control.scripts import SCRIPTS, next_call
from bazaar_env.control.teacher import teach_action, teach_plan
from bazaar_env.observe.summary import summarise
from bazaar_env.rules.calls import apply
from bazaar_env.rules.clock import awake, end_round, start
from bazaar_env.rules.setup import redraw
from bazaar_env.scores import SCORE_NAMES, cost, reward, scores
from bazaar_env.state import GROWING, Move
from market_core.engine import Rules

RULES = Rules(
    call=Move,
    start=start,
    redraw=redraw,
    awake=awake,
    apply=apply,
    end_round=end_round,
    reward=reward,
    cost=cost,
    score_names=SCORE_NAMES,
    scores=scores,
    scripts=SCRIPTS,
    next_call=next_call,
    period=period,
    summarise=summarise,
    follow=follow,
    teach_plan=teach_plan,
    observe=observe,
    decode=decode,
    teach_action=teach_action,
    sparse=GROWING,
)
