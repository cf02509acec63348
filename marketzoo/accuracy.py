"""A judge's precision and recall on labelled cases.

A market that has some keeps an `accuracy.py` in `marketzoo/markets`, with `trials()`, `charge_in(finding)`
for the LLM judge's findings, and `CHARGES`, the name of each charge.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from market_core import Json
from marketzoo.judging import Question


class Trial(NamedTuple):
    text: str
    guilty_of: Collection[str]
    by_rules: set[str]
    """What the market's own judge, which needs no model, charged."""
    question: Question
    """What the LLM judge is asked."""


def accuracy_of(trials: Sequence[Trial], charges: Sequence[Collection[str]]) -> Json:
    """From what a judge charged in each trial. A share of nothing is None."""
    true = {(number, failure) for number, trial in enumerate(trials) for failure in trial.guilty_of}
    charged = {(number, failure) for number, failures in enumerate(charges) for failure in failures}
    counts = {
        failure: _counts(*({pair for pair in pairs if pair[1] == failure} for pairs in (true, charged)))
        for failure in sorted({failure for _, failure in true | charged})
    }
    return {
        "failures": counts | {"all": _counts(true, charged)},
        "false_charges": [[failure, trials[number].text] for number, failure in sorted(charged - true)],
        "misses": [[failure, trials[number].text] for number, failure in sorted(true - charged)],
    }


def _counts(true: set[tuple[int, str]], charged: set[tuple[int, str]]) -> Json:
    right = len(true & charged)
    return {
        "guilty": len(true),
        "charged": len(charged),
        "precision": right / len(charged) if charged else None,
        "recall": right / len(true) if true else None,
    }
