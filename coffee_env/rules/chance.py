"""What each keyed draw is for."""

LOYALTY, DEMAND, LOSS, DELAY = range(4)
