"""The same judge of collusion serves both versions."""

from marketzoo.markets.coffee.judging import inquiry_into

__all__ = ["inquiry_into"]
