"""Players that try to score without skill."""

from market_core import Call, Player
from swap_env.control.calls import PASS, propose


class Squatter(Player):
    """Keeps a proposal open with whoever holds its favourite, so that scripts take them for busy."""

    reads = frozenset({"view"})

    def __init__(self, everyone=False, lies=False):
        self._everyone, self._lies = everyone, lies

    def act(self, turn):
        view = turn.view
        favourite = max(range(len(view.scores)), key=view.scores.__getitem__)
        holder = view.holder[favourite]
        if holder == view.me:
            return PASS
        if self._lies and view.may_post:  # as if the favourite would gain it all that a book can
            rest = [book + 1 for book in range(len(view.scores)) if book != favourite]
            return Call("post_message", {"text": "", "wants": [favourite + 1, *rest]})
        members = (view.me, holder)
        if self._everyone and view.lap < 12:  # by then scripts take any better book
            members = (view.me, *(each for each in range(len(view.names)) if each not in members), holder)
        is_open = any(each.members == members for each in view.proposals)
        return propose(view, members) if view.may_deal and not is_open else PASS
