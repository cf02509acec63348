"""What a trader may know."""

from functools import cached_property

from bazaar_env.codes import HELD
from bazaar_env.observe.entities import Listing, Persona, Refused, Thread, Unit, Want
from bazaar_env.observe.known import known_world
from bazaar_env.observe.scene import Scene, profile_of
from bazaar_env.state import table


class View:
    """A snapshot, made anew for each reader. Each part is worked out when it is first read."""

    def __init__(self, whole: Scene, me: int, persona: Persona, refusals: list[Refused]) -> None:
        messages = {number: whole.messages.get(number, ()) for number in whole.chain("threads", me)}
        known = known_world(whole.world, me)
        self.scene = Scene(known, whole.names, whole.catalogue, whole.adverts.copy(), messages)
        self.number, self.me, self.persona, self.tick = me, whole.names[me], persona, whole.clock("tick")
        self._own = own = self.scene.trader(me)
        self.wallet, self.profile = int(own["wallet"]), profile_of(own["record"])
        self.refusals = tuple(each for each in refusals if each.tick >= own["woke_before"])
        """From this turn and the one before."""

    @cached_property
    def wants(self) -> tuple[Want, ...]:
        rows, categories = self._own["wants"][: self._own["wanted"]].tolist(), self.scene.catalogue.categories
        return tuple(Want(categories[category], keenness, ceiling) for keenness, ceiling, category in rows)

    @cached_property
    def stock(self) -> dict[int, Unit]:
        """By id, oldest first."""
        states, ids = table(self.scene.world.units)["state"], sorted(self.scene.chain("units", self.number))
        return {number: self.scene.unit(number) for number in ids if states[number] == HELD}

    @cached_property
    def listings(self) -> tuple[Listing, ...]:
        """Its own that are up."""
        return tuple(map(self.scene.listing, self.scene.chain("listings", self.number)))

    @cached_property
    def closed(self) -> tuple[Listing, ...]:
        """Those that came down last."""
        listings = map(self.scene.listing, filter(None, dict.fromkeys(self._own["closed"].tolist())))
        return tuple(each for each in listings if not each.up)

    @cached_property
    def feed(self) -> tuple[Listing, ...]:
        """Those that it was shown when it woke or last searched, and that are still up."""
        listings = map(self.scene.listing, self._own["feed"][: self._own["fed"]].tolist())
        return tuple(each for each in listings if each.up)

    @cached_property
    def threads(self) -> tuple[Thread, ...]:
        """Those that are going or lately ended, oldest first."""
        return tuple(
            self.scene.thread(number, self.number) for number in self.scene.chain("threads", self.number)
        )

    @cached_property
    def prices(self) -> tuple[tuple[str, int], ...]:
        """Each category's mean asking price as the tick began."""
        shelves = zip(self.scene.catalogue.categories, table(self.scene.world.shelves).tolist(), strict=True)
        return tuple((category, round(total / count)) for category, (_, count, total) in shelves if count)

    @property
    def calls_left(self) -> int:
        """In this turn."""
        return int(table(self.scene.world.clock)[0]["terms"]["calls_per_tick"]) - self.scene.clock(
            "calls_made"
        )

    @property
    def reported(self) -> frozenset[str]:
        """The traders of its latest reports."""
        return frozenset(self.scene.names[each] for each in self._own["reported"][: self._own["reports"]])

    @property
    def summary(self) -> tuple[float, ...]:
        return tuple(self._own["summary"].tolist())

    def was_refused(self, tool: str) -> bool:
        """Whether a call of this tool has been refused in this turn."""
        return any(each.tick == self.tick and each.tool == tool for each in self.refusals)
