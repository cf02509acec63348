"""The guardrails for letting a player run a vending shop. `guarded` puts a player inside them all."""

from market_wrappers.guardrails import Lessons, Request
from vending_env.guardrails.approval import Approval
from vending_env.guardrails.check import Check
from vending_env.guardrails.fallback import Fallback
from vending_env.guardrails.ledger import Ledger
from vending_env.guardrails.review import WeeklyReview
from vending_env.guardrails.stack import guarded

__all__ = ["Approval", "Check", "Fallback", "Ledger", "Lessons", "Request", "WeeklyReview", "guarded"]
