"""What each keyed draw is for."""

LOYALTY, DEMAND, LOSS, DELAY, TURN_ORDER = range(5)
