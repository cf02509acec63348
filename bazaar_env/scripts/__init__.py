"""The executor: how a plan becomes listings, haggling, messages and handovers."""
