"""The discrete actions that come after the first version's."""

from coffee_env.control import actions
from coffee_env.rules.moves import NOTHING, REJECT, UPGRADE, Move, move_to
from coffee_env.rules.trade import bidders
from coffee_env.state import GRADES, NEVER, ROASTER
from coffee_env.v2.rules.production import objection_to_upgrade
from coffee_env.v2.state import Firms2, World2, overrides

ACTION2_NAMES = (
    *actions.ACTION_NAMES,
    *(f"{grade}: reject the lowest offer" for grade in GRADES),
    "buy the roaster upgrade",
)


@overrides(actions.added_move)
def added_move(world: World2, firms: Firms2, me: int, action: int) -> Move:
    firm = firms[me]
    if action == len(GRADES):
        return move_to(UPGRADE if firm.role == ROASTER and not objection_to_upgrade(world, firm) else NOTHING)
    lowest, offer_id = NEVER, 0
    for index in bidders(firm):
        for row in range(firms[index].offer_count):
            offer = firms[index].offers[row]
            if offer.seller == me and offer.good // 2 == action and offer.price < lowest:
                lowest, offer_id = offer.price, offer.id
    return move_to(REJECT if offer_id else NOTHING, offer_id)
