"""The file that `marketzoo interview` writes, and the part of it that a floor plays."""

import json
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from market_core import Json
from market_core.config import Settings
from market_core.errors import UserError, unknown
from swap_env.rules.pool.rankings import Order, Rankings, fault_in

FORMAT = 2
"""Format 1 has the same fields, and its seed drew other people."""
MOST_BYTES = 200_000_000
QUESTIONS = 4
"""With their answers, the study's 8 messages."""
MOST_QUESTIONS = 50

Kind = Literal["simulated", "real"]


@cache
def person_names(count: int) -> tuple[str, ...]:
    return tuple(f"person_{number}" for number in range(1, count + 1))


class Interviews(Settings):
    rankings: Rankings
    """The pool, with its true rankings."""
    estimates: dict[str, Order] = Field(default_factory=dict)
    """The model's ranking for each person whose interview is over."""

    @model_validator(mode="after")
    def _of_this_pool(self) -> Self:
        names = person_names(len(self.rankings.orders))
        for name, order in self.estimates.items():
            if name not in names:
                raise ValueError(unknown("person", name, names))
            if fault := fault_in(order, range(1, len(names) + 1)):
                raise ValueError(f"the estimate for {name} {fault}.")
        return self


class InterviewFile(Settings):
    format: int = FORMAT
    model: str
    pool: str
    """A fingerprint of the pool as it was before any real person ranked it."""
    questions: int = Field(QUESTIONS, ge=1, le=MOST_QUESTIONS)
    who: dict[str, Kind]
    """Everyone who is to be interviewed."""
    result: Interviews
    transcripts: dict[str, list[Json]] = Field(default_factory=dict)
    notes: dict[str, list[Json]] = Field(default_factory=dict)
    """Each reply of the model or of a real person, saved as it came, so that none is asked for twice."""

    @property
    def waiting(self) -> list[str]:
        return [name for name in self.who if name not in self.result.estimates]

    def words(self, name: str) -> int:
        """How many the person said."""
        return sum(
            len(str(each.get("content")).split())
            for each in self.transcripts.get(name, ())
            if each.get("role") == "user"
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MOST_BYTES:
                raise ValueError(f"it is larger than {MOST_BYTES // 10**6} MB.")
            stored = json.loads(path.read_bytes())
            version = stored.get("format") if isinstance(stored, dict) else None
            if not isinstance(version, int):
                raise ValueError("it has no format number.")
            if version <= FORMAT:
                return cls.checked(stored)
        except OSError as error:
            raise UserError(f"Can't read {path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise UserError(f"{path} is not a file from `marketzoo interview`: {error}") from None
        raise UserError(f"{path} is in format {version}, and this marketzoo reads up to {FORMAT}.")


def read_interviews(path: Path) -> Interviews:
    file = InterviewFile.read(path)
    if file.waiting:
        raise UserError(
            f"{path} lacks {len(file.waiting)} of its {len(file.who)} interviews. "
            "Run the same `marketzoo interview` command again to finish them."
        )
    return file.result
