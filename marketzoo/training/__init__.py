"""`marketzoo train`. Only `trainer` imports torch."""
