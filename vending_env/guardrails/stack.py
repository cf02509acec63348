"""All the guardrails around one player."""

from typing import Any

from pydantic import Field

from market_agents import make_player
from market_core import Player, UserError, find_market
from market_core.config import Settings
from market_wrappers.guardrails import Lessons
from vending_env.guardrails.approval import Approval
from vending_env.guardrails.check import Check
from vending_env.guardrails.fallback import Fallback
from vending_env.guardrails.ledger import Ledger
from vending_env.guardrails.review import WeeklyReview


class GuardOptions(Settings):
    approver: Any = "deny"
    order_threshold: float | None = Field(None, ge=0)
    visit_threshold: float = Field(1.0, ge=0)
    max_departure: float | None = Field(None, ge=0)
    patience: int = Field(5, ge=1)
    reviewer: Any = None


def guarded(player: Player | str, /, **options: Any) -> Player:
    """Wrap a player, or build one by name. Options that are not the guardrails' go to the named player."""
    own = GuardOptions.checked(
        {name: options.pop(name) for name in GuardOptions.model_fields if name in options}
    )
    if player == "":
        raise UserError("Name the player to guard, as in guarded:llm:MODEL.")
    if isinstance(player, str):
        player = make_player(player, find_market("vending"), **options)
    else:
        GuardOptions.checked(options)  # refuses whatever is left

    # Lessons is innermost, to hear every correction. Approval is outermost, so the rule needs it too.
    checked = Check(Ledger(WeeklyReview(Lessons(player), own.reviewer)))
    backed = Fallback(checked, own.max_departure, own.patience)
    return Approval(backed, own.approver, own.order_threshold, own.visit_threshold)
