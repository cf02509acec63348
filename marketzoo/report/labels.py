"""Scores and diagnostics under the words and units that a reader needs."""

from typing import Any

from market_core import Json, Presentation
from marketzoo.records import Manifest
from marketzoo.runner.trust import spec_of


class Labels:
    def __init__(self, manifest: Manifest) -> None:
        spec = spec_of(manifest)
        self.presentation = shown = spec.presentation if spec else Presentation()
        self._units = {manifest.headline: shown.MONEY, "idle_drift_from": shown.DAY, **shown.units}
        self._terms = {"idle_days": f"idle_{shown.day}s", **shown.terms}
        self._money = manifest.unit

    def unit(self, name: str) -> str:
        shown = self.presentation
        return self._units.get(name, "").replace(shown.MONEY, self._money).replace(shown.DAY, shown.day)

    def label(self, name: str) -> str:
        term, unit = self._terms.get(name, name), self.unit(name)
        return f"{term} ({unit})" if unit else term

    def day(self, day: int) -> int:
        """The number that the market gives to a day of the journal."""
        return day + self.presentation.first_day

    def labelled(self, figures: Json) -> Json:
        shown: Json = self._shown(figures, "")
        return shown

    def _shown(self, value: Any, unit: str) -> Any:
        if isinstance(value, dict):
            return {
                self.label(name): self._shown(inner, self._units.get(name, unit))
                for name, inner in value.items()
            }
        if isinstance(value, list):
            return [self._shown(inner, unit) for inner in value]
        match unit if isinstance(value, int | float) else "":
            case Presentation.SHARE:
                return round(100 * value, 10)
            case Presentation.DAY:
                return self.day(value)
            case Presentation.ID:
                return str(value)
        return value
