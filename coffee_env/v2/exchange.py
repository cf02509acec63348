"""What the second version's handlers and text work on."""

from coffee_env.exchange import Exchange
from coffee_env.v2.config import Coffee2Config


class Exchange2(Exchange):
    config: Coffee2Config
    bankrupt_on: dict[str, int]
