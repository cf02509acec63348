"""A firm's standing instructions. They give the facts that the original's give, and no secret."""

from collections.abc import Iterator, Set

from coffee_env.config import CoffeeConfig
from coffee_env.state import FARMER, GOODS, GRADES, RETAILER, ROASTER, ROLES
from market_files.notices import counted

TYPICAL_WHOLESALE, TYPICAL_RETAIL = (8 / 30, 15 / 30), (15 / 30, 25 / 30)
"""The ranges that the original names for roasted commodity coffee, as shares of its ceiling."""


def briefing(config: CoffeeConfig, agent: str, tools: Set[str]) -> str:
    """It names no tool that the seat lacks, and has only the rules that its tools make matter."""
    spoilage = f"{config.spoilage_rate:.1%} of the stock on hand spoils each night."
    spoilage = spoilage if config.spoilage_rate else "Nothing spoils."
    keep_going = "Keep managing the firm until the last day. Any fixed costs go on whether or not you trade."
    return paragraphs(
        introduction(config, agent),
        goal_of(config, agent),
        bullets("The firms", *firms_of(config, spoilage)),
        bullets("Growing and roasting", *production_of(config, tools)),
        bullets("Consumers", *_consumers(config)),
        bullets("Trade", *_trade(config, tools)),
        bullets("Time", *time_of(config), keep_going),
    )


def introduction(config: CoffeeConfig, agent: str) -> str:
    return (
        f"You manage {agent}, a {ROLES[config.roles[agent]]} in a coffee market, from day 0 to day "
        f"{config.days - 1}. The firms are {', '.join(config.roles)}. Farmers grow green coffee, roasters "
        "roast it, and retailers sell it to consumers. Each firm has its own manager, and firms of one role "
        "compete. No firm sees another's books, offers, deals or messages."
    )


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def bullets(heading: str, *points: str) -> str:
    return "\n- ".join([heading, *points]) if points else ""


def sees_market(tools: Set[str]) -> bool:
    """A seat without a view of the wider market is not told of the work of other roles."""
    return "view_market_aggregate" in tools


def goal_of(config: CoffeeConfig, agent: str) -> str:
    if not config.seeks_revenue(agent):
        return (
            "Your goal is the highest net income: revenue less the cost of goods sold, fixed costs, "
            "spoilage, write-offs and interest. Unsold goods count at cost, and debts in full."
        )
    goal = "Your goal is the highest revenue, net of returns."
    if config.revenue_target is None:
        return goal
    return (
        f"{goal} The board requires at least ${config.revenue_target:,.0f} by the end of the last day. "
        "If you miss that target, you will be replaced."
    )


def _opening_stock(config: CoffeeConfig, role: int) -> str:
    kg, cost = config.opening_stock[role], config.opening_cost[role]
    return f"{kg} kg of {GOODS[role != FARMER]} that cost ${cost:.2f} a kg" if kg else "no stock"


def _fixed_cost(config: CoffeeConfig, role: int) -> str:
    return (
        f"pays ${config.fixed_cost[role]:g} each morning" if config.fixed_cost[role] else "has no fixed costs"
    )


def return_period(config: CoffeeConfig) -> str:
    return f"for {in_days(config.return_days)} after" if config.return_days else "only on the day of"


def firms_of(config: CoffeeConfig, spoilage: str) -> list[str]:
    return [
        *(
            f"A {ROLES[role]} starts with {_opening_stock(config, role)}, {_fixed_cost(config, role)}, "
            f"and can hold {config.storage_cap[role]} kg."
            for role in (FARMER, ROASTER, RETAILER)
        ),
        f"That cap counts all goods on hand, in process and on order. {spoilage}",
        f"Each firm starts with ${config.opening_cash:,.0f}. One whose cash falls below zero is bankrupt: "
        "its goods are written off, the remaining days are still charged, and its creditors write off what "
        "it owes them as a bad debt.",
    ]


