"""From a config to the arrays of worlds that are ready to start."""

from collections.abc import Sequence
from typing import Any

from coffee_env.rules import setup
from coffee_env.rules.setup import copy_settings, micros
from coffee_env.state import GRADES, NEVER, ROASTER
from coffee_env.v2.config import Coffee2Config
from coffee_env.v2.state import FIRM2, FOR_EVER, WORLD2


def public_worlds(config: Coffee2Config, count: int) -> Any:
    worlds = setup.public_worlds(config, count, WORLD2)
    _write_terms(config, worlds["terms"])
    return worlds


def blank_worlds(config: Coffee2Config, count: int) -> tuple[Any, Any]:
    worlds, firms = setup.blank_worlds(config, count, WORLD2, FIRM2)
    _write_terms(config, worlds["terms"])
    _write_secrets(config, worlds["secrets"])

    def by_firm(farms: Sequence[float], others: float) -> list[float]:
        return [*farms[: config.farmers], *[others] * len(config.roles)][: len(config.roles)]

    firms["upgraded_from"], firms["cost_factor"] = NEVER, by_firm(config.farm_cost_factor, 1)
    firms["shipping"]["delay_chance"] = by_firm(config.farm_delay_chance, config.delay_chance)
    firms["shipping"]["delay_days"] = by_firm(config.farm_delay_days, 1)
    firms["shipping"]["short_chance"] = by_firm(config.farm_short_chance, 0)
    return worlds, firms


def _write_terms(config: Coffee2Config, terms: Any) -> None:
    copy_settings(config, terms, "least_life_to_return", "cash_interest_rate", "upgrade_days", "shock_notice")
    copy_settings(config, terms, "spill_over", "regulars_growth", "most_extra_regulars")
    copy_settings(config, terms, "write_downs", "credit_losses", "reference_days")
    terms["shelf_life"] = (config.shelf_life or (FOR_EVER, FOR_EVER)) * len(GRADES)
    terms["offer_days"] = config.offer_days or FOR_EVER
    terms["collection_days"] = FOR_EVER if config.collection_days is None else config.collection_days
    terms["upgrade_cost"] = -1 if config.upgrade_cost is None else micros(config.upgrade_cost)
    terms["upgraded_allowance"] = max(config.upgraded_allowance, config.roasting_allowance)
    terms["upgraded_cap"] = max(config.upgraded_cap, config.storage_cap[ROASTER])


def _write_secrets(config: Coffee2Config, secrets: Any) -> None:
    copy_settings(
        config, secrets, "short_share", "weekday_factors", "demand_trend", "shock_start", "shock_days"
    )
    copy_settings(config, secrets, "weather_events", "weather_start", "weather_days", "weather_factors")
    secrets["shock"]["allowance"], secrets["shock"]["cost"] = config.shock_allowance, config.shock_cost
