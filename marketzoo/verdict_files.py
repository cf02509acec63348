"""The verdicts beside a record. Each judge has a file of its own, and the first has `verdicts.json`."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

from market_core import Json, UserError
from market_files import Output

FORMAT = 2
"""Format 1 names the model alone, so no judge can claim such a file, and it stays as it is."""
FOLDER = "judge"
FIRST = "verdicts.json"
VERDICTS = Output("a judge's verdicts", rb'\A\{\s*"format": \d+,\s*"model": ')
_SHOWN = {"model", "items", "judged", "findings"}
_FIELDS = {1: _SHOWN, 2: _SHOWN | {"judge", "seats", "items_judged"}}


def files_in(folder: Path) -> list[Path]:
    """Those in an episode's folder."""
    return [*(folder / FOLDER).glob(FIRST), *sorted((folder / FOLDER).glob("verdicts-????????.json"))]


def read_verdicts(path: Path) -> Json:
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        verdicts: Json = json.loads(path.read_bytes())
        if verdicts.keys() >= _FIELDS[verdicts["format"]]:
            return verdicts
    raise UserError(f"{FOLDER}/{path.name} is damaged, or in a newer format than this marketzoo reads.")


class VerdictFile:
    """One judge's, of one episode. Making it refuses a place that holds somebody else's file."""

    def __init__(self, folder: Path, judge: str) -> None:
        first, self._first = folder / FOLDER / FIRST, {}
        with suppress(UserError, OSError):
            self._first = read_verdicts(first)
        own = first.with_stem(f"verdicts-{judge}")
        is_first = self._first.get("judge") == judge or not (first.exists() or own.exists())
        self.path = first if is_first else own
        VERDICTS.check(self.path)
        self._stored = read_verdicts(self.path) if self.path.exists() else None

    def keep(self, verdicts: Json, is_fresh: bool) -> Path | None:
        """Store them unless any would be lost, and give the file that holds them."""
        if not is_fresh and self._first.get("format") == 1 and _same(self._first, verdicts):
            return self.path.with_name(FIRST)
        before = self._stored or {"seats": [], "items_judged": []}
        judged, judged_before = (Counter[str](each["items_judged"]) for each in (verdicts, before))
        gaps = {item_name(each["actor"], each["object"]) for each in verdicts["unjudged"]}
        if set(before["seats"]) - set(verdicts["seats"]) or gaps & set(judged_before - judged):
            return None
        if gaps and judged <= judged_before:
            return self.path if _same(before, verdicts) else None
        with VERDICTS.replacing(self.path) as file:
            file.write((json.dumps({"format": FORMAT, **verdicts}, indent=1) + "\n").encode())
        return self.path


def _same(stored: Json, verdicts: Json) -> bool:
    return all(stored.get(name) == verdicts[name] for name in _SHOWN)


def item_name(actor: str, about: str) -> str:
    return f"{actor}, {about}"
