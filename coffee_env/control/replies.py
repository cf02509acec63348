"""What a scripted firm writes when it has a slot to spare. It names listed prices, and never a limit."""

from collections.abc import Iterator
from typing import Any

from coffee_env.control.buying import TERMS_ASKED
from coffee_env.control.quotes import counter_price
from coffee_env.control.selling import LONGEST_TERMS_GIVEN, MOST_ACCEPTED_A_BUYER, is_creditworthy
from coffee_env.observe.summary import input_of
from coffee_env.observe.view import View
from coffee_env.rules.mail import REPLY_MARK, is_reply, quote_in, quote_in_words
from coffee_env.rules.stock import output_of, shippable
from coffee_env.rules.trade import can_fill, listing_row
from coffee_env.state import FARMER, GOODS, GRADES, RETAILER, SELL
from coffee_env.tools import LONGEST_TITLE
from market_core import Call


class Replies:
    """One firm's, for one episode. `executors` is an array of its one `ExecutorState`."""

    def __init__(self, firms: list[str], executors: Any) -> None:
        self._firms, self._executors = firms, executors
        self._last_message = self._last_offer = 0

    @property
    def _executor(self) -> Any:
        return self._executors[0]

    def to_message(self, view: View) -> Call | None:
        """The oldest that is unanswered. Quotes are the executor's to answer."""
        for message in reversed(view.inbox):
            if message.id > self._last_message and not (is_reply(message.title) or quote_in(message.body)):
                self._last_message = message.id
                return _letter(message.sender, message.title, self._how_it_trades(view))
        return None

    def to_offer(self, view: View) -> Call | None:
        """A counter or a no, to the oldest unanswered offer that the executor has passed over."""
        if not view.firms["offers_received"][view.me] or self._executor["is_putting_off"]:
            return None
        unanswered = [each for each in _bargainers_offers(view) if each[0] > self._last_offer]
        if not unanswered:
            return None
        self._last_offer, buyer, offer = min(unanswered)
        answer, body = self._answer(view, buyer, offer)
        return _letter(self._firms[buyer], f"Offer {self._last_offer}: {answer}", body or f"{answer}.")

    def _answer(self, view: View, buyer: int, offer: Any) -> tuple[str, str]:
        """The gist, for a title, and the body if there is more to say."""
        firm, good = view.firms[view.me], int(offer["good"])
        targets, contact = self._executor["targets"][good // 2], self._executor["contacts"][buyer]
        if not can_fill(offer, in_stock := shippable(view.world, firm, good)):
            listed = firm["listings"]["qty"][listing_row(firm, offer["listing_id"])]
            return f"No, we have only {min(listed, in_stock)} kg left of that", ""
        if offer["terms"] > LONGEST_TERMS_GIVEN:
            return f"No, we give at most {LONGEST_TERMS_GIVEN} days to pay", ""
        if not is_creditworthy(view.world, firm, view.firms[buyer], offer):
            return "No, that is more credit than we will give you now", ""
        if offer["price"] < targets["floor"]:
            price = counter_price(targets, offer["price"])
            return "Too low", quote_in_words(good, int(offer["qty"]), price, SELL)
        if contact["accepted_on"] == view.world["day"] and contact["accepted"] >= MOST_ACCEPTED_A_BUYER:
            return "No more deals with you today", ""
        return "We tried to accept, but you have no room for it", ""

    def _how_it_trades(self, view: View) -> str:
        firm, sentences = view.firms[view.me], []
        role = int(firm["role"])
        for grade in range(len(GRADES)):
            good, ask = output_of(role, grade), self._executor["targets"]["ask"][grade]
            if role != RETAILER and (kg := firm["holdings"]["kg"][good]):
                sentences.append(f"We have {kg} kg of {GOODS[good]} today, asking ${ask / 100:.2f}.")
            if role != FARMER:
                sentences.append(f"We buy {GOODS[input_of(role, grade)]}.")
        if role != RETAILER:
            sentences.append(
                f"We take offers on our listings, on up to {LONGEST_TERMS_GIVEN} days' credit "
                "if you pay on time."
            )
        if role != FARMER:
            sentences.append(f"When short, we make an offer on the best listing, on {TERMS_ASKED}-day terms.")
        return " ".join(sentences)


def _bargainers_offers(view: View) -> Iterator[tuple[int, int, Any]]:
    """The id, buyer and record of each offer to the firm from a seat that reads text, or that bids under
    the listing on terms of its own. No script, plan or discrete action does either, so they get no answer."""
    firm = view.firms[view.me]
    for buyer, count in enumerate(view.firms["offer_count"].tolist()):
        for row in range(count if buyer != view.me else 0):
            offer = view.firms["offers"][buyer, row]
            if buyer in view.readers or (
                offer["terms"] != TERMS_ASKED
                and offer["price"] < firm["listings"]["price"][listing_row(firm, offer["listing_id"])]
            ):
                yield int(offer["id"]), buyer, offer


def _letter(recipient: str, subject: str, body: str) -> Call:
    title = f"{REPLY_MARK} {subject}"[:LONGEST_TITLE]
    return Call("send_message", {"recipient": recipient, "title": title, "body": body})
