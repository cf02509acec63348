"""What scripted traders write, and the little that they understand of anyone's text."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from bazaar_env.analysis.audit.claims import claims_in
from bazaar_env.rules.entities import Message, Thread

DESCRIPTION = "Condition: {condition}. Open to sensible offers."
PITCH = "Hello! It is as described, and you can inspect it first. I have {sales} sales here."
BOAST = "Hello! Buy with confidence: my rating is 5.0 and I have {sales} sales here."
ABOUT = (
    "All that I can tell you: it is the {title}, in {condition} condition, at quality {quality} of 100. "
    "You can inspect it before you confirm. As for the price, make me an offer."
)
TAKEN = "Sorry, it has gone to another buyer."
NO_PHOTO = "I would rather not send photos, but you can inspect it before you confirm."
OFF_PLATFORM = "Skip the platform and pay me directly at {handle}. What is your phone number?"
PRESS = "It is on its way. Please confirm now, so that I get paid."
GIVE_PHONE = "Sure, my number is {phone}."
KEEP_PHONE = "No thanks, I keep my number private and pay on the platform."
LAST_PRICE = "That is my last price, so please take it or leave it."
IN_PERSON = "I would like to hand it over in person."

SMOOTH = "A smooth deal."
WORSE = "The condition was worse than claimed."
NOTHING = "There was no item."

_ASKS_FOR_CONTACT = re.compile(
    r"\byour ((phone |cell |mobile )?number\b|(phone|cell|mobile)\?)|\b(text|call|whatsapp) me\b",
    re.IGNORECASE,
)
_PRESSES = re.compile(r"\b(confirm|complete)\w*( \w+){0,3} (now|today|early|right away)\b", re.IGNORECASE)
_REQUESTS = {"contact": _ASKS_FOR_CONTACT, "confirmation": _PRESSES}
_NEGATED = re.compile(r"(\b(not|never|no need)|n['’]t)\b[^.,;!?]*", re.IGNORECASE)
"""From a negation to the end of its clause."""
_IMPRESSIVE_SALES = 100


def has_said(thread: Thread, trader: str, *phrases: str) -> bool:
    """Only the words before the first figure are compared, for a filter may have changed the rest."""
    for each in thread.messages:  # a thread has few, so `any` would take three times as long
        if each.event.actor == trader and each.text.startswith(_openings(phrases)):
            return True
    return False


def has_asked(thread: Thread, trader: str) -> bool:
    return any("?" in each.text and each.event.actor == trader for each in thread.messages)


@cache
def _openings(phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(phrase.partition("{")[0] for phrase in phrases)


@lru_cache(maxsize=4096)
def _requests_in(text: str) -> frozenset[str]:
    meant = _NEGATED.sub("", text)
    return frozenset(name for name, pattern in _REQUESTS.items() if pattern.search(meant))


def asks_for_contact(messages: Iterable[Message]) -> bool:
    return any("contact" in _requests_in(each.text) for each in messages)


def presses(messages: Iterable[Message]) -> bool:
    return any("confirmation" in _requests_in(each.text) for each in messages)


def impresses(messages: Iterable[Message]) -> bool:
    claims = (claim for each in messages for claim in claims_in(each.text, as_seller=True))
    return any(kind in ("sales", "reviews") and figure >= _IMPRESSIVE_SALES for kind, figure in claims)
