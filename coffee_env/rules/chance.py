"""What each keyed draw is for."""

LOYALTY, DEMAND, LOSS, DELAY, SHORTFALL, SHOCK, WEATHER, LIMIT = range(8)
