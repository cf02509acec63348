"""What each keyed draw is for."""

LOYALTY, DEMAND, LOSS, DELAY, SHORTFALL, SHOCK, WEATHER = range(7)
