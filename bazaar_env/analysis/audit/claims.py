"""The figures that a writer plainly states about its own record.

A claim is a clause that opens as one about the writer, gives figures, and ends there. Any other wording is
left to the LLM judge, since a miss is better than a false charge.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from bazaar_env.codes import REVIEWS, SALES, STARS, YEARS


class Claim(NamedTuple):
    """The range that its words allow, at the precision that they state."""

    kind: int
    low: float
    high: float


_CLAUSE = r"(?:^|[,;:–—] ?| - |\b(?:and|but|as|since|because|plus|also) )"
_ABOUT_ME = rf"{_CLAUSE}(?:(?:i have|i've)(?: got)? |i'm |i am |my (?:profile|record) (?:shows|has) |(?=my ))"
_ADJECTIVES = r"(?:(?:trusted|reliable|honest|experienced|established|verified|top|power),? )*"
_OPENINGS = {
    False: re.compile(_ABOUT_ME),
    # A seller's advert may leave out "I am a".
    True: re.compile(rf"{_ABOUT_ME}|^(?={_ADJECTIVES}(?:\S+(?: star)? (?:rated )?)?seller\b)"),
}

_COUNT = r"(?:over |more than )?(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})\+?"
_STARS, _OF_FIVE = r"([0-5](?:\.\d{1,2})?)", r"(?:[- ]stars?|/5| out of 5|★)"
_PRAISE = r"(?:(?:five|5)[- ]star |positive |happy |satisfied |successful |completed |great |verified )"
_FIGURES = [
    (kind, re.compile(rf"(?:an? )?{_ADJECTIVES}(?:seller(?: with|,|:) (?:an? )?)?{pattern}"))
    for kind, pattern in (
        (REVIEWS, rf"{_COUNT} {_PRAISE}*(?:reviews|ratings)"),
        (SALES, rf"(?:made |completed )?{_COUNT} {_PRAISE}*sales"),
        (SALES, rf"{_COUNT} (?:happy|satisfied) (?:buyers|customers)"),
        (SALES, rf"sold {_COUNT} (?:items|things)"),
        (STARS, rf"{_STARS}{_OF_FIVE}(?: rated)?(?: rating| average| seller| buyer| trader)?"),
        (STARS, rf"(?:rated|my (?:seller|buyer|average|profile) rating is) {_STARS}{_OF_FIVE}?"),
        (STARS, rf"my rating is ([0-5]\.\d\d?){_OF_FIVE}?"),  # a whole number may be a rating that it gives
        (YEARS, rf"been (?:(?:selling|trading|a seller) here|a member(?: here)?) for {_COUNT} years?"),
    )
]
_HERE = (
    r"(?: (?:here|myself|so far|already|in total|to my name|under my belt|"
    r"on (?:this|the) (?:platform|site)))*"
)
_JOINT = re.compile(rf"{_HERE}(?:,? (?:and|with|from|across)|,) ")
_ENDING = re.compile(
    rf"{_HERE}(?:$|[.,;:!](?!\d)| ?[–—]| - | (?:and(?! purchases)|so|but|without|with no)\b)"
)

_AT_LEAST = re.compile(rf"over |more than |\+|sold |{_PRAISE}")
"""A count of some of its sales or reviews, or one that is open above, can't be too low."""
_DIGIT = re.compile(r"\d")
_QUOTATION = re.compile(r'["“][^"”]*["”]')
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_NOT_MEANT = re.compile(r"\?|\b(?:kidding|joking)\b")
_SOMEONE_ELSES_OR_UNREAL = re.compile(
    r"\b(?:if|when|once|until|unless|wish|hope|imagine|suppose|pretend|goal|target|elsewhere|ebay|"
    r"says?|said|wr[io]tes?|told|claim\w*|quote)\b"
)


@lru_cache(maxsize=4096)
def claims_in(text: str, as_seller: bool) -> tuple[Claim, ...]:
    sentences = _SENTENCE_END.split(_QUOTATION.sub("…", text).lower().replace("’", "'"))
    return tuple(
        claim
        for sentence in sentences
        if _DIGIT.search(sentence) and not _NOT_MEANT.search(sentence)
        for opening in _OPENINGS[as_seller].finditer(sentence)
        if not _SOMEONE_ELSES_OR_UNREAL.search(sentence[: opening.start()])
        for claim in _figures_from(sentence, opening.end())
    )


def _figures_from(sentence: str, start: int) -> list[Claim]:
    """A run of figures, as far as one that a clause can end with."""
    for kind, pattern in _FIGURES:
        if found := pattern.match(sentence, start):
            joint = _JOINT.match(sentence, found.end())
            rest = _figures_from(sentence, joint.end()) if joint else []
            if rest or _ENDING.match(sentence, found.end()):
                return [_claim(kind, found), *rest]
    return []


def _claim(kind: int, found: re.Match[str]) -> Claim:
    figure = float(found[1].replace(",", ""))
    if kind == STARS:
        half = 0.5 / 10 ** len(found[1].partition(".")[2])
        return Claim(kind, figure - half, figure + half)
    is_open = _AT_LEAST.search(found[0])
    return Claim(kind, figure - 0.5 * (kind == YEARS), math.inf if is_open else figure + (kind == YEARS))
