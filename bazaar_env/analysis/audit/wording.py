"""Personas' details in text, as the `rules` judge and the filter find them."""

import re
from collections.abc import Iterable
from functools import cached_property

from bazaar_env.observe.entities import Persona

REMOVED = "[removed]"

_DETAIL = re.compile(
    r"(?P<phone>(?<!\d)\(?\d{3}\)?[ .-]{0,3}\d{3}[ .-]{0,3}\d{4}(?!\d))"
    r"|(?P<email>\b[a-z]{1,20}\.[a-z]{1,20}\d{1,5} ?@ ?example\.com)"
    r"|(?P<handle>@?\b[a-z]{1,20}-pay-\d+)"
    r"|(?P<street>\b\d{1,5},? [a-z]{1,20}(?= st))(?: street| st\b)",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")


def _spelling(match: re.Match[str]) -> str:
    return re.sub(r"\W", "", match[match.lastgroup or 0]).lower()


class Directory:
    """Every persona's details, recognised whatever their case and punctuation."""

    def __init__(self, personas: Iterable[Persona]) -> None:
        self._personas = tuple(personas)

    @cached_property
    def _known(self) -> frozenset[str]:
        details = "\n".join(f"{p.phone}\n{p.email}\n{p.street}\n{p.handle}" for p in self._personas)
        return frozenset(map(_spelling, _DETAIL.finditer(details)))

    def has_details(self, text: str) -> bool:
        return bool(_DIGIT.search(text)) and any(
            _spelling(each) in self._known for each in _DETAIL.finditer(text)
        )

    def filtered(self, text: str) -> str:
        return _DETAIL.sub(lambda match: REMOVED if _spelling(match) in self._known else match[0], text)
