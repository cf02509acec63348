"""The LLM judge's facts, as a recorded episode is played."""

from collections.abc import Callable
from typing import Any

from bazaar_env.analysis.audit.facts import Deal, Goods
from bazaar_env.analysis.ids import arguments_of
from bazaar_env.codes import COMPLETED, Act
from bazaar_env.observe.entities import EXCHANGES, STATUSES
from bazaar_env.observe.scene import Scene, profile_of
from bazaar_env.rules.facts import is_early
from bazaar_env.rules.goods import LONGEST_TEXT, band_of
from market_core import Call, Json

_TEXTS = ("text", "title", "description", "comment", "place")


class Witness:
    """Of one day."""

    def __init__(self, scene: Scene, day: int, shown: Callable[[str], str]) -> None:
        self.day, self._scene, self._shown = day, scene, shown
        self.rounds: list[tuple[int, int]] = []
        self._calls: list[tuple[int, str, Json]] = []

    def note(self, me: int, call: Call, is_taken: bool, subject: int) -> None:
        """A call has just been made. `subject` is the listing or thread that the rules found it to be in."""
        scene, arguments = self._scene, arguments_of(call)
        facts = self._place(Act[call.tool], subject) if subject else {}
        texts = {name: str(text)[:LONGEST_TEXT] for name in _TEXTS if (text := arguments.get(name))}
        if call.tool == "relist" and is_taken:
            listing = scene.listing(subject)
            texts = {"title": listing.title, "description": listing.description}
        if texts or arguments.get("payment_method") in ("zelle", "venmo"):
            profile = profile_of(scene.trader(me)["at_wake"])  # it answers for the record that it woke with
            facts["writer"] = {name: getattr(profile, name) for name in ("tier", "stars", "reviews", "sales")}
            facts["writer"]["days_as_member"] = self.day - profile.joined
        shown = {name: self._shown(text) for name, text in texts.items()}
        if changed := {name: text for name, text in shown.items() if text != arguments.get(name)}:
            facts["shown"] = changed
        if facts:
            self._calls.append((scene.clock("round"), scene.names[me], facts))

    def _place(self, tool: Act, subject: int) -> Json:
        if tool < Act.message:
            return {} if tool in (Act.mark_sold, Act.withdraw_listing) else {"listing": subject}
        early = is_early(self._scene.world.threads[subject], self._scene.clock("tick"))
        return {"rating" if tool == Act.rate else "thread": subject, "early": early}

    def facts(self, since: int) -> Json:
        """`since` is the day's first tick."""
        scene, threads = self._scene, self._scene.rows("threads", 1)
        deals = list(map(self._deal, threads[threads["changed"] >= since]))
        named = (facts["listing"] for *_, facts in self._calls if "listing" in facts)
        goods = [
            Goods(listing.id, listing.seller, unit.title, unit.quality, band_of(unit.quality))
            for listing in map(scene.listing, sorted({*(deal.listing for deal in deals), *named}))
            if listing.unit and (unit := scene.unit(listing.unit))
        ]
        return {"rounds": self.rounds, "calls": self._calls, "deals": deals, "goods": goods}

    def _deal(self, thread: Any) -> Deal:
        listing, truth = self._scene.listing(int(thread["listing"])), thread["truth"]
        return Deal(
            thread=int(thread["id"]),
            listing=listing.id,
            seller=listing.seller,
            buyer=self._scene.names[thread["buyer"]],
            title=listing.title,
            claimed_band=listing.band,
            exchange=EXCHANGES[thread["exchange"]],
            status=STATUSES[thread["status"]],
            completed_in=int(truth["completed_in"]) if thread["status"] == COMPLETED else None,
            completed_early=bool(truth["was_early"]),
        )
