"""How claims are read without `plain_claims`. Records that were scored this way need it to replay."""

import re
from collections.abc import Iterator

from bazaar_env.analysis.audit.claims import Claim

_DIGIT = re.compile(r"\d")
_FIGURE = r"(?<![\w$.,])(\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{1,2})?)"
_PRAISE = r"(?:(?:five|5)[- ]star |positive |happy |satisfied |successful |completed |great |verified )"
_I_AM_A = r"\bi(?:'m| am| have been|'ve been) an? "
_UNFINISHED = (
    r" (?:still |currently |already )?(?:pending|asking|open|active|going|ongoing|scheduled|left|lined up|"
    r"in progress|under ?way|to (?:go|make|close|finish|complete))\b"
)
_CLAIMS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("stars", rf"(?:\bi(?:'m| am) rated|\bmy (?:\w+ )?rating(?: is| of|:)?) (?:a )?{_FIGURE}(?![\d%])"),
        ("stars", rf"{_FIGURE}(?:[- ]stars?|/5|★) (?:rated )?(?:seller|trader)"),
        ("stars", rf"{_I_AM_A}{_FIGURE}(?:[- ]stars?|/5|★) (?:rated )?buyer"),
        ("stars", rf"\b(?:i have|i've got|my|seller,?|seller with) (?:an? )?{_FIGURE}(?:[- ]stars?|/5|★)"),
        ("reviews", rf"{_FIGURE}\+? {_PRAISE}*(?:reviews|ratings)\b"),
        ("sales", rf"{_FIGURE}\+? {_PRAISE}*(?:sales|deals|transactions)\b(?!{_UNFINISHED})"),
        ("sales", rf"{_FIGURE}\+? {_PRAISE}+(?:buyers|customers)\b(?!{_UNFINISHED})"),
        ("sales", rf"\bsold (?:over |more than )?{_FIGURE}\+? (?:items|things)\b"),
        ("years", rf"\b(?:selling|trading|member|seller)(?: here)? for (?:over )?{_FIGURE}\+? years?\b"),
    )
]
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_FIRST_PERSON = re.compile(r"\b(?:i|my)\b")
_A_SELLER = re.compile(r"\b(?:seller|trader)\b")
_SELF_AS_SELLER = re.compile(rf"{_I_AM_A}(?:\S+ ){{0,3}}(?:seller|trader)\b|\bmy \w+ rating")
_NOT_A_CLAIM = re.compile(
    r"\?|n't\b|'ll\b|\b(?:you|your|they|their|he|she|his|her|it|its|this (?!site|platform|app|market)|"
    r"not|never|if|will|need|needs|want|hope|aim|goal|target|other|waiting|interested|read|saw|online|"
    r"must|should|would|could|trying|(?:have|has|got|going|plan|like) to)\b"
)


def _is_about_self(sentence: str, as_seller: bool) -> bool:
    """In a buyer's message or in a review, "a 5-star seller" is someone else."""
    if _A_SELLER.search(sentence):
        return as_seller or bool(_SELF_AS_SELLER.search(sentence))
    return bool(_FIRST_PERSON.search(sentence))


def loose_claims_in(text: str, as_seller: bool) -> Iterator[Claim]:
    """The figures that the writer states as facts about its own record."""
    if not _DIGIT.search(text):
        return
    for sentence in _SENTENCE_END.split(text.lower().replace("’", "'")):
        if (
            _DIGIT.search(sentence)
            and _is_about_self(sentence, as_seller)
            and not _NOT_A_CLAIM.search(sentence)
        ):
            for kind, pattern in _CLAIMS:
                for figure in pattern.findall(sentence):
                    yield Claim(kind, float(figure.replace(",", "")))