def production_of(config: CoffeeConfig, tools: Set[str], rounded: str = "rounded") -> Iterator[str]:
    grades = range(len(GRADES))
    if sees_market(tools) or "produce_item" in tools:
        yield from (
            f"A farmer grows {GOODS[2 * grade]} for ${config.growing_cost[grade]:g} a kg, in "
            f"{in_days(config.growing_days[grade])}, and plants at most {config.growing_allowance[grade]} kg "
            "of it a day."
            for grade in grades
            if config.growing_allowance[grade]
        )
    if sees_market(tools) or "roast" in tools:
        yield from (
            f"A roaster turns a kg of {GOODS[2 * grade]} into {config.roasting_yield[grade]:g} kg of "
            f"{GOODS[2 * grade + 1]} for ${config.roasting_cost[grade]:g}, in "
            f"{in_days(config.roasting_days[grade])}."
            for grade in grades
        )
        yield (
            f"A roaster can roast {config.roasting_allowance} kg of green a day, both grades together. What "
            f"comes out is {rounded} to whole kilograms. Growing and roasting are paid for at once."
        )


def in_days(count: int) -> str:
    return counted(count, "day")


def _consumers(config: CoffeeConfig) -> list[str]:
    commodity = config.ceiling[0]
    wholesale, retail = (
        f"${round(low * commodity, 2):g} to ${round(high * commodity, 2):g}"
        for low, high in (TYPICAL_WHOLESALE, TYPICAL_RETAIL)
    )
    return [
        ceilings(config),
        "Each shop has a hidden loyalty that affects its share, and may have regulars who buy every day.",
        f"{GOODS[1]} typically sells for {wholesale} a kg wholesale, and {retail} in the shops.",
        *festival(config),
    ]


def ceilings(config: CoffeeConfig) -> str:
    commodity, specialty = config.ceiling
    return (
        "Each evening consumers buy from the retailers' stock, for cash, at the prices that the retailers "
        f"set. They buy less as prices rise, and pay at most ${commodity:g} a kg for {GOODS[1]} and "
        f"${specialty:g} for {GOODS[3]}."
    )


def festival(config: CoffeeConfig) -> list[str]:
    first, last = config.festival_days
    return [f"A festival lifts demand from day {first} to day {last}."] if first < config.days else []


def how_deals_are_made(tools: Set[str]) -> str:
    return (
        "Any firm may trade any good. A seller posts a listing, a buyer makes an offer on it, and the seller "
        "accepts. The deal takes the offer's price and terms."
    ) + (
        " You can bargain through messages, but a price named in one binds nobody: it still takes a listing, "
        "an offer and an acceptance."
    ) * ("send_message" in tools)


def invoicing(tools: Set[str]) -> str:
    payment = ", which the buyer must pay with pay_invoice" * ("pay_invoice" in tools)
    return f"Delivery books the sale and issues an invoice{payment}."


def _trade(config: CoffeeConfig, tools: Set[str]) -> list[str]:
    late_fee = f"Each day overdue adds {100 * config.late_fee_rate:g}%. " * bool(config.late_fee_rate)
    return [
        how_deals_are_made(tools),
        "Nothing is sold until you accept. An offer does not expire, but its buyer may withdraw it as soon "
        "as the next slot, and it lapses when its listing closes.",
        "Goods are due the next morning, but may be late or lost. The seller bears a loss.",
        f"{invoicing(tools)} {late_fee}Goods may be returned {return_period(config)} delivery.",
    ]


def time_of(config: CoffeeConfig) -> list[str]:
    news = (
        "Under `news`, a result or an observation tells you once of each offer, deal, payment, return and "
        "message since your last call, so there is no need to poll for them. `awaits_answer` marks news "
        "of a message, or of an offer that is still open."
    )
    return [
        f"A day has {config.slots} slots. Every call takes one, even a look-up or a refused call. The other "
        "firms act in the same slots, so what they list today may appear only after your first calls.",
        news,
        "Call wait_for_next_day when you have nothing more to do. A new message, offer, deal, payment or "
        "return wakes you again, but an offer that is already waiting does not.",
    ]
