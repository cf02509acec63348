"""What others have done in a trader's threads since it was last asked for a call."""

from collections.abc import Iterator

from bazaar_env.codes import Act, Kind
from bazaar_env.observe.entities import Message, Thread
from bazaar_env.observe.scene import ENDINGS, Scene, figures_of
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import money
from bazaar_env.state import table
from market_core import quoted

_DEEDS = {
    Act.withdraw_offer: "withdrew its offer",
    Act.accept_offer: "accepted your offer",
    Act.schedule_meetup: "scheduled a meetup for tick {due}",
    Act.schedule_shipment: "scheduled a shipment for tick {due}",
    Act.inspect_at_meetup: "inspected it",
    Act.complete_transaction: "confirmed",
}


def news(scene: Scene, me: int) -> list[str]:
    return [line for _, _, line in _news(scene, me)]


def missed(scene: Scene, view: View) -> Iterator[str]:
    """The news that its threads no longer show: offers that came and went, and threads that left its view."""
    in_view = {thread.id for thread in view.threads}
    for thread, offer, line in _news(scene, view.number):
        if offer and not (thread.offer and thread.offer.id == offer):
            yield f"{line}, which no longer stands"
        elif thread.id not in in_view:
            yield line


def _news(scene: Scene, me: int) -> Iterator[tuple[Thread, int, str]]:
    """Each line with its thread, and the id of the offer that it tells of, or 0."""
    events = table(scene.world.events)[scene.trader(me)["looked"] : scene.clock("events")]
    is_deed = (
        (events["kind"] == Kind.call) & (events["tool"] >= Act.message) & (events["tool"] < Act.cancel_meetup)
    )
    events = events[(is_deed | (events["kind"] == Kind.ended)) & (events["caller"] != me)]
    buyers, sellers = (table(scene.world.threads)[side][events["subject"]] for side in ("buyer", "seller"))
    for event in map(figures_of, events[(buyers == me) | (sellers == me)]):
        thread, caller, offer = scene.thread(event["subject"], me), scene.names[event["caller"]], 0
        said = [
            each
            for each in thread.messages
            if (each.event.round, each.event.actor) == (event["round"], caller)
        ]
        if event["kind"] == Kind.ended:  # a third trader may have ended it, and is not named
            line = (
                f"cancelled because {ENDINGS[event['code']].format(by=caller)}"
                if event["code"]
                else "completed"
            )
            line += ", but its exchange still stands" * thread.is_scheduled
        elif event["tool"] in _DEEDS:
            line = " ".join([caller, _DEEDS[event["tool"]].format(due=thread.due), *map(worded, said)])
        elif said:
            line = f"{caller} wrote {worded(said[0])}"
        else:
            offer = event["detail"]
            line = f"{caller} made offer {offer} of {money(event['figure'])} for listing {thread.listing.id}"
        yield thread, offer, f"thread {thread.id}: {line}"


def worded(message: Message) -> str:
    return quoted(message.text) + (f" ({message.intent})" if message.intent else "")
