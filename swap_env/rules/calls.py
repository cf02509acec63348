"""Each call is a check and an effect. Masks and scripts ask the same check."""

from market_core.compiled import kernel
from swap_env.rules.board import post
from swap_env.rules.deals import accept, check_answer, check_proposal, leave, propose, reject
from swap_env.rules.refusals import HAS_DEALT, HAS_POSTED, refusal
from swap_env.state import ACCEPT, ASK, LEAVE, PASS, POST, PROPOSE, Floor, Move


@kernel
def check(floor: Floor, me: int, call: Move) -> int:
    """0, or a refusal's code."""
    if call.tool in (PASS, LEAVE):
        return 0
    if call.tool in (POST, ASK):
        return refusal(HAS_POSTED, 0) if floor.people[me].posted else 0
    if floor.people[me].dealt:
        return refusal(HAS_DEALT, 0)
    return check_proposal(floor, me, call) if call.tool == PROPOSE else check_answer(floor, me, call)


@kernel
def apply(floor: Floor, me: int, call: Move) -> int:
    code = check(floor, me, call)
    if code:
        return code
    if call.tool == PASS:
        floor.people[me].passed = True
    elif call.tool in (POST, ASK):
        post(floor, me, call)
    elif call.tool == LEAVE:
        leave(floor, me)
    else:
        floor.people[me].dealt, floor.clock[0].last_deal_lap = True, floor.clock[0].lap
        if call.tool == PROPOSE:
            propose(floor, me, call)
        elif call.tool == ACCEPT:
            accept(floor, me, call.proposal)
        else:
            reject(floor, me, call.proposal)
    return 0
