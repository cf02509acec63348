"""Checked settings."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from market_core.calls import Json
from market_core.errors import HiddenSetting, UnknownSetting, UserError, brief, unknown


class Settings(BaseModel):
    """Frozen fields, with a misspelt name or a bad value reported in one plain sentence."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            problem = error.errors()[0]
        if problem["type"] != "extra_forbidden":
            raise UserError(cls._explain(problem))
        misspelt = UnknownSetting(cls._explain(problem))
        misspelt.name = str(problem["loc"][-1])
        raise misspelt

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        place = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            if len(problem["loc"]) == 1:
                return unknown("setting", place, cls.model_fields)
            return f"Unknown setting {brief(place)}."
        if problem["type"] == "missing":
            return f"The setting {place} is missing."
        if problem["type"] == "value_error":
            return (f"{place}: " if place else "") + str(problem["ctx"]["error"])
        return f"{place}: {problem['msg']}, not {brief(problem['input'])}."


class Config(Settings):
    """A market's settings. `model_dump(mode="json")` must rebuild it anywhere, so a field that is
    given a file's name holds the file's contents."""

    secrets: ClassVar[frozenset[str]] = frozenset()
    """The fields that players are not told."""

    @classmethod
    def resumed(cls, recorded: Json, asked: Json) -> Json:
        """The settings that a run goes on under: what `for_record` wrote in stays as it was then."""
        return asked

    def for_record(self) -> Json:
        """The settings as JSON. A market writes in here whatever else decides an episode and could change."""
        return self.model_dump(mode="json")

    def public(self) -> Self:
        """A copy for players, which lacks the secrets."""
        told = self.model_copy()
        for name in self.secrets:
            vars(told).pop(name, None)
            told.model_fields_set.discard(name)
        return told

    if not TYPE_CHECKING:  # or mypy would allow every misspelt name

        def __getattr__(self, name: str) -> Any:
            if name in self.secrets:
                raise HiddenSetting(f"The setting {name} is hidden from players.")
            return super().__getattr__(name)


def settings_table(settings: type[Settings]) -> str:
    """The manual's table of settings, in Markdown."""
    defaults = settings().model_dump(mode="json")
    rows = (
        f"| `{name}` | `{json.dumps(defaults[name])}` | {' '.join((field.description or '').split())} |"
        for name, field in settings.model_fields.items()
    )
    return "\n".join(["| setting | default | meaning |", "|---|---|---|", *rows])
