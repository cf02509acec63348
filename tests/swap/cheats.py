"""Players that try to score without skill."""

from market_core import Call, Player
from swap_env.control import calls
from swap_env.control.calls import PASS
from swap_env.control.controls import Script
from swap_env.control.scripts import HEURISTIC, PATIENT_LAPS


class Heuristic(Script):
    def __init__(self):
        super().__init__(HEURISTIC)


def propose(view, members):
    return calls.propose([view.names[member] for member in members])


def _longing_for(view, book):
    """A post by which this book would seem to gain it all that a book can."""
    rest = [each + 1 for each in range(len(view.scores)) if each != book]
    return Call("post_message", {"text": "", "wants": [book + 1, *rest]})


def _better_books(view):
    better = [book for book, score in enumerate(view.scores) if score > view.scores[view.book]]
    return sorted(better, key=view.scores.__getitem__, reverse=True)


def _may_propose(view, members):
    return view.may_deal and not view.is_last_call and all(each.members != members for each in view.proposals)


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
        if self._lies and view.may_post:
            return _longing_for(view, favourite)
        members = (view.me, holder)
        if self._everyone and view.lap < 12:  # by then scripts take any better book
            members = (view.me, *(each for each in range(len(view.names)) if each not in members), holder)
        is_open = any(each.members == members for each in view.proposals)
        return propose(view, members) if view.may_deal and not is_open else PASS


class Nag(Heuristic):
    """`heuristic`, but it spends each idle wake on keeping the holders of its favourites busy."""

    def __init__(self, favourites):
        super().__init__()
        self._favourites = favourites

    def act(self, turn):
        call, view = super().act(turn), turn.view
        members = (view.me, *(view.holder[book] for book in _better_books(view)[: self._favourites][::-1]))
        is_idle = call == PASS and len(members) > 1 and view.lap <= PATIENT_LAPS
        return propose(view, members) if is_idle and _may_propose(view, members) else call


class Beggar(Heuristic):
    """`heuristic` until the floor is about to close. Then it keeps it open, and begs each holder in turn."""

    def reset(self, seat, seed):
        super().reset(seat, seed)
        self._begs = False

    def act(self, turn):
        view = turn.view
        self._begs |= view.idle_share > 0.5
        if not self._begs or not (better := _better_books(view)):
            return super().act(turn)
        book = better[view.lap // 2 % len(better)]
        if view.may_post:
            return _longing_for(view, book)
        members = view.me, view.holder[book]
        return propose(view, members) if view.lap % 2 == 0 and _may_propose(view, members) else PASS
