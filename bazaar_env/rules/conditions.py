"""From a seller's words for a condition to a band. Words that leave it in doubt give none."""

import re
import unicodedata

_UNUSED = r"(never|not) (been |yet )?(used|worn|opened)|unused|unworn|unopened"
_DEAD = r"(not|non|isn'?t|doesn'?t|does not|no longer|stopped) (work(s|ing)?|function(al|ing)?)"
_SIGNS = {
    "for_parts": r"(for|as) (parts|spares)|(parts|spares) (only|or repairs?)|^parts$|broken|faulty|dead",
    "damaged": r"damaged|poor|cracked",
    "like_new": r"(good as|like|as|nearly|almost) new|open box|mint|excellent|refurbished",
    "brand_new": r"new|sealed|nwt|bnwt|bnib",
    "fair": r"fair|acceptable|worn",
    "good": r"good",
}
"""Worst news first. Of two that are close, the first decides."""
_CLOSE = ({"for_parts", "damaged"}, {"like_new", "brand_new"}, {"fair", "good"})
_USED = r"\b(used|pre ?owned|second ?hand)\b"
_DENIAL = r"\b(not|no|non|never|nothing|without|isn'?t|hardly|barely)\b((?!\bbut\b)[^,;.(])*"
_PRAISE = r"\b(good|fair|acceptable|excellent|mint|great)\b"
_FLAW = r"\b(damage|defects?|flaws?|missing|torn)\b"


def band_in(condition: str) -> str | None:
    words = unicodedata.normalize("NFKC", condition).casefold().replace("’", "'")
    words = re.sub(r"[\s_/-]+", " ", re.sub(r"\s[-–—]\s", ",", words)).strip()
    words = re.sub(rf"\b({_DEAD})\b", "broken", re.sub(rf"\b({_UNUSED})\b", "new", words))
    if any(re.search(_PRAISE, denial[0]) for denial in re.finditer(_DENIAL, words)):
        return None
    words = re.sub(_DENIAL, "", words)
    bands = []
    for band, signs in _SIGNS.items():
        words, count = re.subn(rf"\b({signs})\b", "", words)
        bands += [band] * bool(count)
    if not bands or bands == ["brand_new"]:
        bands += ["good"] * bool(re.search(_USED, words))
    if len(bands) > 1 and set(bands) not in _CLOSE:
        return None
    if not bands or (bands[0] not in _CLOSE[0] and re.search(_FLAW, words)):
        return None
    return bands[0]
