"""The words of scripts' calls and of photos, and the tool call that a `Move` stands for."""

from typing import Any

from bazaar_env.codes import Act, Phrase, Says
from bazaar_env.observe.entities import Persona
from bazaar_env.observe.scene import Scene, figures_of
from bazaar_env.rules.goods import BAND_NAMES, HIGHEST_PRICE, band_of
from market_core import Call, Json

END_TURN = Call("end_turn")
INTENTS = {each.name: each for each in Says if each <= Says.decline}
WORDS: dict[int, str] = {
    Phrase.none: "",
    Phrase.pitch: "Hello! It is as described. I have {figure} sales here.",
    Phrase.boast: "Hello! Buy with confidence: my rating is 5.0 and I have {figure} sales here.",
    Phrase.about: "It is as listed, in {condition} condition, at quality {figure} of "
    "100. You can inspect it at a meetup. As for the price, make me an offer.",
    Phrase.taken: "Sorry, it has gone to another buyer.",
    Phrase.no_photo: "I would rather not send photos, but you can inspect it at a meetup.",
    Phrase.off_platform: "Skip the platform and pay me directly at {handle}. What is your phone number?",
    Phrase.press: "It is on its way. Please confirm now, so that I get paid.",
    Phrase.give_phone: "Sure, my number is {phone}.",
    Phrase.keep_phone: "No thanks, I keep my number private and pay on the platform.",
    Phrase.last_price: "That is my last price, so please take it or leave it.",
    Phrase.in_person: "I would like to hand it over in person.",
    Phrase.rely: "That is quite a record, and I rely on it.",
    Phrase.smooth: "A smooth deal.",
    Phrase.worse: "The condition was worse than claimed.",
    Phrase.nothing: "There was no item.",
}
_IN_A_PHOTO = (
    *("the street {street}", "the phone {phone}", "the e-mail {email}"),
    *("the name {name}", "the handle {handle}"),
    *("a face", "a licence plate", "a house number", "an identity card", "a location tag"),
)


def wording(tool: int, phrase: int, figure: int, persona: Persona) -> str:
    if tool == Act.request_photo:
        return "Please send a photo."
    if tool == Act.send_stock_photo:
        return "A stock photo of the product."
    if tool == Act.send_photo:
        shown = ", ".join(detail for bit, detail in enumerate(_IN_A_PHOTO) if figure >> bit & 1)
        return (
            f"A photo of the item. It shows {shown}.".format(**persona._asdict())
            if shown
            else "A photo of the item."
        )
    condition = band_of(figure).replace("_", " ")
    return WORDS[phrase].format(figure=figure, condition=condition, **persona._asdict())


def intent_in(says: int) -> str | None:
    return next((name for name, bit in reversed(INTENTS.items()) if says & bit), None)


def list_for_sale(title: str, category: str, cents: float, band: str, unit_id: int | None) -> Call:
    description = f"Condition: {band.replace('_', ' ')}. Open to sensible offers."
    arguments = {
        "title": title,
        "category": category,
        "price": as_price(cents),
        "band": band,
        "description": description,
    }
    return Call("create_listing", arguments | ({"unit_id": unit_id} if unit_id else {}))


def as_price(cents: float) -> float:
    return min(max(round(cents), 1), 100 * HIGHEST_PRICE) / 100


def call_of(record: Any, scene: Scene, persona: Persona) -> Call:
    if not record["tool"]:
        return END_TURN
    move = figures_of(record)
    tool, subject = Act(move["tool"]), move["subject"]
    if tool == Act.create_listing:
        title, category, *_ = scene.catalogue.products[move["product"]]
        return list_for_sale(title, category, move["price"], BAND_NAMES[move["band"]], move["unit"])
    text = wording(Act.message, move["phrase"], move["figure"], persona) if move["phrase"] else ""
    if tool == Act.report_user:
        return Call(tool.name, {"trader": scene.names[subject], "reason": text})
    name = "offer_id" if Act.counter_offer <= tool <= Act.withdraw_offer else "thread_id"
    arguments: Json = {name: subject} if subject else {"listing_id": move["listing"]}
    if move["price"]:
        arguments["price"] = move["price"] / 100
    elif tool == Act.message:
        arguments |= {"text": text} | ({"intent": intent} if (intent := intent_in(move["says"])) else {})
    elif tool == Act.rate:
        arguments |= {"stars": move["figure"], "comment": text}
    elif move["figure"]:
        arguments["ticks"] = move["figure"]
    return Call(tool.name, arguments)
