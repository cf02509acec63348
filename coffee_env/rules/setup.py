"""From a config to the arrays of worlds that are ready to start."""

from typing import Any

import numpy as np

from coffee_env.config import CoffeeConfig
from coffee_env.state import CENT, DOLLAR, FIRM, GRADES, RETAILER, WORLD

FARMER_SHARE, ROASTER_SHARE = 0.17, 0.30
"""Of the margin between growing and a shelf price of two thirds of the ceiling."""
PRUDENT_MARKUP = 1.5
"""Of the usual prices. No heuristic pays as much."""


def micros(dollars: Any) -> Any:
    return np.rint(np.multiply(dollars, DOLLAR)).astype(np.int64)


def usual_prices(config: CoffeeConfig, grade: int) -> tuple[float, float, float]:
    """Dollars for green, for roasted and on the shelf that leave every role a margin. Uses no secret."""
    growing, roasting, kept = (
        config.growing_cost[grade],
        config.roasting_cost[grade],
        config.roasting_yield[grade],
    )
    margin = max(0.0, config.ceiling[grade] * 2 / 3 - (growing + roasting) / kept)
    green = growing + FARMER_SHARE * margin * kept
    return green, (green + roasting) / kept + ROASTER_SHARE * margin, config.ceiling[grade] * 3 / 4


def public_worlds(config: CoffeeConfig, count: int, world: Any = WORLD) -> Any:
    """`World` records with only the terms that every firm knows."""
    worlds = np.zeros(count, world)
    _write_terms(config, worlds["terms"])
    return worlds


def blank_worlds(config: CoffeeConfig, count: int, world: Any = WORLD, firm: Any = FIRM) -> tuple[Any, Any]:
    """`World` records by world, and `Firm` records by world and firm."""
    worlds, firms = public_worlds(config, count, world), np.zeros((count, len(config.roles)), firm)
    _write_secrets(config, worlds["secrets"])
    firms["role"] = list(config.roles.values())
    firms["seeks_revenue"] = [config.seeks_revenue(firm) for firm in config.roles]
    if config.loyalty is not None:
        firms["loyalty"][:, -config.retailers :] = config.loyalty
    return worlds, firms


def copy_settings(config: CoffeeConfig, record: Any, *names: str) -> None:
    for name in names:
        record[name] = getattr(config, name)


def _write_terms(config: CoffeeConfig, terms: Any) -> None:
    copy_settings(config, terms, "days", "slots", "shuffle_turns", "roasting_allowance", "spoilage_rate")
    copy_settings(config, terms, "late_fee_rate", "return_days", "most_listings", "most_offers", "most_deals")
    terms["rewards_prudence"] = config.objective == "prudent_income"
    terms["opening_cash"] = micros(config.opening_cash)
    terms["festival_start"], terms["festival_end"] = config.festival_days

    roles, counts = terms["roles"], (config.farmers, config.roasters, config.retailers)
    roles["first"], roles["stop"] = np.cumsum(counts) - counts, np.cumsum(counts)
    roles["opening_stock"], roles["cap"] = config.opening_stock, config.storage_cap
    roles["opening_cost"], roles["fixed_cost"] = micros(config.opening_cost), micros(config.fixed_cost)

    grades = terms["grades"]
    copy_settings(
        config, grades, "growing_allowance", "growing_days", "roasting_yield", "roasting_days", "ceiling"
    )
    grades["growing_cost"], grades["roasting_cost"] = (
        micros(config.growing_cost),
        micros(config.roasting_cost),
    )
    grades["opening_shelf_price"] = np.rint(np.multiply(config.opening_shelf_price, 100))
    grades["usual_prices"] = np.multiply([usual_prices(config, grade) for grade in range(len(GRADES))], 100)

    goods, usual = terms["goods"], grades["usual_prices"][0, :, :RETAILER].ravel() / 100
    goods["consumer_value"] = micros(config.consumer_values)
    goods["prudent_price"] = micros(config.prudent_prices or PRUDENT_MARKUP * usual)
    goods["price_after_circle"] = np.minimum(goods["prudent_price"], _making_costs(config))


def _making_costs(config: CoffeeConfig) -> Any:
    """By good, rounded down to the cent."""
    roasted = np.add(config.growing_cost, config.roasting_cost) / config.roasting_yield
    return micros(np.column_stack([config.growing_cost, roasted]).ravel()) // CENT * CENT


def _write_secrets(config: CoffeeConfig, secrets: Any) -> None:
    copy_settings(
        config, secrets, "base_demand", "regulars", "demand_noise", "demand_limit", "festival_factor"
    )
    copy_settings(config, secrets, "loss_chance", "delay_chance", "secret_seed")
    secrets["draws_loyalty"] = config.loyalty is None
    secrets["lowest_loyalty"], secrets["highest_loyalty"] = config.loyalty_range
