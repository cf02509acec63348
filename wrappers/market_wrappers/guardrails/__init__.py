"""Wrappers that stand between any player and any market. Each is a player, so they nest."""

from market_wrappers.guardrails.approval import Approval, Request
from market_wrappers.guardrails.base import Correction, Guardrail, Screen
from market_wrappers.guardrails.fallback import Fallback
from market_wrappers.guardrails.notes import Ledger, Lessons

__all__ = ["Approval", "Correction", "Fallback", "Guardrail", "Ledger", "Lessons", "Request", "Screen"]
