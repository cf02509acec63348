"""The heuristic's plan, carried out with discrete actions."""

from market_core.compiled import Array, kernel
from swap_env.control.decoder import ACCEPT_BEST, REJECT_WORST, WISH_SHARES, gain_from, survey, wishes_for
from swap_env.control.scripts import HEURISTIC, plan_of
from swap_env.control.trader import wishes_within
from swap_env.observe.summary import gain
from swap_env.rules.proposals import in_fresh_proposal
from swap_env.state import Floor


@kernel
def teach_action(floor: Floor, me: int, mask: Array[int]) -> int:
    better, chains = survey(floor, me, True)
    wishes = wishes_within(plan_of(floor, me, HEURISTIC).reach, better)
    post = 1
    for action in range(2, len(WISH_SHARES) + 1):
        if abs(wishes_for(action, better) - wishes) < abs(wishes_for(post, better) - wishes):
            post = action
    if mask[post] and not floor.people[me].dealt:
        return post
    if not better:
        return REJECT_WORST * mask[REJECT_WORST]
    bar = gain(floor, me, floor.scratch.work[0].better[max(wishes, wishes_for(post, better)) - 1])
    for action in (ACCEPT_BEST, len(mask) - 1):
        is_busy = action != ACCEPT_BEST and in_fresh_proposal(floor, me, True)
        if mask[action] and not is_busy and gain_from(floor, me, action, better, chains) >= bar:
            return action
    return REJECT_WORST * mask[REJECT_WORST]
