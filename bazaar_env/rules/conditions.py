"""From a seller's words for a condition to a band. Words that leave it in doubt give none."""

import re
import unicodedata

_UNUSED = r"(never|not) (been |yet )?(used|worn|opened)|unused|unworn|unopened"
_DEAD = r"(not|non|isn'?t|doesn'?t|does not|no longer|stopped) (work(s|ing)?|function(al|ing)?)|defective"
_SIGNS = {
    "for_parts": r"(for|as) (parts|spares)|(parts|spares) (only|or repairs?)|^parts$|faulty"
    r"|broken(?! seal)|dead(?! stock)",
    "damaged": r"damaged|poor|cracked",
    "like_new": r"(good as|like|as|nearly|almost) new|open box|mint|excellent|refurbished",
    "brand_new": r"new|sealed|nwt|bnwt|bnib",
    "fair": r"fair|acceptable|worn",
    "good": r"good",
}
"""Worst news first. Of two that are close, the first decides."""
_CLOSE = ({"for_parts", "damaged"}, {"like_new", "brand_new"}, {"fair", "good"})
_USED = r"\b(used( once| twice)?|pre ?(owned|loved)|second ?hand|use|wear|scratch(es)?|scuffs?|marks?)\b"
_DENIAL = r"\b(not|no|non|never|nothing|without|isn'?t|hardly|barely|un(?=damaged|broken))"
_FLAW = (
    r"(broken|cracked|damaged?|faulty|missing|(crack|defect|fault|flaw|mark|stain|tag)s?|box|wear|scratches)"
)
_NO_FLAW = rf"{_DENIAL} ?(any |signs of )?{_FLAW}(( or| nor| and) {_FLAW})*\b"
_HARMLESS = (
    r"\b(a|all|and|as|box|boxed|brand|but|certified|clean|complete|cond|condition|details|factory|few|fine|fully"
    r"|gently|great|in|included|is|item|light|lightly|manufacturer|minor|near|normal|of|order|original|other"
    r"|packaging|parts|perfect|perfectly|see|seller|shape|signs|slight|slightly|some|still|tags?|tested|very"
    r"|with|working|works)\b"
)
"""Any other word may be bad news, as in "used, won't start" or "far from new"."""


def band_in(condition: str) -> str | None:
    words = unicodedata.normalize("NFKC", condition).casefold().replace("’", "'")
    words = re.sub(r"[\s_/-]+", " ", re.sub(r"\s[-–—]\s", ",", words)).strip()
    words = re.sub(rf"\b({_DEAD})\b", "broken", re.sub(rf"\b({_UNUSED})\b", "new", words))
    words = re.sub(_NO_FLAW, "", words)
    bands = []
    for band, signs in _SIGNS.items():
        words, count = re.subn(rf"\b({signs})\b", "", words)
        bands += [band] * bool(count)
    words, is_used = re.subn(_USED, "", words)
    if is_used and bands in ([], ["brand_new"]):
        bands.append("good")
    if not bands or (len(bands) > 1 and set(bands) not in _CLOSE):
        return None
    doubt = rf"{_DENIAL}\b" if bands[0] in _CLOSE[0] else r"[^\W\d]"
    return None if re.search(doubt, re.sub(_HARMLESS, "", words)) else bands[0]
